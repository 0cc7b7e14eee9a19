"""What the docs' page and the report show of the Funnel-Transformer."""

from sentlab.studies.metrics import Lessons, Metrics, Table, cell, parents, under


def ablations(lessons: Lessons) -> Table:
    metrics, rows = lessons["08"], []
    for arm in (name.removesuffix("/topic") for name in metrics if name.endswith("/topic")):
        scores = [cell(metrics, f"{arm}/{task}") for task in ("topic", "word order", "mean")]
        loss = metrics[f"{arm}/held-out loss"]
        rows.append((arm, *scores, f"{loss:.2f}", cell(metrics, f"converted/{arm}")))
    return ("arm", "topic", "word order", "mean", "held-out loss", "proxy"), rows


def heads(lessons: Lessons) -> Table:
    scores = under(lessons["08"], "heads/")
    rows = [
        (task.replace("/", ", "), cell(scores, f"{task}/ours"), cell(scores, f"{task}/trivial"))
        for task in parents(scores)
    ]
    return ("task", "ours", "a trivial rule"), rows


def conversion(lessons: Lessons) -> Table:
    metrics, rows = under(lessons["07"], "conversion/"), []
    for model in under(metrics, "sentences/score/"):
        row = [model]
        for kind in ("sentences", "articles"):
            row += [cell(metrics, f"{kind}/score/{model}"), f"{metrics[f'{kind}/speed/{model}']:.2f}×"]
        rows.append(row)
    return ("model", "SICK-R, Spearman × 100", "speed", "RACE, right article first (%)", "speed"), rows


def _with_interval(metrics: Metrics, name: str) -> str:
    value, low, high = (cell(metrics, f"{name}/{part}") for part in ("value", "low", "high"))
    return f"{value} [{low}, {high}]"


def conversion_gaps(lessons: Lessons) -> Table:
    sentences, articles = (under(lessons["07"], f"conversion/{kind}/") for kind in ("sentences", "articles"))
    pairs = [name.removesuffix("/value") for name in sentences if name.endswith("/value")]
    rows = [(pair, _with_interval(sentences, pair), _with_interval(articles, pair)) for pair in pairs]
    return ("Funnel − flat", "SICK-R", "RACE"), rows


LESSONS = "07", "08"
TABLES = {"ablations": ablations, "heads": heads, "conversion": conversion, "gaps": conversion_gaps}

IDEA = (
    "A sentence's vector does not need every token in every layer. Halve the sequence from block to block, "
    "and spend what that saves on more layers."
)
MAIN_TABLE = "funnel-6"
LINKS = {
    "F1": ("", "funnel-1-cost", "def shares"),
    "F2": ("costs", "funnel-11", "def time_layouts"),
    **dict.fromkeys(("F3", "F9"), ("ablations", "funnel-1-glue", 'run.trials("ablations"')),
    **dict.fromkeys(("F4", "F5", "F6", "F7", "F8"), ("ablations", "funnel-6", 'run.trials("ablations"')),
    "F10": ("collapse", "", 'run.trials("ablations"'),
    "F11": ("tasks", "funnel-2", 'run.trials("electra"'),
}
