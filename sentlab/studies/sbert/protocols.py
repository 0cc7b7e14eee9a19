"""The paper's two tests of any encoder: its Tables 1 and 5."""

from collections.abc import Callable

from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.studies.sbert.claims import STS_SETS
from sentlab.studies.sbert.tasks import Similarity, Transfer
from sentlab.tables.published import published
from sentlab.tables.table import Table
from sentlab.trials.results import Results
from sentlab.workbench.protocol import Protocol

OFFICIAL_PAIRS = dict(zip(STS_SETS, (3_108, 1_500, 3_750, 3_000, 1_186, 1_379, 9_927), strict=True))
PROBED_TEXTS = 11_000  # which is all of every set but SST, whose 67,000 phrases would double the time
FROM_GLUE = {"SST": "glue_single/sst2/", "MRPC": "glue_pairs/mrpc/"}


class Sts(Protocol):
    task, metric, mean = Similarity(), "spearman", "Avg"

    def table(self, found: Results) -> Table:
        return published("sbert", "1")

    def origin(self, name: str) -> str:
        return f"{STS_SETS.get(name, name)}/default/test"

    def name_of(self, name: str) -> str:
        return STS_SETS[name]

    def caveat(self, found: Results, arm: str, column: str) -> str:
        if (said := super().caveat(found, arm, column)) or column == self.mean:
            return said
        count, official = len(found[arm, column].groups), OFFICIAL_PAIRS[column]
        return "" if count == official else f"It has {count:,} pairs, and the official set {official:,}."


class SentEval(Protocol):
    task, metric, mean = Transfer(PROBED_TEXTS), "accuracy", "Avg"

    def table(self, found: Results) -> Table:
        return published("sbert", "5")

    def require(self, data: Data, say: Callable[[str], None]) -> None:
        for name, split in (*((x, "train") for x in ("mr", "cr", "subj", "mpqa", "trec")), ("trec", "test")):
            try:
                data.table("senteval", split, name)
            except MissingData as missing:
                if data.kind != "hub":
                    raise
                say(f"Only SST and MRPC can be scored. {missing}")
                return

    def origin(self, name: str) -> str:
        return FROM_GLUE.get(name, f"senteval/{name.lower()}/")

    def name_of(self, name: str) -> str:
        return self.origin(name).split("/")[1]

    def caveat(self, found: Results, arm: str, column: str) -> str:
        said = super().caveat(found, arm, column)
        if column == "SST":
            return f"{said} GLUE's dev set stands in for SST's test set.".strip()
        if column == self.mean and (count := len(found.sets(arm))) < 7:
            return f"The mean of {count} tasks, not of the paper's seven."
        return said


PROTOCOLS = {"sts": lambda languages: Sts(), "senteval": lambda languages: SentEval()}
