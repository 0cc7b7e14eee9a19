"""What a page adds to HTML that is already safe: pictures that enlarge, and tables that fit and download."""

from collections.abc import Callable
from itertools import count

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from sentlab.tables import formats
from sentlab.tables.table import Table

Store = Callable[[bytes, str], str]  # takes a file's content and its suffix, and gives its address
FITS_A_PHONE, SHORT = 3, 24  # columns; characters of a cell that can stand beside others
WIDEST_SPAN = 100

ZOOM = Markup(
    '<button class="zoom" popovertarget="{id}" title="Enlarge">{picture}</button>'
    '<span class="enlarged" id="{id}" popover>'
    '<button popovertarget="{id}" popovertargetaction="hide">Close</button>{picture}</span>'
)
DOWNLOADS = Markup(
    '<p class="downloads">Download as <a href="{csv}" download="{name}.csv">CSV</a> or '
    '<a href="{tex}" download="{name}.tex">LaTeX</a></p>'
)


def _parsed(markup: str) -> BeautifulSoup:
    return BeautifulSoup(f"<div>{markup}</div>", "html.parser")  # or it warns of what looks like an address


def _span(cell: Tag, way: str) -> int:
    given = str(cell.get(way, ""))
    return min(max(1, int(given)), WIDEST_SPAN) if given.isdecimal() and len(given) < 9 else 1


def _grid(table: Tag) -> list[list[Tag | None]]:
    """A cell that spans several places stands in each."""
    rows, places = table("tr"), dict[tuple[int, int], Tag]()
    for y, row in enumerate(rows):
        for cell in row(["td", "th"], recursive=False):
            x = next(x for x in count() if (y, x) not in places)
            across, down = range(x, x + _span(cell, "colspan")), range(y, y + _span(cell, "rowspan"))
            places |= {(below, beside): cell for below in down for beside in across}
    width = 1 + max((x for _, x in places), default=-1)
    return [[places.get((y, x)) for x in range(width)] for y in range(len(rows)) if width]


def _text(cell: Tag | None) -> str:
    return " ".join(cell.get_text().split()) if cell else ""


def _stack(table: Tag) -> None:
    """On a phone each row of a wide table becomes a card, whose cells carry their column's name."""
    grid = _grid(table)
    if not grid or len(grid[0]) <= FITS_A_PHONE or not table.thead:
        return
    table["class"] = "stacked"
    heads = len(table.thead("tr"))
    for row in grid[heads:]:
        for cell, *above in zip(row, *grid[:heads], strict=True):
            if cell:
                cell["data-label"] = " ".join(dict.fromkeys(filter(None, map(_text, above))))
                cell["class"] = "long" if len(_text(cell)) > SHORT else ""


class Fittings:
    """For one page."""

    def __init__(self, store: Store) -> None:
        self._store, self._numbers = store, count(1)

    def fit(self, markup: Markup, downloads: str = "", opened: bool = False) -> Markup:
        if not any(tag in markup for tag in ("<img", "<table")):
            return markup
        page = _parsed(markup)
        for picture in page("img", src=True):
            if not picture.find_parent("a"):
                zoom = ZOOM.format(id=f"zoom-{next(self._numbers)}", picture=Markup(picture))
                picture.replace_with(_parsed(zoom).div or "")
        for table in page("table"):
            _stack(table)
        for folded in page("details") if opened else ():
            folded["open"] = ""
        if downloads:  # those of a folded table are folded with it
            (page.details or page).append(_parsed(downloads))
        return Markup(page)

    def _links(self, name: str, csv: str, tex: str) -> Markup:
        # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
        files = {
            "csv": self._store(csv.encode("utf-8-sig", "replace"), "csv"),
            "tex": self._store(tex.encode(), "tex"),
        }
        return DOWNLOADS.format(name=name, **files)

    def downloads(self, table: Table) -> Markup:
        return self._links(table.key, formats.as_csv(table), formats.as_latex(table))

    def downloads_of(self, markup: Markup) -> Markup:
        """For each table in it, as it is shown."""
        grids = filter(None, map(_grid, _parsed(markup)("table"))) if "<table" in markup else ()
        texts = ([[_text(cell) for cell in row] for row in grid] for grid in grids)
        return Markup().join(
            self._links("table", formats.grid_as_csv(x), formats.grid_as_latex(x)) for x in texts
        )
