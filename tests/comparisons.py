"""What each claim's effects must equal, in terms of the scores that the same run logged.

It follows the claims' wording, not the notebooks' code: the arm that a claim favours comes first.
"""

from statistics import fmean
from typing import NamedTuple

from sentlab.studies.funnel.claims import FUNNEL_TABLE_1

ROUNDING = 1e-4  # records keep four decimals
LASER = "the paper's loss"
BI, CROSS = "bi-encoder", "cross-encoder"


class Effect(NamedTuple):
    value: float
    swapped: float  # what it would be with the arms the other way round
    error: float  # that the rounding of the scores can cause
    timed: bool = False  # rivals on a busy machine may tie by chance


def minus(favoured, other):
    return Effect(favoured - other, other - favoured, 3 * ROUNDING)


def over(favoured, other, timed=False):
    value = favoured / other
    return Effect(value, 1 / value, ROUNDING * (1 + value / favoured + value / other), timed)


def slower(seconds, other):
    """The effect averages each round's ratio, which totals give only roughly: its side of 1 counts."""
    value = seconds / other
    return Effect(value, 1 / value, max(0.1 * value, abs(value - 1)), timed=True)


def under(metrics, prefix, suffix=""):
    """The metrics named prefix + something + suffix, by that something."""
    return {
        name.removeprefix(prefix).removesuffix(suffix): value
        for name, value in metrics.items()
        if name.startswith(prefix) and name.endswith(suffix)
    }


def embeddings(m, parameters):
    tfidf, mean, cls = (m[f"spearman/stsb/{name}"] for name in ("TF-IDF", "BERT, mean", "BERT, cls"))
    seconds, rate = under(m, "closest_pair_seconds/"), under(m, "sentences_per_second/")
    return {
        "S1": {
            "mean pooling − CLS": minus(mean, cls),
            "TF-IDF − mean pooling": minus(tfidf, mean),
            "TF-IDF − CLS": minus(tfidf, cls),
        },
        "S2": {"cross-encoder's time ÷ bi-encoder's": slower(seconds[CROSS], seconds[BI])},
        "S3": {
            "time in any order ÷ time by length": over(
                rate["padded, by length"], rate["padded, any order"], timed=True
            )
        },
    }


def objectives(m, parameters):
    sts = ("sts12", "sts13", "sts14", "sts15", "sts16", "stsb", "sickr")
    similarity = {arm: fmean(m[f"nli/{name}/{arm}"] for name in sts) for arm in ("NLI", "untuned")}
    probes = {arm: fmean(under(m, "transfer/", f"/{arm}").values()) for arm in ("NLI", "untuned")}
    return {
        "S4": {"NLI − untuned": minus(similarity["NLI"], similarity["untuned"])},
        "S5": {"bi-encoder − cross-encoder": minus(m[f"regression/{BI}"], m[f"regression/{CROSS}"])},
        "S6": {
            "mean − CLS": minus(m["pooling/mean"], m["pooling/cls"]),
            "mean − max": minus(m["pooling/mean"], m["pooling/max"]),
        },
        "S7": {"(u, v, |u-v|) − (u, v)": minus(m["features/u, v, |u-v|"], m["features/u, v"])},
        "S8": {"triplet − untuned": minus(m["triplet/triplet"], m["triplet/untuned"])},
        "S9": {"NLI − untuned, mean accuracy": minus(probes["NLI"], probes["untuned"])},
    }


