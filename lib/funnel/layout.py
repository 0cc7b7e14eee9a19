"""A model's shape, from the paper's names (§2.3), and a switch for each ablation of Table 6."""

import re
from dataclasses import dataclass
from typing import Any

from lib.errors import InputError

CHOICES = {
    "pooling": ("mean", "max", "top-attention"),
    "positions": ("relative", "absolute"),
    "gelu": ("tanh", "none"),
}


@dataclass(frozen=True)
class Layout:
    blocks: tuple[tuple[int, int], ...]  # (distinct layers, times that each is applied)
    width: int  # D
    heads: int
    head_width: int
    inner: int  # of the feed-forward layer
    vocabulary: int = 30_522
    pooling: str = "mean"
    pool_query_only: bool = True
    separate_cls: bool = True
    truncate: bool = True  # drop a last state that has no partner to pool with
    positions: str = "relative"
    skip: bool = True  # the decoder adds block 1's states
    decoder_layers: int = 2
    dropout: float = 0.1
    longest: int = 512  # absolute positions have a table
    gelu: str = "tanh"  # the approximation
    eps: float = 1e-9
    pad_id: int = 0

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")
        if not self.blocks or min(map(min, self.blocks)) < 1 or self.width < 2 or self.width % 2:
            raise InputError("A layout needs a layer in every block, and an even width.")

    @classmethod
    def named(cls, name: str, **switches: Any) -> "Layout":
        """L12H768 is flat. B6-3x2-3x2H768 has three blocks, and applies each of the later layers twice."""
        block = r"\d+(?:X\d+)?"
        written = name.strip().upper().replace("×", "X")
        parts = re.fullmatch(rf"(?:L({block})|B({block}(?:-{block})*))(?:H(\d+))?", written)
        if not parts:
            raise InputError(
                f"{name!r} is not a layout. Write one like L12H768, B6-6-6H768 or B6-3x2-3x2H768."
            )
        if not parts[3]:
            raise InputError(f"{name!r} is not a layout without its width. Write it like {name.strip()}H768.")
        sizes = [text.partition("X") for text in (parts[1] or parts[2]).split("-")]
        width, heads = int(parts[3]), max(1, int(parts[3]) // 64)
        shape: dict[str, Any] = {"heads": heads, "head_width": min(64, width), "inner": 4 * width}
        return cls(tuple((int(n), int(times or 1)) for n, _, times in sizes), width, **shape | switches)

    @property
    def name(self) -> str:
        blocks = "-".join(f"{n}x{times}" if times > 1 else str(n) for n, times in self.blocks)
        return f"{'B' if len(self.blocks) > 1 else 'L'}{blocks}H{self.width}"

    @property
    def stride(self) -> int:
        """2^(M-1): how many tokens one state of the last block stands for."""
        return int(2 ** (len(self.blocks) - 1))
