"""What a spreadsheet shows is what is read: headers, merged cells, formats and stray commas."""

import csv
import gzip
import io
import random

import numpy as np
import openpyxl
import pytest

import lib
from sentlab.cli.main import main
from sentlab.readers.pairs import read_pair_file, read_pair_rows
from sentlab.readers.texts import read_texts

TEXTS = [(f"How do I open gate {i}?", f"Turn key {i} to the left.") for i in range(12)]
SCORED = [(a, b, i % 6) for i, (a, b) in enumerate(TEXTS)]
CLEAN = [[a, b, x / 5] for a, b, x in SCORED]


@pytest.fixture
def save(tmp_path):
    def write(rows, encoding="utf-8", pack=bytes, **dialect):
        csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
        text = rows if isinstance(rows, str) else stream.getvalue()
        (path := tmp_path / "table.csv").write_bytes(pack(text.encode(encoding)))
        return path

    return write


@pytest.fixture
def book(tmp_path):
    def write(rows, merged=(), **formats):
        sheet = (workbook := openpyxl.Workbook()).active
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        for column, form in formats.items():
            for cell in sheet[column]:
                cell.number_format = form
        workbook.save(path := tmp_path / "table.xlsx")
        return path

    return write


def read(path, **options):
    return read_pair_file(path, **options).pairs[["text_a", "text_b", "label"]].to_numpy().tolist()


@pytest.mark.parametrize("words", [(0, 1), ("no", "yes"), ("mismatch", "match"), ("irrelevant", "relevant")])
@pytest.mark.parametrize(
    "names", ["question,answer,match", "query,document,relevant", "Frage,Antwort,match", ""]
)
def test_a_column_name_that_is_also_a_label_word(names, words, save):
    rows = [(a, b, words[1 - i % 2]) for i, (a, b) in enumerate(TEXTS)]
    path = save([names.split(",")] * bool(names) + rows)
    assert read(path) == [[a, b, 1 - i % 2] for i, (a, b) in enumerate(TEXTS)]
    assert lib.read_pairs(path).attrs["header"].startswith("header in row 1: " if names else "no header")


LONG = "How alike in meaning are these two texts, on a scale from zero to five?"
TOPS = [
    [("Texts", "", "Rating"), ("What was asked", "What we said", "mark")],
    [("texts", "texts", "gold"), ("left one", "right one", "mark")],
    [("Export", "", 2024), (), ("question", "answer", "score")],
    [("Batch", "number", 3), ("question", "answer", "score")],
    [("Pairs", "checked in", 2024), ("What was asked", "What we said", "mark")],
    [("Exported", "2024-01-02"), ("Rows", 12), ("By", "Ann"), ("a", "b", "y")],
    [("What was asked", "What we said", LONG)],
    [(LONG.replace("?", ":"), "answer", "mark")],
    [("text1", "text2", "label")],
]


@pytest.mark.parametrize("top", TOPS)
def test_the_header_is_found_below_whatever_stands_above_it(top, save):
    assert read(path := save([*top, *SCORED])) == CLEAN
    assert read_texts(path, "2").texts == [b for _, b in TEXTS]
    assert read_pair_file(path).heading.startswith(f"header in row {len(top)}: '{top[-1][0][:9]}")


@pytest.mark.parametrize("row", [0, 1, 2])
@pytest.mark.parametrize("top", [[], [("a", "b", "label")]])
def test_an_odd_label_near_the_top_makes_no_header(top, row, save):
    rows = [(a, b, "maybe" if i == row else x) for i, (a, b, x) in enumerate(SCORED)]
    with pytest.raises(lib.InputError, match=f"row {len(top) + row + 1}.*'maybe'|'maybe' .row"):
        read(save(top + rows))


def test_a_doubtful_first_row_is_asked_about_and_the_answer_is_printed(save, tiny, tmp_path, capsys):
    path = save([["Customer feedback"], *([f"Parcel {i} came late."] for i in range(90))])
    command = ["encode", tiny(), str(path), "-o", str(tmp_path / "v.npy"), "--overwrite"]
    assert main(command) == 2 and "--header 1 or --header none" in capsys.readouterr().err
    for flag, count, said in (("1", 90, "header in row 1: 'Customer feedback'"), ("none", 91, "no header")):
        assert main([*command, "--header", flag]) == 0 and said in capsys.readouterr().err
        assert len(np.load(tmp_path / "v.npy")) == count
    assert main([*command, "--header", "top"]) == main([*command, "--header", "91"]) == 2
    assert main(["search", tiny(), str(path), "late"]) == 0 and "no header" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("first", "count"),
    [
        ("Feedback", 5),
        ("Kommentar", 5),
        ("It broke.", 6),
        ("What did you think?", None),
        ("late again", None),
    ],
)
def test_one_column(first, count, save):
    file = read_texts(save([[first], *([f"Parcel {i} came late."] for i in range(5))]))
    assert (None if file.doubt else len(file.texts)) == count


