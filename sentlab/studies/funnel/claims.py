"""The claims of the Funnel-Transformer paper, and its own figures, which the notebooks show beside ours."""

from sentlab.tables.published import published

PAPER, FIRST_NOTEBOOK = "Funnel-Transformer", 7
CLAIMS = {
    "F1": "The layouts' FLOPs and parameter ratios are as published, within 0.03",
    "F2": "B4-4-4 runs faster than L12, and B6-6-6 no slower",
    "F3": "For the same FLOPs, a deeper Funnel beats a flat Transformer",
    "F4": "Mean pooling is no worse than max pooling, and better than top-attention",
    "F5": "It helps to keep [CLS] out of the pooling",
    "F6": "It helps to pool only the query",
    "F7": "Relative attention beats absolute positions",
    "F8": "Three blocks are no worse than two, and better than four",
    "F9": "Sharing layers loses accuracy",
    "F10": "For token-level work, the decoder needs its skip connection",
    "F11": "A deeper Funnel also beats a flat Transformer after ELECTRA's pretraining",
}
PUBLISHED = {  # for the scoreboard, each at the paper's own scale
    "F1": "B6-6-6 has 0.88 of L12's FLOPs and 1.39 of its parameters",
    "F2": "1.49× and 1.03× on a V100",
    "F3": "+0.9 on GLUE",
    "F4": "+0.1 on max, +7.7 on top-attention",
    "F5": "+0.6 on GLUE",
    "F6": "+0.5 on GLUE",
    "F7": "+2.1 on GLUE",
    "F8": "+0.1 on two blocks, +0.6 on four",
    "F9": "+0.6 on GLUE",
    "F10": "argued, not tested",
    "F11": "+0.6 on GLUE",
}

# The paper's figures in the forms that the plots take.
_COSTS, _ABLATIONS, _GLUE = (
    published("funnel", "1-cost"),
    published("funnel", "6").column("GLUE"),
    published("funnel", "1-glue").column("Avg"),
)
FUNNEL_TABLE_1 = {  # layout -> (the flat model beside it, FLOPs and parameters as shares of that one's)
    row.name.split()[0]: (row.name.split()[-1], *_COSTS.values(row.name).values()) for row in _COSTS.rows
}
GLUE = {name: score for name, score in _GLUE.items() if "x" not in name}  # shared layers are F9's matter
FUNNEL_TABLE_11 = published("funnel", "11").column("128 tokens")
FUNNEL_GAPS = {  # GLUE's average less B6-6-6's
    **{name: round(x - _ABLATIONS["baseline"], 1) for name, x in _ABLATIONS.items() if name != "baseline"},
    "flat": round(_GLUE["L12H768"] - _GLUE["B6-6-6H768"], 1),
    "shared layers": round(_GLUE["B6-3x2-3x2H768"] - _GLUE["B6-6-6H768"], 1),
}
_ELECTRA = published("funnel", "2").column("GLUE")


def _leads(*rivals: str) -> tuple[float, ...]:
    return tuple(-FUNNEL_GAPS[rival] for rival in rivals)


EFFECTS: dict[str, tuple[float | None, ...]] = {  # the paper's own, for each of a claim's conditions
    "F1": (None, None),  # these are our gaps to its figures
    "F2": (1 / FUNNEL_TABLE_11["B4-4-4"], 1 / FUNNEL_TABLE_11["B6-6-6"]),
    "F3": _leads("flat"),
    "F4": _leads("max pooling", "top-attention"),
    "F5": _leads("no separate [CLS]"),
    "F6": _leads("no pool-query-only"),
    "F7": _leads("absolute positions"),
    "F8": _leads("two blocks", "four blocks"),
    "F9": _leads("shared layers"),
    "F10": (None,),
    "F11": (_ELECTRA["B6-6-6H768"] - _ELECTRA["L12H768"],),
}
UNITS = {"F1": "share of the flat model's", "F10": "nats"}  # where an effect is neither in points nor a ratio


FOUND = {  # each lesson's answer. The braces name metrics of its recorded run
    "07_funnel_architecture": "On 128 tokens, twelve layers in three blocks take "
    "{against L12/B4-4-4/128/time, measured:.2f} of the time of twelve flat ones, and eighteen take "
    "{against L12/B6-6-6/128/time, measured:.2f}.",
    "08_funnel_ablations": "A minute of pretraining lifts a small Funnel from "
    "{no pretraining/accuracy:.1f}% to {baseline/accuracy:.1f}% on news topics. Without an aid that only a "
    "Funnel can use it scores {no skip dropout/accuracy:.1f}%, and a flat model of about its cost "
    "{flat/accuracy:.1f}%.",
}


def headline(metrics: dict[tuple[str, str], dict[str, float]], effects: dict[str, float]) -> str:
    """For the README, from the metrics of each (run, notebook) and the first effect of each claim."""
    ours = metrics["laptop", "08"]
    return (
        f"a Funnel of twelve layers in three blocks trains {effects['F2']:.1f}× as fast as a standard "
        f"Transformer of twelve, and a minute of pretraining lifts a small one from "
        f"{ours['no pretraining/accuracy']:.0f}% to {ours['baseline/accuracy']:.0f}% on news topics"
    )
