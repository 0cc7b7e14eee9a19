"""Writing the site: the scoreboard, the figures, and a page for each executed notebook."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from lib.engine.manifest import save_folder
from lib.errors import InputError
from sentlab.core.claims import CLAIMS, PAPERS, PUBLISHED
from sentlab.core.destination import require_replaceable
from sentlab.report import cells, effects, pictures, wording
from sentlab.report.lesson import lesson
from sentlab.report.runs import Finished, find
from sentlab.report.scoreboard import STANDINGS, results, scales, standing, tally
from sentlab.trials.verdicts import FEWEST_SEEDS

KIND = "report"


def _page(run: Finished) -> str:
    """A name that is safe in a path and in a link, whatever the folders were called."""
    plain = re.sub(r"[^a-z0-9_]+", "-", f"{run.path.stem}-{run.label}".lower())[:80]
    return f"{plain}-{hashlib.sha256(bytes(run.path)).hexdigest()[:6]}.html"


def _write(runs: list[Finished], root: Path) -> None:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("sentlab.report"), autoescape=True, trim_blocks=True
    )
    pages.filters |= {"page": _page, "standing": standing, "tally": tally}
    pages.globals |= {"say": wording, "panels": effects.panels, "claims": CLAIMS, "fewest": FEWEST_SEEDS}
    (root / "pictures").mkdir()
    figures: dict[str, list[tuple[str, str]]] = {_page(run): [] for run in runs}
    places = {}

    def save(name: str, template: str, **facts: Any) -> None:
        (root / name).write_text(pages.get_template(template).render(facts), encoding="utf-8")

    for run in runs:

        def keep(picture: bytes, caption: str, page: str = _page(run)) -> str:
            address = f"pictures/{hashlib.sha256(picture).hexdigest()[:16]}.{pictures.suffix(picture)}"
            (root / address).write_bytes(picture)
            if caption:
                figures[page].append((address, caption))
            return address

        try:
            page = lesson(run, keep)
            save(_page(run), "notebook.html", run=run, lesson=page)
        except (TypeError, ValueError, AttributeError, jinja2.UndefinedError) as error:
            raise InputError(f"The run {run.path} is damaged: {error}") from None
        places[_page(run)] = page.places
    board = results(runs)
    save(
        "index.html",
        "index.html",
        runs=runs,
        board=board,
        shown=[found for claim in CLAIMS for result in board[claim] for found in result.shown],
        places=places,
        scales=scales(board),
        papers=PAPERS,
        standings=STANDINGS,
        published=PUBLISHED,
    )
    save("figures.html", "figures.html", runs=runs, figures=figures)
    save("style.css", "style.css", code=cells.code_style())


def build(folders: Sequence[Path], out: Path) -> Path:
    """Returns the front page. Only an earlier report is replaced."""
    runs = find(folders)
    require_replaceable(out, KIND, "sentlab report --out DIR")
    save_folder(out, lambda root: _write(runs, root), kind=KIND)
    return out / "index.html"
