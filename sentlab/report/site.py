"""Writing the site: the front page, the effects, the figures, the files, and a page for each run."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from lib.engine.manifest import save_folder
from lib.errors import InputError
from sentlab.core.claims import CLAIMS, PUBLISHED, STUDIES
from sentlab.core.destination import require_replaceable
from sentlab.core.plugins import parts
from sentlab.report import cells, effects, pictures, wording
from sentlab.report.fittings import Fittings
from sentlab.report.handed_in import fates
from sentlab.report.lesson import Lesson, lesson
from sentlab.report.runs import KIND, Finished, Found, gather
from sentlab.report.scoreboard import STANDINGS, results, scales, standing, tally
from sentlab.tables import formats
from sentlab.tables.published import entries
from sentlab.tables.recorded import in_records
from sentlab.tables.table import CHECKPOINT, OURS, Table
from sentlab.tables.table import PUBLISHED as THEIRS
from sentlab.trials.verdicts import FEWEST_SEEDS

OWN_PAGES = ("index", "effects", "figures", "files")
DAMAGE = (TypeError, ValueError, AttributeError, KeyError, RecursionError)


@dataclass(eq=False)
class Page:
    run: Finished
    name: str
    lesson: Lesson = field(init=False)
    figures: list[tuple[str, str]] = field(default_factory=list)  # each one's address and caption


def _in_short(table: Table) -> Table:
    """Our main rows, and what the paper has under the same names and in the same columns, if anything."""
    ours = [row for row in table.rows if row.source in (CHECKPOINT, OURS)]
    theirs = [row for row in table.rows if row.source == THEIRS]
    alike = [row for row in theirs if any(row.name == one.name for one in ours)]
    table = replace(table, rows=(alike or theirs) + ours)
    filled = [x for x in table.columns if any(table.cell(row, x).value is not None for row in ours)]
    return table.only(filled) if any(map(table.column, filled)) else table


class Site:
    def __init__(self, found: Found, root: Path) -> None:
        self.found, self.root, self.pages = found, root, dict[Path, Page]()
        (root / "files").mkdir()
        self.templates = jinja2.Environment(
            loader=jinja2.PackageLoader("sentlab.report"), autoescape=True, trim_blocks=True
        )
        self.templates.filters |= {
            "page": lambda run: self.pages[run.path],
            "standing": standing,
            "tally": tally,
        }
        self.templates.globals |= {"say": wording, "panels": effects.panels, "claims": CLAIMS}
        for run in found.runs:
            self.pages[run.path] = self._page(run)

    def store(self, content: bytes, suffix: str) -> str:
        address = f"files/{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        (self.root / address).write_bytes(content)
        return address

    def _name(self, run: Finished) -> str:
        """Safe in a path and in a link. A lesson's first run gets its plain name, which others can cite."""
        taken = {*OWN_PAGES, *(page.name.removesuffix(".html") for page in self.pages.values())}
        names = (
            re.sub(r"[^a-z0-9_]+", "-", x.lower())[:80]
            for x in (run.path.stem, f"{run.path.stem}-{run.label}")
        )
        return next((name for name in names if name not in taken), f"run-{len(taken)}.x") + ".html"

    def _page(self, run: Finished) -> Page:
        page = Page(run, self._name(run))

        def keep(picture: bytes, caption: str) -> str:
            address = self.store(picture, str(pictures.suffix(picture)))
            if caption:
                page.figures.append((address, caption))
            return address

        try:
            page.lesson = lesson(run, keep, Fittings(self.store))
        except DAMAGE as error:
            run.cells, run.damage, page.figures = [], f"Its notebook is damaged: {error}", []
            page.lesson = lesson(run, keep, Fittings(self.store))
        return page

    def _first_page(self, lesson: str) -> Page | None:
        pages = (page for page in self.pages.values() if page.run.notebook.startswith(lesson))
        return next(pages, None)

    def _paper(self, folder: str, fittings: Fittings) -> dict[str, Any]:
        """What the front page shows of one paper."""
        study, about = STUDIES[folder], parts("page").get(folder)
        paper = {"name": study.PAPER, "claims": study.CLAIMS, "idea": getattr(about, "IDEA", "")}
        paper["letter"] = next(iter(study.CLAIMS))[0]
        paper["lessons"] = list(filter(None, map(self._first_page, getattr(about, "LESSONS", ()))))
        if diagram := next((page.figures[0] for page in paper["lessons"] if page.figures), None):
            paper["picture"] = fittings.fit(Markup('<img src="{}" alt="{}">').format(*diagram))
        key = getattr(about, "MAIN_TABLE", "")
        page = (
            self._first_page(entries(folder)[key.removeprefix(f"{folder}-")]["lesson"][-2:]) if key else None
        )
        if page and (table := in_records([page.run.record]).get(key)):
            paper["table"] = fittings.fit(formats.as_html(_in_short(table)), fittings.downloads(table))
            paper["table_from"] = page.run
        return paper

    def _save(self, name: str, template: str = "", **facts: Any) -> None:
        text = self.templates.get_template(template or name).render(facts)
        (self.root / name).write_text(text, encoding="utf-8", errors="replace")

    def write(self) -> None:
        pages, board = list(self.pages.values()), results(self.found.runs)
        for page in pages:
            course = sorted((x for x in pages if x.run.label == page.run.label), key=lambda x: x.run.notebook)
            around = [None, *course, None][course.index(page) :]
            self._save(page.name, "notebook.html", page=page, previous=around[0], next=around[2])
        fittings, listed = Fittings(self.store), fates(self.found, board)
        self._save(
            "index.html",
            papers=[self._paper(folder, fittings) for folder in STUDIES],
            course=sorted(
                {x.run.notebook: x for x in reversed(pages)}.values(), key=lambda x: x.run.notebook
            ),
            board=board,
            scales=scales(board),
            standings=STANDINGS,
            published=PUBLISHED,
            fewest=FEWEST_SEEDS,
            skipped=len(self.found.skipped),
        )
        shown = [found for claim in CLAIMS for result in board[claim] for found in result.shown]
        self._save("effects.html", shown=shown, scales=scales(board))
        self._save("figures.html", pages=pages, fit=Fittings(self.store).fit)
        self._save("files.html", fates=listed)
        self._save("style.css", light=cells.code_style("default"), dark=cells.code_style("github-dark"))


def build(folders: Sequence[Path], out: Path) -> dict[str, str]:
    """Returns the files that were skipped, with the reasons. Only an earlier report is replaced."""
    found = gather(folders)
    if not found.runs:
        reasons = "".join(f"\n{name!r}: {why}" for name, why in list(found.skipped.items())[:10])
        raise InputError(
            f"{', '.join(map(str, folders))} holds no finished runs. "
            f"`sentlab run` writes them to papermill_runs/.{reasons}"
        )
    require_replaceable(out, KIND, "sentlab report --out DIR")
    save_folder(out, lambda root: Site(found, root).write(), kind=KIND)
    return found.skipped
