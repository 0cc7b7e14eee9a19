"""Sets that are not on the Hub, from their publishers' own downloads."""

import http.client
import shutil
import tarfile
import urllib.error
import urllib.request
import zipfile
from pathlib import Path, PurePosixPath

import pandas as pd

from sentlab.readers.lines import MAX_BYTES, read_lines

URLS = {
    "senteval": "https://dl.fbaipublicfiles.com/senteval/senteval_data/datasmall_NB_ACL12.zip",
    "trec/train": "https://cogcomp.seas.upenn.edu/Data/QA/QC/train_5500.label",
    "trec/test": "https://cogcomp.seas.upenn.edu/Data/QA/QC/TREC_10.label",
    "askubuntu": "https://raw.githubusercontent.com/nlx-group/Duplicate-Question-Detection/"
    "bb20fc9e89a0bc813bd7349a8a3393bd7a8ab434/corpora/askubuntu/noclue/train_titles.tsv",
    "bucc": "https://comparable.limsi.fr/bucc2018/bucc2018-zh-en.sample-gold.tar.bz2",
}
SENTEVAL = {  # the files of class 0 and of class 1
    "mr": ("rt10662/rt-polarity.neg", "rt10662/rt-polarity.pos"),
    "cr": ("customerr/custrev.neg", "customerr/custrev.pos"),
    "subj": ("subj/subj.objective", "subj/subj.subjective"),
    "mpqa": ("mpqa/mpqa.neg", "mpqa/mpqa.pos"),
}
TREC = ["ABBR", "ENTY", "DESC", "HUM", "LOC", "NUM"]
NOTES = {"askubuntu": "Question titles from Rodrigues et al.'s corpus, not Shah et al.'s split."}


def download(url: str, folder: Path) -> Path:
    """A broken download goes on from where it stopped, if the server allows that."""
    path = folder / PurePosixPath(url).name
    if path.exists():
        return path
    folder.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.part")
    have = part.stat().st_size if part.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        with urllib.request.urlopen(request, timeout=60) as answer:
            with part.open("ab" if answer.status == 206 else "wb") as file:
                shutil.copyfileobj(answer, file)
            if answer.length:
                raise http.client.IncompleteRead(b"", answer.length)
    except urllib.error.HTTPError as error:
        if error.code != 416:  # which says that nothing is left to send
            raise
    return part.replace(path)


def _lines(content: bytes) -> list[str]:
    return [line.decode("latin-1").strip() for line in content.splitlines() if line.strip()]


def table(name: str, config: str, split: str, downloads: Path) -> pd.DataFrame:
    """Archives are read in place, and never unpacked."""
    if name == "askubuntu":
        rows = [line.split("\t") for line in read_lines(download(URLS[name], downloads))]
        labels = {"non-duplicate": 0, "duplicate": 1}
        pairs = [(*row[1:], labels[row[0]]) for row in rows if len(row) == 3]
        return pd.DataFrame(pairs, columns=["sentence1", "sentence2", "label"])
    if config == "trec":
        lines = _lines(download(URLS[f"trec/{split}"], downloads).read_bytes())
        texts = [(line.partition(" ")[2], TREC.index(line.partition(":")[0])) for line in lines]
    else:
        with zipfile.ZipFile(download(URLS[name], downloads)) as archive:
            contents = [archive.open(f"data/{member}").read(MAX_BYTES) for member in SENTEVAL[config]]
        texts = [(line, label) for label, content in enumerate(contents) for line in _lines(content)]
    return pd.DataFrame(texts, columns=["text", "label"])


def bucc_file(name: str, downloads: Path) -> bytes:
    """What we call zh-en.dev.zh is zh-en.sample.zh in the organisers' archive."""
    with tarfile.open(download(URLS["bucc"], downloads)) as archive:
        for member in archive:
            if member.isfile() and PurePosixPath(member.name).name == name.replace(".dev.", ".sample."):
                return archive.extractfile(member).read(MAX_BYTES)  # type: ignore[union-attr]
    raise KeyError(f"the archive has no {name}")
