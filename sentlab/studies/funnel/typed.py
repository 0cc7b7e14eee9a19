"""What a reader types into the Play of lessons 07 and 08."""

import re
from typing import Any

from torch import Tensor, tensor

from lib.errors import InputError
from lib.funnel import Layout
from sentlab.studies.funnel.news import words

MOST_WORDS = 60


def typed_layouts(names: list[str]) -> dict[str, Layout]:
    layouts = {name: Layout.named(name) for name in names}
    for name, layout in layouts.items():
        depth = sum(layers * times for layers, times in layout.blocks)
        if depth > 100 or len(layout.blocks) > 7 or layout.width not in range(64, 8_193, 64):
            limits = "100 layers in 7 blocks, and widths of 64, 128, ... up to 8,192"
            raise InputError(f"{name} can't be priced here. The limits are {limits}.")
    return layouts


def typed_gaps(line: str, tokenizer: Any) -> Tensor:
    """(1, tokens): the line's ids, with [MASK] for each run of underscores."""
    typed = [tokenizer.mask_token if word == "_" else word for word in words(re.sub("_+", "_", line))]
    if tokenizer.mask_token not in typed or len(typed) > MOST_WORDS:
        raise InputError(f"Each line needs a gap, written as _, and at most {MOST_WORDS} words.")
    return tensor([tokenizer.convert_tokens_to_ids([tokenizer.cls_token, *typed, tokenizer.sep_token])])
