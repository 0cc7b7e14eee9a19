"""From a user's bytes to lines of text."""

import gzip
import tracemalloc

import pytest

import lib
from sentlab.readers import lines
from sentlab.readers.bitext import read_side
from sentlab.readers.texts import read_texts

SAID = {
    "cp1250": "Nie pamiętam hasła. Jak zmienić hasło?",
    "iso8859-2": "Proszę zmienić hasło, są środki na koncie.",
    "cp1251": "Я забыл пароль. Как его сменить?",
    "cp1252": "It costs £5, and we don’t ship the café’s crème brûlée.",
    "cp1254": "Şifremi unuttum. Nasıl değiştirebilirim?",
    "cp949": "비밀번호를 잊어버렸어요. 어떻게 바꾸나요?",
    "gbk": "我忘记了密码。请问怎么修改？",
    "shift_jis": "パスワードを忘れました。変更の方法を教えてください。",
    "iso2022_jp": "パスワードを忘れました。",
    "utf-8": "hasło 密码 🙂",
    "utf-16-le": "Я забыл пароль.",
    "utf-32": "hasło 🙂",
}


@pytest.mark.filterwarnings("ignore:pairs.csv")
@pytest.mark.parametrize("encoding", SAID)
def test_every_reader_gets_the_right_text(encoding, tmp_path):
    text = SAID[encoding]
    (table := tmp_path / "pairs.csv").write_bytes(f"a;b;label\n{text};{text};1\n".encode(encoding))
    assert lib.read_pairs(table)["text_b"].tolist() == [text]
    (path := tmp_path / "texts").write_bytes(f"{text}\n".encode(encoding))
    assert list(read_texts(path).texts) == read_side(path).texts == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1250", "cp1251", "gbk", "utf-16-le"])
def test_a_late_first_foreign_letter_is_read_right(encoding, tmp_path):
    texts = ["A plain line that says nothing of its encoding, at some length."] * 9_000 + [SAID[encoding]]
    (path := tmp_path / "texts").write_bytes("\n".join(texts).encode(encoding))
    assert list(lines.Lines(path)) == lines.read_lines(path) == texts


def test_a_large_file_in_a_code_page_is_streamed_in_flat_memory(tmp_path):
    lines.Lines(tmp_path, content=SAID["cp1250"].encode("cp1250"))  # chardet loads its models once
    content = (b"tea " * 250 + b"\n") * 20_000 + SAID["cp1250"].encode("cp1250")
    (path := tmp_path / "texts.gz").write_bytes(gzip.compress(content, 1))
    tracemalloc.start()
    streamed = lines.Lines(path)
    count = len(streamed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, streamed.encoding) == (20_001, "cp1250") and peak < len(content) / 4


@pytest.mark.parametrize("damage", [b"Caf\xe9", b"Caf\xe9 noir\n"])
@pytest.mark.parametrize("before", [50, 2_000])
@pytest.mark.parametrize("line", ["Die Bäume blühen früh.", "мой брат дома", "我忘记了密码。请问怎么修改？"])
@pytest.mark.parametrize("name", ["texts.txt", "texts.csv"])
def test_a_damaged_line_is_refused_and_garbles_no_other(name, line, before, damage, tmp_path):
    (path := tmp_path / name).write_bytes(f"{line}\n".encode() * before + damage + f"{line}\n".encode() * 9)
    for read in (read_side, read_texts):
        with pytest.raises(lib.InputError, match=f"line {before + 1}: this is not utf-8.*--encoding"):
            read(path)


def test_a_sign_that_comes_after_the_sample_is_read_as_windows_has_it(tmp_path):
    texts = [f"Le café numéro {i} est déjà fermé, à côté de l'hôtel." for i in range(200)] + ["C’est 5 €."]
    (path := tmp_path / "texts").write_bytes("\n".join(texts).encode("cp1252"))
    assert lines.read_lines(path) == texts


def test_a_long_line_and_a_changed_file_are_named(tmp_path):
    (path := tmp_path / "texts").write_text("tea\n\n" + "a" * 100_001)
    for read in (read_side, read_texts):
        with pytest.raises(lib.InputError, match="line 3: a text has more than 100,000"):
            read(path)
    streamed = lines.Lines(path)
    path.write_text("other")
    with pytest.raises(lib.InputError, match="changed while"):
        list(streamed)


def test_a_given_encoding_wins_and_a_code_page_shows_words_to_check(tmp_path):
    (path := tmp_path / "pairs.csv").write_bytes("a,b,label\nmy hasło,my key,1\n".encode("cp1250"))
    for encoding, word in (("windows-1250", "hasło"), ("cp1252", "has³o")):
        with pytest.warns(match=f"read as cp125., as in '{word}'.*--encoding"):
            assert lib.read_pairs(path, encoding=encoding)["text_a"][0] == f"my {word}"
    for encoding, message in (("utf-8", "line 2"), ("base64", "takes a name"), ("utf-9", "takes a name")):
        with pytest.raises(lib.InputError, match=message):
            lib.read_pairs(path, encoding=encoding)
    path.write_bytes(b"\xef\xbb\xbftea")
    assert lines.read_lines(path, "utf-8") == ["tea"]


@pytest.mark.parametrize(
    "content", [b"a\0\0\0b", b"tea\n" * 900 + b"\0", "tea\n".encode("utf-16") + b"t"], ids=len
)
def test_binary_data_is_refused(content, tmp_path):
    (path := tmp_path / "texts").write_bytes(content)
    with pytest.raises(lib.InputError, match="--encoding"):
        lines.read_lines(path)


@pytest.mark.parametrize("name", ["texts.txt", "texts.csv"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"the ferry\na goat\rhat\nthe river\n", ["the ferry", "a goat\rhat", "the river"]),
        (b"the ferry\r\na goat\rhat\r\r\nthe river", ["the ferry", "a goat\rhat", "the river"]),
        (b"the ferry\r\rthe river\r", ["the ferry", "", "the river"]),
        (b"the ferry\rthe river\n", ["the ferry", "the river"]),
    ],
)
def test_a_bare_cr_ends_a_line_only_in_a_file_without_lf(name, content, expected, tmp_path):
    (path := tmp_path / name).write_bytes(content)
    assert list(read_texts(path, header="none").texts) == lines.read_lines(path) == expected
