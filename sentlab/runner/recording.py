"""What `sentlab run --record` does before and after its notebooks."""

import shutil
import subprocess

from lib.errors import InputError
from sentlab.core import reference

CODE = ("lib", "sentlab", "notebooks")


def clean_trees() -> dict[str, str]:
    """Git's hashes of the code that is about to be recorded. Unlike a commit's, they survive a rebase."""

    def git(*words: str) -> list[str]:
        done = subprocess.run(["git", "-C", reference.root(), *words], capture_output=True, text=True)
        if done.returncode:
            raise InputError(
                f"--record needs the reference to be in a git repository with a commit: {reference.root()}."
            )
        return done.stdout.splitlines()

    if not shutil.which("git") or reference.folder().resolve().parent.name != "papermill_runs":
        raise InputError("--record needs git, and a reference in a checkout's papermill_runs/.")
    if changed := git("status", "--porcelain", "--", ".", ":!papermill_runs", ":!figures"):
        raise InputError(
            f"--record needs a clean tree, so commit the design first: {changed[0][3:]} differs."
        )
    trees = {name: about.split()[2] for about, name in (line.split("\t") for line in git("ls-tree", "HEAD"))}
    return {name: trees[name] for name in CODE if name in trees} or {".": git("rev-parse", "HEAD:./")[0]}


def prune(notebook: str, current: list[str]) -> None:
    """Remove the trials that a newly recorded run has replaced, and their designs."""
    evidence = reference.folder() / "evidence"
    for lesson in {file.partition("/")[0] for file in current} or {notebook}:
        keep = {*current, *(f"{file.rpartition('-')[0]}.json" for file in current)}
        for path in evidence.glob(f"{lesson}/*/*"):
            if path.suffix in (".parquet", ".json") and path.relative_to(evidence).as_posix() not in keep:
                path.unlink()
