"""Tables as people save them."""

import csv
import gzip
import io
import json
import random
import zipfile

import openpyxl
import pandas as pd
import pytest

import lib
from sentlab.readers import formats, lines
from sentlab.readers.texts import read_texts

ROWS = [
    ("The café shuts at six, I think.", 'He said "soon"; it was not.', 0.0),
    ("NA", "null", 2.5),
    ("007", "None", 5.0),
    ("=1+1", "<script>go()</script>", 1.25),
    ("First line\nsecond line", "A kite over the hill", 3.75),
    *((f"Boat {i} left the bay.", f"Ferry {i} is gone now.", i % 5 + 0.5) for i in range(12)),
]
HEADER = ("sentence1", "sentence2", "score")
CLEAN = [(a, b, score / 5) for a, b, score in ROWS]


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.fixture
def save(tmp_path):
    def write(content, name="pairs.csv"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def triples(pairs):
    return list(pairs[["text_a", "text_b", "label"]].itertuples(index=False, name=None))


def labelled(labels):
    return as_csv(
        [("a", "b", "label"), *((f"An owl {i} hoots.", "It is dark.", x) for i, x in enumerate(labels))]
    )


PLAIN = as_csv([HEADER, *ROWS])
FRAME = pd.DataFrame(ROWS, columns=HEADER)
FORMS = {
    "plain": PLAIN,
    "no header": as_csv(ROWS),
    "tabs": as_csv([HEADER, *ROWS], delimiter="\t"),
    "decimal commas": as_csv([(a, b, str(x).replace(".", ",")) for a, b, x in ROWS], delimiter=";"),
    "percentages": as_csv([HEADER, *((a, b, f"{20 * x} %") for a, b, x in ROWS)]),
    "all quoted": as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "Excel's hint": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "title": as_csv([["Pairs, checked twice"], [], ["by", "the team"], map(str.upper, HEADER), *ROWS]),
    "title, no header": as_csv([["Our pairs", "", ""], *ROWS]),
    "empty rows": as_csv([[], HEADER, *ROWS[:3], [], ["", "", ""], *ROWS[3:], [], []]),
    "index": FRAME.to_csv(),
    "numbered columns": pd.DataFrame(ROWS).to_csv(),
    "ids": as_csv([("pairID", "Left", "Right", "mark"), *((f"p{i}", *row) for i, row in enumerate(ROWS))]),
    "label first": as_csv((x, a, b) for a, b, x in ROWS),
    **{encoding: PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "gzip": gzip.compress(PLAIN.encode()),
    "jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook(
        notes=[["Read me"]], pairs=[["Title"], [], [None, *HEADER], *([None, *r] for r in ROWS)]
    ),
}


@pytest.mark.filterwarnings("ignore:pairs.csv")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(form, save):
    assert triples(lib.read_pairs(save(FORMS[form]))) == CLEAN


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_the_csv_module_writes_comes_back(separator, save):
    rng, bits = random.Random(0), ["owl", "elm", '"', ",", ";", "\n", "\t", " ", '""', "é", "\u2028"]
    for _ in range(30):
        texts = [f"{''.join(rng.choices(bits, k=5))} x y".strip() for _ in range(40)]
        rows = [(a, b, i % 2) for i, (a, b) in enumerate(zip(texts[:20], texts[20:], strict=True))]
        assert triples(lib.read_pairs(save(as_csv([HEADER, *rows], delimiter=separator)))) == rows


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_swallow_no_row(separator, save):
    rows = [('"It opens here', "and goes on", 0), ("no quote", "at all", 1), ('and shuts here"', "so", 0)]
    rows += [('"Stop" he said', 'a 12" record', 1), ('"left side', 'right side"', 0)]
    rows += [(f"An owl {i}", f"An elm {i}", 1) for i in range(5)]
    text = "\n".join(separator.join(map(str, row)) for row in [HEADER, *rows])
    assert triples(lib.read_pairs(save(text))) == rows


def test_rows_are_numbered_as_a_spreadsheet_shows_them_and_none_goes_unreported(save):
    rows = [["Title"], HEADER, ROWS[4], [], ("alone", "", 1), ("a b", "c d", "n/a"), *ROWS[:3]]
    with pytest.warns(match="table.*row 1;.*empty.*row 4;.*blank text.*row 5;.*blank label.*row 6"):
        assert lib.read_pairs(save(as_csv(rows)))["row"].tolist() == [3, 7, 8, 9]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([0, 2.5, 5], {"scale": "0-5"}, [0, 0.5, 1]),
        ([1, 3, 5], {"scale": (1, 5)}, [0, 0.5, 1]),
        ([-1, 0, 1], {"scale": "-1-1"}, [0, 0.5, 1]),
        ([-1, 1, 1], {}, [0, 1, 1]),
        ([10, 50, 95], {}, [0.1, 0.5, 0.95]),
        (["Yes", "no ", "TRUE", "False", 1], {}, [1, 0, 1, 0, 1]),
        (["duplicate", "Non-Duplicate", "not_duplicate"], {}, [1, 0, 0]),
        (["Good", "so-so", "bad"], {"labels": "good=1,so-so=0.5,bad=0"}, [1, 0.5, 0]),
        ([0, 1, 2], {"labels": {"0": 1, "1": 0.5, "2": 0}}, [1, 0.5, 0]),
    ],
)
def test_labels(cells, options, expected, save):
    assert lib.read_pairs(save(labelled(cells)), **options)["label"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (labelled([1, 3, 5]), {}, "--scale 0-5 or --scale 1-5"),
        (labelled([0, 6, 5]), {"scale": "0-5"}, r"6 is outside the scale 0-5 \(row 3\)"),
        (labelled([0, 1] * 60 + [5]), {}, "all except row 122 lie in 0-1"),
        (labelled(["good", "bad", "good"]), {}, "'bad' .row 3.*--labels"),
        (labelled([0, 1]), {"scale": "5"}, "LOW-HIGH"),
        (as_csv([("a", "b", "Ann", "Bo"), *((*r, 1 + r[2] / 2) for r in ROWS)]), {}, "--label .*'Ann'.*'Bo'"),
        (as_csv((a, b, a + b, x) for a, b, x in ROWS), {}, "--text-a and --text-b"),
        (PLAIN, {"label": "mark"}, "no column 'mark'.*'score'"),
        (PLAIN, {"text_a": 1, "text_b": "Sentence 1"}, "three different"),
        (as_csv(row[:2] for row in ROWS), {}, "three columns"),
        (workbook(one=ROWS, two=ROWS), {}, "--sheet: 'one', 'two'"),
        (FORMS["xlsx"][:900], {}, "damaged"),
        ('{"a": "b"}\n{"a"', {}, "line 2"),
        (as_csv([*ROWS, ("x" * 100_001, "y", 1)]), {}, "row 18: a cell has more"),
        ("\n\n", {}, "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_doubt_gets_a_message_with_the_way_out(content, options, message, save):
    with pytest.raises(lib.InputError, match=message):
        lib.read_pairs(save(content), **options)


def test_size_limits_hold_after_unpacking(save, monkeypatch):
    for module in (lines, formats):
        monkeypatch.setattr(module, "MAX_BYTES", 10**6)
    stream = io.BytesIO(FORMS["xlsx"])
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2 * 10**6)
    for content in (stream.getvalue(), gzip.compress(b"a" * 2 * 10**6), b"a" * 2 * 10**6):
        with pytest.raises(lib.InputError, match="more than 1 MB"):
            lib.read_pairs(save(content))


def test_texts_keep_their_places(save):
    texts = ["tea, for two", "", "café 🙂", "a\u2028b\x85c"]
    assert list(read_texts(save("\r\n".join(texts) + "\r\n", "texts.txt")).texts) == texts
    table = read_texts(save(as_csv([("id", "Text"), *enumerate(texts)])))
    assert (table.texts, table.rows) == (texts, [2, 3, 4, 5])
    assert read_texts(save("Text\nOne, two\n\nthree\nfour\nfive six\n")).texts[:3] == [
        "One, two",
        "",
        "three",
    ]
    assert read_texts(save(PLAIN), "SENTENCE2").texts == [row[1] for row in ROWS]
    with pytest.raises(lib.InputError, match="--column"):
        read_texts(save(PLAIN))