def sampling(m, parameters):
    test, distance = under(m, "test/"), under(m, "distance from gold/")
    chosen, mean, spread = (under(m, "seeds/", f"/{name}") for name in ("chosen", "mean", "spread"))
    return {
        "A1": {
            f"{task}: {CROSS} − {BI}": minus(score, m[f"kinds/{task}/{BI}"])
            for task, score in under(m, "kinds/", f"/{CROSS}").items()
        },
        "A2": {
            "distance from gold: random − KDE": minus(distance["random"], distance["KDE"]),
            "distance from gold: random − BM25": minus(distance["random"], distance["BM25"]),
        },
        "A3": {f"BM25 − {x}": minus(test["BM25"], test[x]) for x in ("gold only", "gold, more updates")},
        "A4": {"KDE − gold only": minus(test["KDE"], test["gold only"])},
        "A5": {
            f"semantic − {x}": minus(test["semantic"], test[x]) for x in ("gold only", "gold, more updates")
        },
        "A6": {"BM25 − random": minus(test["BM25"], test["random"])},
        "A7": {"BM25 − BM25 + semantic": minus(test["BM25"], test["BM25 + semantic"])},
        "A8": {f"{kind}: chosen − mean": minus(chosen[kind], mean[kind]) for kind in (BI, CROSS)},
        "A9": {
            "spread: bi-encoder ÷ cross-encoder": over(spread[BI], spread[CROSS]),
            "gain from choosing: bi-encoder − cross-encoder": minus(
                chosen[BI] - mean[BI], chosen[CROSS] - mean[CROSS]
            ),
        },
    }


def domains(m, parameters):
    arms = {
        arm: under(m, "average_precision/", f"/{arm}") for arm in ("adapted", "source only", "source silver")
    }
    adapted = arms.pop("adapted")
    gains = {route: adapted[route] - arms["source only"][route] for route in adapted}  # by "source/target"
    return {
        "A10": {f"adapted − {x}": minus(fmean(adapted.values()), fmean(arms[x].values())) for x in arms},
        "A11": {
            f"{name}: gain out of Quora − gain into it": minus(gain, gains[f"{name}/Quora"])
            for name, gain in under(gains, "Quora/").items()
        },
    }


def laser_training(m, parameters):
    rivals = ("untrained", "character n-grams")
    tatoeba = {arm: fmean(under(m, f"tatoeba/{arm}/").values()) for arm in (LASER, *rivals)}
    helped, halves = under(m, "xnli/NLI weight 2/"), under(m, "targets/to and from English/")
    return {
        "L1": {f"trained − {x}": minus(tatoeba[LASER], tatoeba[x]) for x in rivals},
        "L2": {f"trained − {x}": minus(m[f"never paired/{LASER}"], m[f"never paired/{x}"]) for x in rivals},
        "L3": {"two targets − one": minus(halves["two targets"], halves["one target"])},
        "L4": {"three layers − one": minus(m["depth/three layers"], m["depth/baseline"])},
        "L5": {
            "English: with the NLI loss − without": minus(helped["en"], m["xnli/baseline/en"]),
            "other languages: without − with": minus(m["xnli/baseline/others"], helped["others"]),
        },
        "L6": {
            "more languages − fewer": minus(m["languages/more languages"], m["languages/fewer languages"])
        },
    }


def laser_evaluation(m, parameters):
    def abroad(prefix, suffix=""):
        return fmean(score for x, score in under(m, prefix, suffix).items() if x in parameters["languages"])

    def zero_shot(task):
        return {
            f"trained − {rival}": minus(*(abroad(f"{task}/{arm}/") for arm in (LASER, rival)))
            for rival in ("majority class", "untrained")
        }

    margins = (abroad(f"mining F1/{LASER}/", margin) for margin in ("/ratio", "/absolute"))
    return {"L7": zero_shot("XNLI"), "L8": zero_shot("SIB-200"), "L9": {"ratio − cosine": minus(*margins)}}


def funnel_architecture(m, parameters):
    def largest_gap(kind, column):
        return max(abs(m[f"{kind}/{layout}"] - row[column]) for layout, row in FUNNEL_TABLE_1.items())

    return {
        "F1": {
            "FLOPs: minus the largest gap": minus(0, largest_gap("FLOPs", 1)),
            "parameters: minus the largest gap": minus(0, largest_gap("parameters", 2)),
        },
        "F2": {
            f"time: L12 ÷ {x}": over(m["seconds/L12"], m[f"seconds/{x}"], timed=True)
            for x in ("B4-4-4", "B6-6-6")
        },
    }


