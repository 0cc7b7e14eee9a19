"""Which of a stranger's pictures may be shown."""

import base64
import re
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
SIGNATURES = {"png": rb"\x89PNG", "jpg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"RIFF.{4}WEBP"}
SVG = "http://www.w3.org/2000/svg"
DRAWING = """svg g defs title desc style symbol use path rect circle ellipse line polyline polygon text tspan
    textPath image clipPath mask marker pattern linearGradient radialGradient stop"""
_FETCHES = re.compile(
    r"""url\((?!\s*['"]?#)|@import|image-set|\\""", re.IGNORECASE
)  # a backslash can hide them
_WITHIN = re.compile(r"#|data:image/(png|jpeg);")


def suffix(picture: bytes) -> str | None:
    """By its content, since a notebook may call it anything."""
    found = (name for name, start in SIGNATURES.items() if re.match(start, picture, re.DOTALL))
    return next(found, "svg" if picture.startswith(b"<svg") else None)


def _only_draws(element: ElementTree.Element) -> bool:
    values = [*element.attrib.values(), "".join(element.itertext()) if element.tag == "style" else ""]
    return (
        element.tag in DRAWING.split()
        and not any(map(_FETCHES.search, values))
        and not any(name.lower().startswith("on") or name.endswith("}base") for name in element.attrib)
        and all(_WITHIN.match(value) for name, value in element.attrib.items() if name.endswith("href"))
    )


def _drawing(source: bytes) -> bytes | None:
    """The SVG written anew. It can be opened as a page of its own, so it must neither run nor fetch."""
    try:
        text = source.decode().strip()
        if "<!ENTITY" in text:
            return None
        root = ElementTree.fromstring(text)
        for element in list(root.iter()):
            element.tag = element.tag.removeprefix(f"{{{SVG}}}")
            element[:] = [child for child in element if not child.tag.endswith("metadata")]
        if root.tag != "svg" or not all(map(_only_draws, root.iter())):
            return None
        root.set("xmlns", SVG)
        return ElementTree.tostring(root, encoding="unicode").encode()
    except (ValueError, ElementTree.ParseError, RecursionError):
        return None


def _safe(picture: bytes) -> bytes | None:
    return picture if suffix(picture) in SIGNATURES else _drawing(picture)


def from_bundle(bundle: dict[str, str | list[str]]) -> bytes | None:
    """From an output or an attachment. SVG is text in the first and base64 in the second."""
    content = next(("".join(bundle[kind]) for kind in KINDS if kind in bundle), "")
    try:
        return _safe(content.encode() if content.lstrip().startswith("<") else base64.b64decode(content))
    except ValueError:
        return None


def from_address(address: str) -> bytes | None:
    """Only a `data:` address holds its picture. No file is read, and nothing is fetched."""
    head, _, body = address.partition(",")
    if not head.startswith("data:image/"):
        return None
    try:
        content = unquote_to_bytes(body)
        return _safe(base64.b64decode(content) if head.endswith(";base64") else content)
    except ValueError:
        return None
