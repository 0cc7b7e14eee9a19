"""The files that every kind of model folder has. Each paper's `saving` module writes the rest."""

from pathlib import Path
from typing import Any

from lib.engine.manifest import read_json
from lib.engine.progress import quiet
from lib.engine.text import TextReader
from lib.files import write_json


def write_tokenizer(reader: TextReader, root: Path) -> None:
    """So that transformers too reads a special token in a text as text, unless a prompt needs one."""
    with quiet():
        reader.tokenizer.save_pretrained(root)
    config = root / "tokenizer_config.json"
    write_json(config, read_json(config) | {"split_special_tokens": not reader.markup})


def write_usage(encoder: Any, root: Path) -> None:
    usage = encoder.usage
    general = {"similarity_fn_name": usage.measure}
    if any(usage.prompts.values()):
        general |= {"prompts": usage.prompts, "default_prompt_name": usage.default_prompt}
    elif encoder.reader.prefix:
        general |= {"prompts": {"default": encoder.reader.prefix}, "default_prompt_name": "default"}
    write_json(root / "config_sentence_transformers.json", general)
