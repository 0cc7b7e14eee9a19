"""The site of the committed runs: where its links land, and how it looks in a browser."""

import shutil

import pytest
from bs4 import BeautifulSoup

from sentlab.cli.main import main
from sentlab.core import reference
from sentlab.core.claims import CLAIMS
from sentlab.report.lesson import LINKS
from sentlab.report.site import build

# Words that the target must hold. They are typed from the lessons, and not from what the links are made of.
TABLES = {
    "Sentence-BERT, Table 1": "S1 S4",
    "Sentence-BERT, Table 2": "S5",
    "Sentence-BERT, Table 4": "S8",
    "Sentence-BERT, Table 5": "S9",
    "Sentence-BERT, Table 6": "S6 S7",
    "Sentence-BERT, Table 7": "S3",
    "score densities": "A2",
    "Augmented SBERT, Table 5": "A3 A4 A5 A6 A7",
    "domain adaptation": "A10 A11",
    "LASER, Table 2": "L7",
    "LASER, Table 3": "L8",
    "LASER, Table 4": "L9",
    "LASER, Table 5": "L4",
    "LASER, Table 6": "L5",
    "LASER, Table 7": "L6",
    "the cost of each layout": "F1",
    "Funnel-Transformer, Table 11": "F2",
    "classifying texts": "F3 F9",
    "Funnel-Transformer, Table 6": "F4 F5 F6 F7 F8",
    "Funnel-Transformer, Table 2": "F11",
    "cross-encoder's time ÷": "S2",
    "cross-encoder − bi-encoder": "A1",
    "chosen − mean": "A8",
    "spread: bi-encoder": "A9",
    "trained − untrained": "L1 L2",
    "two targets − one": "L3",
    "without the skip": "F10",
}
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
SCROLLING = """() => [document.documentElement, ...document.querySelectorAll("main *")]
    .filter(x => x.scrollWidth > x.clientWidth + 2 && x.checkVisibility())
    .filter(x => x === document.documentElement || getComputedStyle(x).overflowX === "auto")
    .map(x => x.outerHTML.slice(0, 200))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    assert build([reference.folder()], root := tmp_path_factory.mktemp("site")) == {}
    return root


@pytest.fixture(scope="module")
def pages(site):
    return {path.name: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in site.glob("*.html")}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER)


def test_every_link_and_picture_is_there(site, pages):
    anchors = {name: [element["id"] for element in page(id=True)] for name, page in pages.items()}
    for name, page in pages.items():
        assert len(set(anchors[name])) == len(anchors[name]) and not page.script
        for address in (link["href"] for link in page("a", href=True) if ":" not in link["href"]):
            file, _, anchor = address.partition("#")
            assert (site / (file or name)).is_file() and (not anchor or anchor in anchors[file or name]), (
                address
            )
        assert all(len(picture["alt"]) > 20 and (site / picture["src"]).is_file() for picture in page("img"))


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_verdict_is_one_click_from_its_figure_table_and_code(pages, claim):
    def target(kind):
        file, _, anchor = pages["index.html"].find(id=claim).find("a", string=kind)["href"].partition("#")
        return pages[file].find(id=anchor)

    figure, _, code = LINKS[claim]
    assert target("verdict").text.strip().startswith(f"{claim}: ")
    assert next(words for words, claims in TABLES.items() if claim in claims.split()) in target("table").text
    assert target("figure")["id"] == (f"figure-{figure}" if figure else f"{claim}-figure")
    assert target("figure").find("img" if figure else "svg") and code in target("code").pre.text
    for landed in map(target, ("table", "code")):
        assert all(x.has_attr("open") for x in [landed, *landed("details")] if x.name == "details")


def test_the_front_page_gives_a_verdicts_figures_as_its_lesson_does(pages):
    for claim in CLAIMS:
        said = pages["index.html"].find(id=claim)
        file, _, anchor = said.find("a", string="verdict")["href"].partition("#")
        ours = said.select_one(".figure b").text.replace("−", "-").removesuffix("×")
        assert f"is {ours}" in pages[file].find(id=anchor).text, claim


def test_the_lessons_lead_to_each_other(pages):
    names = sorted(name for name in pages if name[0].isdecimal())
    assert [pages[name].find("a", rel="next")["href"] for name in names[:-1]] == names[1:]
    assert [pages[name].find("a", rel="prev")["href"] for name in names[1:]] == names[:-1]


@pytest.mark.slow
@pytest.mark.parametrize(("width", "theme"), [(390, "light"), (390, "dark"), (1280, "dark")])
def test_no_page_scrolls_sideways_or_asks_the_network(site, browser, width, theme):
    tab, asked = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=theme), []
    tab.on("request", lambda request: asked.append(request.url))
    for path in site.glob("*.html"):
        tab.goto(path.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
        scrolling = tab.evaluate(SCROLLING)
        assert not (scrolling if width < 400 else [x for x in scrolling if x.startswith("<html")]), path.name
        is_white = tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
        assert is_white == (theme == "light")
    assert all(address.startswith((site.as_uri(), "data:")) for address in asked)


@pytest.mark.slow
def test_on_a_phone_a_link_lands_in_view_and_a_figure_enlarges(site, browser):
    tab = browser.new_page(viewport={"width": 390, "height": 800})
    for kind in ("code", "table", "figure"):
        tab.goto((site / "index.html").as_uri())
        tab.locator("#A3").get_by_role("link", name=kind, exact=True).click()
        tab.wait_for_load_state()
        assert 0 <= tab.locator(":target").bounding_box()["y"] < 100
    tab.locator(":target .zoom").click()
    assert tab.locator(":popover-open img").bounding_box()["width"] > 2 * 390
    tab.locator(":popover-open").get_by_role("button", name="Close").click()
    assert tab.locator(":popover-open").count() == 0


@pytest.mark.slow
def test_the_report_of_improve_fits_a_phone(browser, tiny, pairs, tmp_path):
    rows = [f"{a} {x},{b} {x}{x},{label}" for x in "abcde" for a, b, label in pairs]
    (tmp_path / "pairs.csv").write_text("\n".join(["first,second,label", *rows]))
    assert (
        main(["improve", str(tmp_path / "pairs.csv"), "--model", tiny(), "--out", str(tmp_path / "out")]) == 0
    )
    tab = browser.new_page(viewport={"width": 390, "height": 800})
    tab.goto((tmp_path / "out/report.html").as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