def test_a_title_above_one_column(save):
    assert read_texts(save([["Spring survey"], [], ["Text"], ["Late."], ["Fine."]])).texts == [
        "Late.",
        "Fine.",
    ]


def test_a_first_row_with_a_blank_text_keeps_its_place(save):
    assert read_texts(save([(1, ""), *((i + 2, b) for i, (_, b) in enumerate(TEXTS))])).rows[0] == 1


def test_improve_prints_the_header_and_passes_its_flags_on(save, capsys):
    rows = [(f"Czy hasło {i} jest złe?", f"Zmień klucz {i}.", i % 2) for i in range(80)]
    path = save([("x", "y", 1), *rows], "cp852")
    assert main(["improve", str(path), "--check", "--header", "1", "--encoding", "cp852"]) == 0
    said = capsys.readouterr().out
    assert "80 pairs read" in said and "Header in row 1: 'x', 'y', '1'" in said and "'hasło'" in said


def test_a_question_merged_over_three_rows_gives_three_pairs(book):
    rows = [("Our pairs",), ("Texts", None, "score"), ("question", "answer"), *SCORED]
    pairs = read(book(rows, ["A1:C1", "A2:B2", "C2:C3", "A4:A6"]))
    assert pairs == [[TEXTS[0][0] if i < 3 else a, b, x] for i, (a, b, x) in enumerate(CLEAN)]


@pytest.mark.parametrize("scale", [None, "0-100", "0-1"])
@pytest.mark.parametrize(("form", "whole"), [("0%", 1), ("0.00%", 1), ('0"%"', 100)])
def test_a_cell_that_shows_100_percent_is_1(form, whole, scale, book):
    path = book([(a, b, whole * x) for a, b, x in CLEAN], C=form)
    assert read(path, scale=scale) == CLEAN


def test_excels_escapes_and_errors_are_no_text(book):
    path = book([["text"], ["one_x000D_\ntwo"], ["one_x000D_two"], ["#N/A"], ["a_x0020_b"]])
    assert read_texts(path).texts == ["one\ntwo", "one\ntwo", "", "a_x0020_b"]


@pytest.mark.parametrize("words", [(0, 1), ("no", "yes"), ("different", "similar")])
@pytest.mark.parametrize(
    "names",
    [
        ("a", "b", "Would you say that the two texts in this row mean the same thing? (y/n)"),
        ("What did the customer ask us?", "What did we say to match it?", "Was it of any use to them?"),
        ("a", "b", "On a scale from 0 (unrelated) to 1 (identical), how would you rate the two?"),
    ],
)
def test_a_forms_questions_are_names_like_any_other(names, words, save):
    rows = [(f"1/{i + 1}/2024 9:30:00 AM", a, b, words[i % 2]) for i, (a, b) in enumerate(TEXTS)]
    assert read(save([("Timestamp", *names), *rows])) == [[a, b, i % 2] for i, (a, b) in enumerate(TEXTS)]


def test_leading_zeros_that_a_format_shows_stay(book):
    assert read_texts(book([["text"], [7], [12]], A="000")).texts == ["007", "012"]


@pytest.mark.parametrize("count", [1, 6, 12])
@pytest.mark.parametrize(
    ("names", "form"),
    [("a,b,score", "{},{},{}"), ("score,a,b", "{2},{0},{1}"), ("a,b,score,note", "{},{},{},")],
)
def test_an_unquoted_decimal_comma_is_refused_with_its_row(names, form, count, save):
    rows = [form.format(a, b, "4,4" if i >= 12 - count else x) for i, (a, b, x) in enumerate(SCORED)]
    with pytest.raises(lib.InputError, match=f"row {14 - count} has .* quotes"):
        read(save("\n".join([names, *rows])), scale="0-5")


