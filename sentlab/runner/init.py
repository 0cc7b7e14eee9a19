"""`sentlab init`: a copy of the notebooks to work in."""

from pathlib import Path

from lib.errors import InputError
from lib.files import write_bytes
from sentlab.core.notebooks import lessons


def run(folder: Path) -> int:
    """A file that is already there is never replaced, since it may hold someone's answers."""
    notebooks = list(lessons().values())
    source = notebooks[0].parent
    files = [*notebooks, *sorted(source.glob("solutions/*.py"))]
    targets = {file: folder / "notebooks" / file.relative_to(source) for file in files}
    new = {file: target for file, target in targets.items() if not target.exists()}
    try:
        for file, target in new.items():
            write_bytes(target, file.read_bytes())
        edited = [target.name for file, target in targets.items() if target.read_bytes() != file.read_bytes()]
    except OSError as error:
        raise InputError(f"The notebooks can't be written under {folder}: {error.strerror}.") from None
    print(f"Copied {len(new)} files to {folder / 'notebooks'}.")
    if edited:
        print(f"These were there already, differ from sentlab's, and are untouched: {', '.join(edited)}.")
    print(f"In {folder}, open them with: jupyter lab notebooks (pip install jupyterlab, if you lack it)")
    print(f"Or run your copy of one with: sentlab run {Path('notebooks', notebooks[0].name)}")
    return 0
