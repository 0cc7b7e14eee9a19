"""The claims of the Funnel-Transformer paper, and its own figures, which the notebooks show beside ours."""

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

# Dai et al. (2020).
FUNNEL_TABLE_1 = {  # layout -> (the flat model beside it, FLOPs and parameters as shares of that one's)
    "B10-10-10H1024": ("L24H1024", 0.73, 1.22),
    "B8-8-8H1024": ("L24H1024", 0.58, 1.00),
    "B6-6-6H768": ("L12H768", 0.88, 1.39),
    "B6-3x2-3x2H768": ("L12H768", 0.88, 1.00),
    "B4-4-4H768": ("L12H768", 0.58, 1.00),
    "B3-4-4H768": ("L6H768", 1.00, 1.53),
}
FUNNEL_TABLE_11 = {"B6-6-6": 0.97, "B4-4-4": 0.67}  # fine-tuning time against L12's, on a V100 at length 128
FUNNEL_GAPS = {  # GLUE average less B6-6-6's: Table 6, and Table 1 for the last two
    "no separate [CLS]": -0.6,
    "no pool-query-only": -0.5,
    "absolute positions": -2.1,
    "max pooling": -0.1,
    "top-attention": -7.7,
    "two blocks": -0.1,
    "four blocks": -0.6,
    "flat": -0.9,
    "shared layers": -0.6,
}
FUNNEL_TABLE_2 = {"L12": 85.4, "B6-6-6": 86.0}  # GLUE average after ELECTRA's pretraining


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
    "F11": (FUNNEL_TABLE_2["B6-6-6"] - FUNNEL_TABLE_2["L12"],),
}
UNITS = {"F1": "share of the flat model's", "F10": "nats"}  # where an effect is neither in points nor a ratio


def headline(metrics: dict[tuple[str, str], dict[str, float]], effects: dict[str, float]) -> str:
    """For the README, from the metrics of each (run, notebook) and the first effect of each claim."""
    ours = metrics["laptop", "08"]
    return (
        f"a Funnel of twelve layers in three blocks trains {effects['F2']:.1f}× as fast as a standard "
        f"Transformer of twelve, and minutes of pretraining lift a small one from "
        f"{ours['no pretraining/mean']:.0f}% to {ours['baseline/mean']:.0f}% on two tasks"
    )
