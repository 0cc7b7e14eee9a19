"""What a command asks of a notebook's kernel, beyond the notebook's parameters."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

VARIABLE = "SENTLAB_REQUEST"
FIGURE_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Request:
    out: str = ""  # where evidence goes as each trial ends; all else waits until the notebook has succeeded
    jobs: int | None = None
    figures: list[str] = field(default_factory=lambda: ["png"])
    survey: str = ""  # a file: train nothing, and add a line to it for each arm
    check: bool = False  # hold every arm against the reference, even in an unedited lesson
    check_rows: bool = False  # and on the real data too
    accept: str = ""  # the reason for which to carry evidence across an edit
    trees: dict[str, str] = field(default_factory=dict)  # git's hashes of the code, if the run is recorded
    retrain: list[str] = field(default_factory=list)  # evidence files to make again

    def environment(self) -> dict[str, str]:
        return {VARIABLE: json.dumps(asdict(self))}

    @classmethod
    def received(cls) -> "Request":
        return cls(**json.loads(os.environ.get(VARIABLE, "{}")))

    @property
    def record(self) -> bool:
        """Whether the run is to become the reference."""
        return bool(self.trees)

    @property
    def runs(self) -> Path:
        return Path(self.out or os.environ.get("SENTLAB_OUT", "."), "papermill_runs")
