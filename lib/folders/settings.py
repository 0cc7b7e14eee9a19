"""The settings in a sentence-transformers folder. Any that changes the vectors is honoured or refused."""

import re
import warnings
from pathlib import Path
from typing import Any

from lib.engine.encoder import Usage
from lib.engine.manifest import read_json
from lib.engine.measures import MEASURES
from lib.errors import InputError

FAMILIES = ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
# These are about fetching, speed or padding, on which no vector depends.
HARMLESS = {
    *("trust_remote_code", "revision", "cache_dir", "use_fast", "use_cache", "attn_implementation"),
    *("dtype", "torch_dtype", "add_pooling_layer", "padding", "pad_to_multiple_of", "return_tensors"),
}
USUAL = {
    "transformer_task": "feature-extraction",
    "module_output_name": "token_embeddings",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "query_length": None,
    "document_length": None,
    "query_expansion": None,
}
# Families whose folders omit the prompts that they were trained with: their names, and the two prompts.
PROMPTED = {
    r"(?<![a-z0-9])m?e5[-_](small|base|large)": ("query: ", "passage: "),
    r"bge[-_](small|base|large)[-_]en": ("Represent this sentence for searching relevant passages: ", ""),
}


def read_reading(base: Path) -> tuple[int | None, bool]:
    """The backbone's length limit, if one is set, and whether texts are lower-cased."""
    configs = (read_json(base / f"sentence_{family}_config.json", optional=True) for family in FAMILIES)
    config: dict[str, Any] = next(filter(None, configs), {})

    def section(old: str, new: str) -> dict[str, Any]:
        return dict(config.get(old, config.get(new)) or {})

    tokenizer, calls = section("tokenizer_args", "processor_kwargs"), config.get("processing_kwargs") or {}
    call = calls.get("text", {}) | calls.get("common", {})
    lengths = (
        call.pop("max_length", None),
        tokenizer.pop("model_max_length", None),
        config.get("max_seq_length"),
    )
    if call.get("truncation") in (True, "longest_first"):
        del call["truncation"]
    others = (
        call | tokenizer | section("model_args", "model_kwargs") | section("config_args", "config_kwargs")
    )
    others |= {name: config[name] for name, usual in USUAL.items() if config.get(name) not in (None, usual)}
    if unknown := sorted(set(others) - HARMLESS):
        raise InputError(f"{base}: the setting {unknown[0]} = {others[unknown[0]]!r:.60} is not supported.")
    length = next(filter(None, lengths), None)
    if length is not None and not (isinstance(length, int) and length > 2):
        raise InputError(f"{base}: the length limit must be a whole number above 2, not {length!r}.")
    return length, bool(config.get("do_lower_case"))


def read_usage(root: Path, pooling: Path | None) -> Usage:
    general = read_json(root / "config_sentence_transformers.json", optional=True)
    if general.get("truncate_dim"):
        raise InputError(f"{root}: truncate_dim is not supported. Remove it, and slice the vectors instead.")
    prompts = {name: prompt or "" for name, prompt in (general.get("prompts") or {}).items()}
    default, measure = general.get("default_prompt_name"), general.get("similarity_fn_name") or "cosine"
    if not all(isinstance(prompt, str) for prompt in prompts.values()):
        raise InputError(f"{root}: every prompt must be a text.")
    if default and default not in prompts:
        raise InputError(f"{root}: the default prompt {default!r} is not among its prompts.")
    if (measure := measure.removesuffix("_product")) not in MEASURES:
        raise InputError(f"{root}: the similarity {measure!r} is not one of {', '.join(MEASURES)}.")
    pool_prompt = not pooling or read_json(pooling / "config.json").get("include_prompt", True)
    if prompts.get(default) and not pool_prompt:
        raise InputError(f"{pooling}: pooling that leaves out the prompt is not supported.")
    return Usage(prompts, default, pool_prompt, measure)


def warn_of_prompts_in_card(root: Path) -> None:
    """For a model with no prompts. The Hub's cache holds no card, so there the model's name must tell."""
    root = root.absolute()
    name = root.parents[1].name if root.parent.name == "snapshots" else root.name
    card = root / "README.md"
    text = card.read_text(encoding="utf-8", errors="replace") if card.is_file() else ""
    for family, (query, document) in PROMPTED.items():
        if re.search(family, name.lower()) or re.search(f"[\"'`]{query}", text):
            warnings.warn(
                "This model was trained with prompts that only its card names, and is weaker without them. "
                f'Check the card, and pass them as in --query-prompt "{query}" --document-prompt '
                f'"{document}" (in Python, query_prompt and document_prompt).',
                stacklevel=3,
            )
            return
