"""The folder in which a kernel works, and the caller's relative paths as seen from there."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PATH_PARAMETERS = ("save_to", "mldoc")  # the lessons' own, which can't be told by what they name
PATH_VARIABLES = ("SENTLAB_CACHE", "SENTLAB_REFERENCE", "HF_HOME", "HF_HUB_CACHE")
IN_A_MODEL = ("config.json", "modules.json", "sentlab.json")


def _is_path(name: str, value: Any) -> bool:
    """A plain word, such as `test`, is not a path just because a folder has that name."""
    if not isinstance(value, str) or not value or value.startswith("~") or Path(value).is_absolute():
        return False
    signs = [f"{value}/{file}" for file in IN_A_MODEL]
    if Path(value).name not in (value, ""):  # it has a folder in it
        signs.append(value)
    # Unlike pathlib's, these accept any text, however long.
    return name in PATH_PARAMETERS or os.path.isfile(value) or any(map(os.path.exists, signs))  # noqa: PTH113


def parameters_from(folder: Path, parameters: dict[str, Any]) -> dict[str, Any]:
    """Paths stay relative where they can, since they are saved in the notebook."""

    def moved(name: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(moved(name, item) for item in value)
        if not _is_path(name, value):
            return value
        path = Path(value).resolve()
        return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)

    return parameters if folder == Path.cwd() else {name: moved(name, x) for name, x in parameters.items()}


def anchored(environment: Mapping[str, str]) -> dict[str, str]:
    """The same settings, for a process in any folder."""
    paths = {name: Path(environment[name]) for name in PATH_VARIABLES if environment.get(name)}
    return {**environment} | {name: str(path.expanduser().absolute()) for name, path in paths.items()}
