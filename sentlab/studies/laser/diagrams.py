"""The diagrams of the LASER lessons."""

from IPython.display import Image

from sentlab.lesson.diagrams import MODEL, RESULT, STEP, TEXT, Sketch
from sentlab.lesson.plots import BLUE, GREY, INK, ORANGE


def architecture() -> Image:
    """After the paper's Figure 1, with its sizes."""
    sketch, source = Sketch(9.6, 4.9), ("das", "Kind", "singt", "</s>")
    pool = sketch.box(2.3, 4.0, "max pooling", STEP, 3.9)
    rows = []
    for x, piece in zip((0.8, 1.8, 2.8, 3.8), source, strict=True):
        column = [sketch.box(x, 0.55, piece, TEXT, 0.7), sketch.box(x, 1.3, "embed", STEP, 0.7)]
        column += [sketch.box(x, y, "BiLSTM", MODEL, 0.7) for y in (2.15, 3.15)]
        sketch.arrows(*column, pool)
        rows.append(column[2:])
    for layer in zip(*rows, strict=True):
        sketch.arrows(*layer)
        sketch.arrows(*layer[::-1])
    vector, start = sketch.box(4.95, 4.0, "vector s", RESULT, 0.85), sketch.box(4.95, 2.15, "W", STEP, 0.4)
    steps = []
    for x, before, piece in zip(
        (6.2, 7.55, 8.9), ("</s>", "el", "niño"), ("el", "niño", "canta"), strict=True
    ):
        steps.append(sketch.box(x, 2.15, "LSTM", MODEL, 0.8))
        for shift, text, kind, width in ((-0.44, "s", RESULT, 0.28), (0.44, "es", STEP, 0.28)):
            sketch.box(x + shift, 1.3, text, kind, width)
        sketch.arrows(
            sketch.box(x, 0.55, before, TEXT, 0.7),
            sketch.box(x, 1.3, "embed", STEP, 0.56),
            steps[-1],
            sketch.box(x, 3.15, "softmax", STEP, 0.8),
            sketch.box(x, 4.0, piece, TEXT, 0.7),
        )
    sketch.arrows(pool, vector, start, *steps)
    sketch.title(2.3, 4.6, "Encoder: kept, and never told the language")
    sketch.title(7.55, 4.6, "Decoder: thrown away after training")
    sketch.text(2.3, 0.15, "the paper stacks five layers, and its s has 1,024 numbers")
    sketch.text(7.4, 0.15, "a step reads s, the piece before, and the language to write")
    return sketch.image("BiLSTMs and max pooling make one vector, from which an LSTM writes the translation.")


def routes() -> Image:
    languages, sketch = ("English", "Spanish", "German", "French"), Sketch(7.4, 2.9)
    sketch.title(4.5, 2.7, "into")
    sketch.title(0.4, 1.3, "from")
    for i, source in enumerate(languages):
        sketch.text(2.4 + 1.4 * i, 2.4, source)
        sketch.text(1.2, 2.0 - 0.47 * i, source)
        for j in set(range(len(languages))) - {i}:
            sketch.box(
                2.4 + 1.4 * j, 2.0 - 0.47 * i, *(("trained", MODEL) if j < 2 else ("free", RESULT)), 1.25
            )
    return sketch.image(
        "Only translation into English and Spanish is trained. Search in all others comes free."
    )


def hub() -> Image:
    sketch = Sketch(9.6, 3.3)
    sources = [(-1.0, -0.55), (1.0, -0.55), (0.0, 1.0)]  # around the hub, each with its partner further out
    for middle, title in ((2.4, "By cosine"), (7.2, "By the margin")):
        sketch.title(middle - 1.5, 2.9, title)
        centre = middle, 1.4
        sketch.axes.plot(*centre, "s", color=ORANGE, markersize=9)
        sketch.text(middle, 1.1, "a hub")
        for dx, dy in sources:
            source, partner = ((middle + far * dx, 1.4 + far * dy) for far in (0.7, 1.6))
            sketch.axes.plot(*source, "o", color=BLUE, markersize=9)
            sketch.axes.plot(*partner, "s", color=GREY, markersize=9)
            style = {"arrowstyle": "-|>", "color": INK, "shrinkA": 6, "shrinkB": 6}
            sketch.axes.annotate("", centre if title == "By cosine" else partner, source, arrowprops=style)
    sketch.text(4.8, 0.15, "Circles are source sentences, and grey squares their translations.")
    return sketch.image("A hub is the nearest neighbour of three sentences, until the margin marks it down.")
