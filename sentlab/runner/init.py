"""`sentlab init`: a copy of the notebooks to work in."""

from pathlib import Path

from lib.errors import InputError
from lib.files import write_bytes
from sentlab.core.notebooks import lessons

# The notebooks point to this folder. They are copied unchanged, or a report would call them edited.
NO_SOLUTIONS = """If the solutions are not here, they were left out for a class. Ask your teacher for them.
You don't need them to do the exercises: `check` still tells you whether an answer is right.
"""


def run(folder: Path, solutions: bool = True) -> int:
    """A file that is already there is never replaced, since it may hold someone's answers."""
    notebooks = list(lessons().values())
    source = notebooks[0].parent
    copy, answers = folder / "notebooks", sorted(source.glob("solutions/*.py"))
    wanted = [*notebooks, *answers] if solutions else notebooks
    files = {copy / file.relative_to(source): file.read_bytes() for file in wanted}
    handed_out = any((copy / "solutions" / file.name).exists() for file in answers)
    if not solutions and not handed_out:
        files[copy / "solutions" / "README.txt"] = NO_SOLUTIONS.encode()
    new = [target for target in files if not target.exists()]
    try:
        for target in new:
            write_bytes(target, files[target])
        edited = [target.name for target, content in files.items() if target.read_bytes() != content]
    except OSError as error:
        raise InputError(f"The notebooks can't be written under {folder}: {error.strerror}.") from None
    print(f"Copied {len(new)} files to {copy}.")
    if not solutions and handed_out:
        print(f"{copy / 'solutions'} has solutions already. Delete them before you hand the folder out.")
    if edited:
        print(f"These were there already, differ from sentlab's, and are untouched: {', '.join(edited)}.")
    print(f"In {folder}, open them with: jupyter lab notebooks (pip install jupyterlab, if you lack it)")
    print(f"Or run your copy of one with: sentlab run {Path('notebooks', notebooks[0].name)}")
    return 0