def funnel_ablations(m, parameters):
    def beats(*rivals):
        return {
            f"baseline − {rival}": minus(m["baseline/accuracy"], m[f"{rival}/accuracy"]) for rival in rivals
        }

    loss = under(m, "", "/held-out loss")  # lower is better
    return {
        "F3": {"Funnel − flat": minus(m["no skip dropout/accuracy"], m["flat/accuracy"])},
        "F4": beats("max pooling", "top-attention"),
        "F5": beats("no separate [CLS]"),
        "F6": beats("no pool-query-only"),
        "F7": beats("absolute positions"),
        "F8": beats("two blocks", "four blocks"),
        "F9": beats("shared layers"),
        "F10": {"nats: without the skip − with it": minus(loss["no skip connection"], loss["baseline"])},
        "F11": {"Funnel − flat": minus(m["Funnel, ELECTRA/accuracy"], m["flat, ELECTRA/accuracy"])},
    }


LESSONS = {
    "01": embeddings,
    "02": objectives,
    "03": sampling,
    "04": domains,
    "05": laser_training,
    "06": laser_evaluation,
    "07": funnel_architecture,
    "08": funnel_ablations,
    "09": lambda m, parameters: {},
}
JUDGED = {
    "01": ["S1", "S2", "S3"],
    "02": [f"S{number}" for number in range(4, 10)],
    "03": [f"A{number}" for number in range(1, 10)],
    "04": ["A10", "A11"],
    "05": [f"L{number}" for number in range(1, 7)],
    "06": ["L7", "L8", "L9"],
    "07": ["F1", "F2"],
    "08": [f"F{number}" for number in range(3, 12)],
    "09": [],
}
FLAGS = {
    # At the usual rate, NLI moves the offline model too little for a probe to notice.
    "02": ["-p", "learning_rate", "2e-2"],
    # Unless it can learn its gold by heart, the offline teacher gives all pairs one score, and A2's arms tie.
    "03": [
        "-p",
        "gold_pairs",
        "32",
        "-p",
        "teacher_epochs",
        "30",
        "-p",
        "teacher_rate",
        "5e-3",
        "-p",
        "student_rate",
        "2e-2",
    ],
    # Fully trained, the encoder mines the sample perfectly, with a margin or without.
    "06": ["-p", "updates", "100", "-p", "contrastive_updates", "20"],
    # On few items, two barely trained models get the same number right.
    "08": ["-p", "test_examples", "0", "-p", "task_examples", "320"],
}
# One expression judges these, on few items. Some tie by chance, and the rest still show a swap.
IN_ONE_LOOP = {f"F{number}" for number in range(3, 10)}


def faults(result):
    """What is wrong with the effects in a run's record."""
    wanted = LESSONS[result["notebook"][:2]](result["metrics"], result["parameters"])
    expected = {(claim, name): x for claim, effects in wanted.items() for name, x in effects.items()}
    found = {(claim, name): x for claim, effects in result["effects"].items() for name, x in effects.items()}
    if unmatched := expected.keys() ^ found.keys():
        return [
            f"{claim}, {name}: only in the table, or only in the run" for claim, name in sorted(unmatched)
        ]
    wrong = [key for key, effect in expected.items() if not abs(found[key] - effect.value) <= effect.error]
    tied = [
        key
        for key, effect in expected.items()
        if not effect.timed and abs(effect.value - effect.swapped) <= 2 * effect.error
    ]
    if not {claim for claim, _ in tied} >= IN_ONE_LOOP:
        tied = [key for key in tied if key[0] not in IN_ONE_LOOP]
    return [
        *(f"{', '.join(key)}: {found[key]}, but the scores give {expected[key].value:.4f}" for key in wrong),
        *(f"{', '.join(key)}: the arms tie, so a swap would not show. Part them in FLAGS" for key in tied),
    ]
