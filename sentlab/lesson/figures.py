"""A figure as a file."""

import io

from matplotlib.figure import Figure

from sentlab.lesson import plots

UNDATED: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def mark_as_trial_run(figure: Figure, on_sample: bool) -> None:
    """On the picture itself, which travels alone."""
    stand_in = "the built-in sample" if on_sample else "random models"
    warning = f"Trial run with {stand_in}: not a result on any benchmark."
    figure.text(0.5, 1.01, warning, ha="center", va="bottom", color=plots.RED)


def picture(figure: Figure, kind: str) -> bytes:
    figure.savefig(file := io.BytesIO(), format=kind, bbox_inches="tight", metadata=UNDATED[kind])
    return file.getvalue()
