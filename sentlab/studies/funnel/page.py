"""What the docs' page and the report show of the Funnel-Transformer."""

from sentlab.studies.metrics import Lessons, Metrics, Table, cell, parents, under


def ablations(lessons: Lessons) -> Table:
    metrics, rows = lessons["08"], []
    for arm in (name.removesuffix("/seeds") for name in metrics if name.endswith("/seeds")):
        loss = metrics.get(f"{arm}/held-out loss")
        nats = "" if loss is None or "ELECTRA" in arm else f"{loss:.2f}"
        rows.append((arm, f"{metrics[f'{arm}/seeds']:.0f}", cell(metrics, f"{arm}/accuracy"), nats))
    return ("arm", "seeds", "accuracy (%)", "held-out loss"), rows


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
    "F1": ("", "funnel-1-cost", "cost.linear_flops"),
    "F2": ("costs", "funnel-11", "def time_layouts"),
    "F3": ("flops", "funnel-1-texts", 'run.trials("flat"'),
    **dict.fromkeys(("F4", "F5", "F6", "F7", "F8"), ("ablations", "funnel-6", 'run.trials("ablations"')),
    "F9": ("ablations", "funnel-1-texts", 'run.trials("ablations"'),
    "F10": ("collapse", "", 'run.trials("skip"'),
    "F11": ("electra", "funnel-2", 'run.trials("electra"'),
}
