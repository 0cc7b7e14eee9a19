"""Sets that are not on the Hub, from their publishers' own downloads."""

import tarfile
import zipfile
from pathlib import Path, PurePosixPath

import pandas as pd
import pooch

from sentlab.readers.limits import MAX_BYTES
from sentlab.readers.lines import read_lines

URLS = {
    "senteval": "https://dl.fbaipublicfiles.com/senteval/senteval_data/datasmall_NB_ACL12.zip",
    "trec/train": "https://cogcomp.seas.upenn.edu/Data/QA/QC/train_5500.label",
    "trec/test": "https://cogcomp.seas.upenn.edu/Data/QA/QC/TREC_10.label",
    "askubuntu": "https://raw.githubusercontent.com/nlx-group/Duplicate-Question-Detection/"
    "bb20fc9e89a0bc813bd7349a8a3393bd7a8ab434/corpora/askubuntu/noclue/train_titles.tsv",
    "bucc": "https://comparable.limsi.fr/bucc2018/bucc2018-zh-en.sample-gold.tar.bz2",
}
SHA256 = {  # as Hugging Face's card of TREC records them; we know of none for the others
    "trec/train": "9e4c8bdcaffb96ed61041bd64b564183d52793a8e91d84fc3a8646885f466ec3",
    "trec/test": "033f22c028c2bbba9ca682f68ffe204dc1aa6e1cf35dd6207f2d4ca67f0d0e8e",
}
SENTEVAL = {  # the files of class 0 and of class 1
    "mr": ("rt10662/rt-polarity.neg", "rt10662/rt-polarity.pos"),
    "cr": ("customerr/custrev.neg", "customerr/custrev.pos"),
    "subj": ("subj/subj.objective", "subj/subj.subjective"),
    "mpqa": ("mpqa/mpqa.neg", "mpqa/mpqa.pos"),
}
TREC = ["ABBR", "ENTY", "DESC", "HUM", "LOC", "NUM"]
NOTES = {"askubuntu": "Question titles from Rodrigues et al.'s corpus, not Shah et al.'s split."}


def download(name: str, folder: Path) -> Path:
    """A file that is cut short, or differs from its checksum, is not kept."""
    pooch.get_logger().setLevel("WARNING")
    url, get = URLS[name], pooch.HTTPDownloader(timeout=60)
    return Path(pooch.retrieve(url, SHA256.get(name), PurePosixPath(url).name, folder, downloader=get))


def _lines(content: bytes) -> list[str]:
    return [line.decode("latin-1").strip() for line in content.splitlines() if line.strip()]


def table(name: str, config: str, split: str, downloads: Path) -> pd.DataFrame:
    """Archives are read in place, and never unpacked."""
    if name == "askubuntu":
        rows = [line.split("\t") for line in read_lines(download(name, downloads))]
        labels = {"non-duplicate": 0, "duplicate": 1}
        pairs = [(*row[1:], labels[row[0]]) for row in rows if len(row) == 3]
        return pd.DataFrame(pairs, columns=["sentence1", "sentence2", "label"])
    if config == "trec":
        lines = _lines(download(f"trec/{split}", downloads).read_bytes())
        texts = [(line.partition(" ")[2], TREC.index(line.partition(":")[0])) for line in lines]
    else:
        with zipfile.ZipFile(download(name, downloads)) as archive:
            contents = [archive.open(f"data/{member}").read(MAX_BYTES) for member in SENTEVAL[config]]
        texts = [(line, label) for label, content in enumerate(contents) for line in _lines(content)]
    return pd.DataFrame(texts, columns=["text", "label"])


def bucc_file(name: str, downloads: Path) -> bytes:
    """What we call zh-en.dev.zh is zh-en.sample.zh in the organisers' archive."""
    with tarfile.open(download("bucc", downloads)) as archive:
        for member in archive:
            if member.isfile() and PurePosixPath(member.name).name == name.replace(".dev.", ".sample."):
                return archive.extractfile(member).read(MAX_BYTES)  # type: ignore[union-attr]
    raise KeyError(f"the archive has no {name}")
