"""The layouts of lesson 08, for a baseline with `depth` layers in each of three blocks."""

from dataclasses import dataclass

from lib.errors import InputError


@dataclass(frozen=True)
class Layouts:
    """At depth 6 they are the paper's. At any other, they keep about its ratios of FLOPs."""

    depth: int

    def __post_init__(self) -> None:
        if self.depth % 2:
            raise InputError(f"depth must be even, so that layers can be shared in pairs, not {self.depth}.")

    @property
    def baseline(self) -> str:
        return f"B{self.depth}-{self.depth}-{self.depth}"

    @property
    def flat(self) -> str:
        return f"L{2 * self.depth}"

    @property
    def budgets(self) -> list[str]:
        """The same two at half the cost, and at one and a half times."""
        depths = self.depth // 2, 3 * self.depth // 2
        return [name for n in depths for name in (f"B{n}-{n}-{n}", f"L{2 * n}")]

    @property
    def two_blocks(self) -> str:
        return "B8-8" if self.depth == 6 else f"B{self.depth}-{2 * self.depth}"

    @property
    def four_blocks(self) -> str:
        n = self.depth
        return "B5-5-5-5" if n == 6 else f"B{n}-{n // 2}-{n}-{n}"

    @property
    def shared(self) -> str:
        half = self.depth // 2
        return f"B{self.depth}-{half}x2-{half}x2"