def test_commas_without_a_header_in_a_text_and_before_a_remark(save):
    with pytest.raises(lib.InputError, match="row 13 has 4 cells"):
        read(save([*SCORED, ("a b", "c d", 4, 4)]))
    with pytest.raises(lib.InputError, match="row 14 has 3 cells"):
        read_texts(
            save([("id", "text"), *((i, b) for i, (_, b) in enumerate(TEXTS)), (12, "Yes", " it is.")])
        )
    file = read_pair_file(save([*SCORED, ("a b", "c d", "4,4", "unsure")]))
    assert file.overlong == [13] and file.pairs["label"].iloc[-1] == pytest.approx(0.88)


def test_the_advice_lists_every_unknown_word_and_works_as_given(save):
    words = ["poor", "so, so", "A", "A+"]
    path = save([("a", "b", "label"), *((a, b, words[i % 4]) for i, (a, b) in enumerate(TEXTS))])
    with pytest.raises(lib.InputError, match='--labels "poor=VALUE,so so=VALUE,A=VALUE,A.=VALUE"'):
        read(path)
    assert [x for *_, x in read(path, labels="poor=0,so so=0.2,A=0.8,A+=1")[:4]] == [0, 0.2, 0.8, 1]


WORDS = [
    "owl",
    "elm",
    "żółw",
    "密码",
    "NA",
    "007",
    "4,4",
    "yes",
    'a "b"',
    "x;y",
    "1%",
    "c\nd",
    "e\tf",
    "match",
]


@pytest.mark.parametrize("seed", range(4))
def test_a_table_comes_back_however_it_is_written(seed, save, book):
    rng = random.Random(seed)
    for _ in range(25):
        count, labels = (
            rng.randint(6, 30),
            rng.choice([("no", "yes"), (0, 1), ("0%", "100%"), ("0,0", "1,0")]),
        )
        texts = [f"The {' '.join(rng.choices(WORDS, k=3))} {i}{rng.choice('.!')}" for i in range(2 * count)]
        clean = [[texts[i], texts[count + i], i % 2] for i in range(count)]
        rows = [[a, b, labels[x]] for a, b, x in clean]
        names = rng.choice([None, ["question", "answer", "match"], ["Our text", "Their text", "Verdict"]])
        rows = [names] * bool(names) + rows
        if rng.random() < 0.3:
            rows = [[x, a, b] for a, b, x in rows]
        if rng.random() < 0.3:
            rows = [[rng.choice(["", "id"]) if names and not i else i, *row] for i, row in enumerate(rows)]
        rows.insert(rng.randint(2, count), [])
        rows = rng.choice([[], [["Our pairs"]], [["Checked in 2024"], []]]) + rows
        if rng.random() < 0.1:
            path = book(rows)
        else:
            path = save(
                rows,
                rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]),
                rng.choice([bytes, gzip.compress]),
                delimiter=rng.choice(",;\t"),
                **rng.choice(
                    [{"lineterminator": "\n"}, {}, {"lineterminator": "\r", "quoting": csv.QUOTE_ALL}]
                ),
            )
        assert read(path) == clean, rows


@pytest.mark.parametrize(
    ("first", "second", "directed"),
    [
        ("question", "answer", True),
        ("query", "text", True),
        ("query", "pos", True),
        ("searchQuery", "Product title", True),
        ("query", "question", True),
        ("title", "Passage", True),
        ("Frage", "Antwort", True),
        ("question1", "question2", False),
        ("question", "paraphrase", False),
        ("anchor", "positive", False),
        ("premise", "hypothesis", False),
    ],
)
def test_the_query_comes_first_wherever_it_stands(first, second, directed, save):
    rows = [(first, second, "label"), *SCORED]
    for stored in (rows, [(b, a, x) for a, b, x in rows]):
        file, whole = read_pair_file(path := save(stored)), read_pair_rows(path)
        assert file.pairs["text_a"].tolist() == [a for a, _ in TEXTS] and whole.pairs == TEXTS
        assert file.directed == whole.directed == directed


def test_a_files_own_rows_come_whole_whatever_its_labels(save):
    rows = [[str(i), b, a, "so-so"] for i, (a, b) in enumerate(TEXTS)]
    rows[3][1], rows[5] = "", [""] * 4
    file = read_pair_rows(save([["id", "answer", "question", "label"], *rows]))
    assert (file.names, file.rows, file.text_columns) == (["id", "answer", "question", "label"], rows, (2, 1))
    longer = read_pair_rows(save([*SCORED, (*SCORED[0], "unsure")]))
    assert longer.rows[0][3:] == [""] and longer.rows[-1][3:] == ["unsure"] and len(longer.names) == 4
    assert file.pairs[3] == (TEXTS[3][0], "") and file.numbers == list(range(2, 14))
