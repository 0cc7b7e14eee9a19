"""The errors that sentlab reports as one message, without a traceback."""

import importlib
from typing import Any


class InputError(ValueError):
    """An argument, file or model that can't be used. The command exits with status 2."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this line, and no traceback."""
        return [str(self)]


class JobFailed(RuntimeError):
    """Work that began well and could not go on. The command exits with status 1."""


class TrainingDiverged(JobFailed):
    """The loss or its gradient stopped being a finite number."""


class ProcessLost(JobFailed):
    """One of several processes ended in the middle of their work."""


def optional(module: str, extra: str, purpose: str) -> Any:
    """Import a module that only one of sentlab's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(f"{purpose} needs {module}. In sentlab's folder: pip install '.[{extra}]'") from None
