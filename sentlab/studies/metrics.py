"""Reading a record's metrics into the cells of a table. A metric's name is a path, such as nli/stsb/NLI."""

from collections.abc import Mapping, Sequence

Metrics = Mapping[str, float]
Lessons = Mapping[str, Metrics]  # by the notebook's number
Table = tuple[Sequence[str], Sequence[Sequence[str]]]  # the header, and the rows


def signed(value: float) -> str:
    return f"{value:.1f}".replace("-", "−")


def cell(metrics: Metrics, name: str) -> str:
    """Empty if there is no such metric."""
    return signed(metrics[name]) if name in metrics else ""


def under(metrics: Metrics, prefix: str) -> dict[str, float]:
    return {name.removeprefix(prefix): x for name, x in metrics.items() if name.startswith(prefix)}


def parents(metrics: Metrics) -> list[str]:
    """The names without their last part, each once."""
    return list(dict.fromkeys(name.rpartition("/")[0] for name in metrics))
