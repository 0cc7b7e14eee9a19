"""The tables of scores on the papers' pages, from the metrics of the committed records."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

from sentlab.report.markdown import table
from sentlab.runner.record import cores_used
from sentlab.studies.augsbert.tasks import TITLES, USUAL
from sentlab.studies.laser.lab import CONTRASTIVE, LONGER, NGRAMS, PAPER_LOSS
from sentlab.studies.sbert.claims import SBERT_TABLE_1, SBERT_TABLE_2, STS_SETS

Records = Mapping[tuple[str, str], dict[str, Any]]  # by the run's folder and the notebook's number
SAMPLERS = ("random", "KDE", "BM25", "semantic", "BM25 + semantic")


def _signed(value: float) -> str:
    return f"{value:.1f}".replace("-", "−")


def _score(metrics: dict[str, float], name: str) -> str:
    return _signed(metrics[name]) if name in metrics else ""


def _under(metrics: dict[str, float], prefix: str) -> dict[str, float]:
    return {name.removeprefix(prefix): x for name, x in metrics.items() if name.startswith(prefix)}


def _costs(records: Records, *notebooks: str) -> str:
    rows = [
        (
            notebook,
            f"{record['seconds'] / 60:.0f}",
            f"{record['peak_memory_mb'] / 1000:.1f}",
            "{} of {processor}, {precision}".format(cores_used(record["hardware"]), **record["hardware"]),
        )
        for notebook in notebooks
        for record in [records["laptop", notebook]]
    ]
    return table(("lesson", "minutes from an empty cache", "peak memory (GB)", "machine"), rows)


def _similarity(records: Records) -> str:
    metrics = records["laptop", "02"]["metrics"]
    ours = {
        arm: [metrics[f"nli/{name}/{arm}"] for name in STS_SETS.values()]
        for arm in ("TF-IDF", "untuned", "NLI")
    }
    theirs = {
        f"the paper's {arm}": list(SBERT_TABLE_1[row].values())
        for arm, row in (("untuned", "mean"), ("NLI", "NLI"))
    }
    rows = [(arm, *map(_signed, [*scores, fmean(scores)])) for arm, scores in (ours | theirs).items()]
    return table(("model", *STS_SETS, "mean"), rows)


def _supervised(records: Records) -> str:
    scores = _under(records["laptop", "02"]["metrics"], "regression/")
    rows = [(arm, _signed(score), _score(SBERT_TABLE_2, arm)) for arm, score in scores.items()]
    return table(("model", "STSb test, ours", "the paper's"), rows)


def _samplers(records: Records) -> str:
    metrics = records["laptop", "03"]["metrics"]
    rows = [
        (
            arm,
            *(f"{metrics[f'silver/{arm}/{kind}']:,.0f}" for kind in ("scored", "kept")),
            _signed(metrics[f"test/{arm}"] - metrics["test/gold only"]),
        )
        for arm in SAMPLERS
    ]
    return table(("sampler", "pairs that the teacher scores", "pairs kept", "gain over gold only"), rows)


def _tasks(records: Records) -> str:
    metrics = records["laptop", "03"]["metrics"]
    sizes = _under(metrics, "test_pairs/")
    rows = [("test pairs", *(f"{sizes[task]:,.0f}" for task in USUAL), "")]
    for arm in ("TF-IDF", "teacher", "gold only", *SAMPLERS):
        scores = [*(metrics[f"test/{task}/{arm}"] for task in USUAL), metrics[f"test/{arm}"]]
        rows.append((f"gold + {arm}" if arm in SAMPLERS else arm, *map(_signed, scores)))
    return table(("model", *(TITLES[task] for task in USUAL), "mean"), rows)


def _routes(records: Records, metric: str) -> str:
    scores = _under(records["laptop", "04"]["metrics"], f"{metric}/")
    arms = "TF-IDF", "teacher", "source only", "adapted", "in-domain"
    routes = dict.fromkeys(name.rpartition("/")[0] for name in scores)
    rows = [(r.replace("/", " to "), *(_score(scores, f"{r}/{arm}") for arm in arms)) for r in routes]
    return table(("source to target", *arms), rows)


def _encoders(records: Records) -> str:
    metrics = records["laptop", "05"]["metrics"] | records["laptop", "06"]["metrics"]
    rows = []
    for model in ("untrained", NGRAMS, PAPER_LOSS, "centred", LONGER, CONTRASTIVE, "multilingual MiniLM"):
        errors = _under(metrics, f"Tatoeba error/{model}/")
        found = _under(metrics, f"tatoeba/{model}/") or {x: 100 - error for x, error in errors.items()}
        means = [fmean(found[x] for x in ("es", "de", "fr")), fmean(found.values())]
        abroad = [
            [score for x, score in _under(metrics, f"{task}/{model}/").items() if x != "en"]
            for task in ("XNLI", "SIB-200")
        ]
        rows.append(
            (
                model,
                *map(_signed, means),
                *(_signed(fmean(scores)) if scores else "" for scores in abroad),
                *(_score(metrics, f"mining F1/{model}/{x}/ratio") for x in ("de", "zh")),
            )
        )
    columns = "Tatoeba: es, de, fr", "Tatoeba: all", "XNLI", "SIB-200", "mining F1: de", "mining F1: zh"
    return table(("encoder", *columns), rows)


def _languages(records: Records) -> str:
    metrics = records["laptop", "05"]["metrics"] | records["laptop", "06"]["metrics"]
    pairs = _under(metrics, "pairs/for training/")
    tasks = {"Tatoeba": "tatoeba", "XNLI": "XNLI", "SIB-200": "SIB-200"}
    rows = [("training pairs, thousands", "", *(f"{count / 1000:.0f}" for count in pairs.values()))]
    for title, task in tasks.items():
        rows.append((title, *(_score(metrics, f"{task}/{PAPER_LOSS}/{x}") for x in ("en", *pairs))))
    return table(("", "en", *pairs), rows)


def _ablations(records: Records) -> str:
    metrics = records["laptop", "08"]["metrics"]
    rows = [
        (
            arm,
            *(_score(metrics, f"{arm}/{task}") for task in ("topic", "word order", "mean")),
            f"{metrics[f'{arm}/held-out loss']:.2f}",
            _score(metrics, f"converted/{arm}"),
        )
        for arm in (name.removesuffix("/topic") for name in metrics if name.endswith("/topic"))
    ]
    return table(("arm", "topic", "word order", "mean", "held-out loss", "proxy"), rows)


def _heads(records: Records) -> str:
    scores = _under(records["laptop", "08"]["metrics"], "heads/")
    rows = [
        (task.replace("/", ", "), _score(scores, f"{task}/ours"), _score(scores, f"{task}/trivial"))
        for task in dict.fromkeys(name.rpartition("/")[0] for name in scores)
    ]
    return table(("task", "ours", "a trivial rule"), rows)


def _conversion(records: Records) -> str:
    metrics, kinds = _under(records["laptop", "07"]["metrics"], "conversion/"), ("sentences", "articles")

    def cells(kind: str, model: str) -> tuple[str, str]:
        return _score(metrics, f"{kind}/score/{model}"), f"{metrics[f'{kind}/speed/{model}']:.2f}×"

    rows = [
        (model, *(cell for kind in kinds for cell in cells(kind, model)))
        for model in _under(metrics, "sentences/score/")
    ]
    return table(("model", "SICK-R, Spearman × 100", "speed", "RACE, right article first (%)", "speed"), rows)


def _conversion_gaps(records: Records) -> str:
    metrics = _under(records["laptop", "07"]["metrics"], "conversion/")

    def gap(name: str) -> str:
        return "{} [{}, {}]".format(*(_score(metrics, f"{name}/{part}") for part in ("value", "low", "high")))

    pairs = [name.removesuffix("/value") for name in _under(metrics, "sentences/") if name.endswith("/value")]
    rows = [(pair, gap(f"sentences/{pair}"), gap(f"articles/{pair}")) for pair in pairs]
    return table(("Funnel − flat", "SICK-R", "RACE"), rows)


TABLES: dict[str, dict[str, Callable[[Records], str]]] = {  # by page, and the name of its marked block
    "sbert": {
        "costs": lambda records: _costs(records, "01", "02"),
        "similarity": _similarity,
        "supervised": _supervised,
    },
    "augsbert": {
        "costs": lambda records: _costs(records, "03", "04"),
        "samplers": _samplers,
        "tasks": _tasks,
        "routes": lambda records: _routes(records, "average_precision"),
        "auc": lambda records: _routes(records, "partial_auc"),
    },
    "laser": {
        "costs": lambda records: _costs(records, "05", "06"),
        "encoders": _encoders,
        "languages": _languages,
    },
    "funnel": {
        "costs": lambda records: _costs(records, "07", "08"),
        "ablations": _ablations,
        "heads": _heads,
        "conversion": _conversion,
        "gaps": _conversion_gaps,
    },
}


def blocks(page: str, records: Records) -> dict[str, str]:
    written = {}
    for name, write in TABLES.get(page, {}).items():
        try:
            written[name] = write(records)
        except KeyError:  # the run that it quotes is missing, which then shows as a change in the page
            written[name] = "No committed run has these figures."
    return written
