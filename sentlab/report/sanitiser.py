"""What a page keeps of a run's HTML. A run may come from anyone, so nothing in it may run or fetch."""

from collections.abc import Container

import nh3
from markupsafe import Markup

MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot munder mover munderover
    mtable mtr mtd mstyle mpadded mphantom menclose"""
OF_MATHML = """display mathvariant mathcolor stretchy fence form width minsize maxsize accent displaystyle
    scriptlevel linethickness columnalign"""
TAGS = (nh3.ALLOWED_TAGS | {"font", "tfoot", *MATHML.split()}) - {"area", "map", "nav"}
ATTRIBUTES = {
    "*": {"class", "style", "align", "colspan", "rowspan", "start"},
    "a": {"href"},
    "details": {"open"},
    "font": {"color"},
    "img": {"src", "alt"},
    **{f"h{level}": {"id"} for level in range(1, 7)},
    **{tag: set(OF_MATHML.split()) for tag in MATHML.split()},
}
# None of these can name an address, or move a thing over the rest of the page.
STYLES = {"color", "background-color", "font-style", "font-weight", "text-align", "text-decoration"}


def clean(markup: str, ours: Container[tuple[str, str]]) -> Markup:
    """A picture's address or an anchor survives only if `ours` has it, as ("src", ...) or ("id", ...)."""

    def allowed(tag: str, name: str, value: str) -> str | None:
        if name in ("src", "id") and (name, value) not in ours:
            return None
        return value

    return Markup(
        nh3.clean(
            markup, tags=TAGS, attributes=ATTRIBUTES, attribute_filter=allowed, filter_style_properties=STYLES
        )
    )
