"""The figures of lesson 02 that bear on no claim."""

from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.sbert import claims, tables
from sentlab.studies.sbert import plots as own_plots
from sentlab.studies.sbert.objectives import ON_TEST, on_scores
from sentlab.studies.sbert.scales import depth, nli_scale
from sentlab.trials.results import Results


def _pairs(found: Results, arm: str) -> int:
    return int(found.logged(arm, "NLI pairs")[0])


def nli_first(run: LessonRun, baselines: Results, regression: Results, two_stage: Results) -> None:
    found = baselines | regression | two_stage
    on_scores(run, found, "two-stage")
    gain = found["NLI, then STSb"] - found["bi-encoder"]
    show.say(f"Starting from the NLI model changes the bi-encoder's score by {gain}.")
    run.discuss("NLI first")


def growth(
    run: LessonRun, baselines: Results, before: Results, after: Results, fewer: Results, nli: Results
) -> None:
    """`before` and `after` have an arm for each depth, whose name begins with its number of layers."""
    deeper = {int(arm.split()[0]): (before[arm], after[arm]) for arm in after}
    longer = {_pairs(fewer, arm): (baselines["untuned"], fewer[arm]) for arm in fewer}
    longer[_pairs(nli, "NLI")] = baselines["untuned"], nli["NLI", "STSb"]
    run.figure(
        "growth",
        own_plots.growth(deeper, longer, baselines["TF-IDF"].score),
        f"A dot is a seed. Left: {_pairs(after, next(iter(after))):,} NLI pairs at each depth. "
        f"Right: {depth(run)}.",
    )
    run.log("depth", {str(layers): new.score - old.score for layers, (old, new) in deeper.items()})
    run.log("pairs", {str(count): new.score - old.score for count, (old, new) in longer.items()})
    for layers in sorted({min(deeper), max(deeper)}):
        old, new = deeper[layers]
        show.say(f"With {layers} layers, NLI takes the score from {old.score:.1f} to {new.score:.1f}.")
    run.discuss("growth")


def roberta(run: LessonRun, baselines: Results, nli: Results, untuned: Results, tuned: Results) -> None:
    arms = {
        "TF-IDF": baselines["TF-IDF"],
        "BERT, untuned": baselines["untuned"],
        "RoBERTa, untuned": untuned["untuned"],
        "BERT, NLI": nli["NLI", "STSb"],
        "RoBERTa, NLI": tuned["NLI"],
    }
    published = {"BERT, untuned": "mean", "BERT, NLI": "NLI", "RoBERTa, NLI": "RoBERTa, NLI"}
    paper = {name: claims.SBERT_TABLE_1[row]["STSb"] for name, row in published.items()}
    estimates = {name: arm.estimate() for name, arm in arms.items()}
    figure = plots.scores(estimates, "Two backbones, one recipe", ON_TEST, paper, "the paper")
    run.figure("roberta", figure, f"{nli_scale(run, tuned, 'NLI')}. The recipe was chosen for BERT.")
    run.log("roberta", {name: arm.score for name, arm in arms.items()})
    tables.roberta_in_table_1(run, tuned)
    run.discuss("RoBERTa")


def arguments(run: LessonRun, on_seen: Results, seen: Results, on_new: Results, new: Results) -> None:
    """Each kind of split, with its baselines and its trained arms."""
    splits = {
        "in-topic": ("on topics that training saw", on_seen | seen, claims.SBERT_TABLE_3["in-topic"]),
        "arguments": ("on a new topic", on_new | new, claims.SBERT_TABLE_3["cross-topic"]),
    }
    unit, label = f"{plots.SPEARMAN}, mean over the folds", "the paper (on its own corpus)"
    for name, (where, found, paper) in splits.items():
        figure = plots.scores(found.estimates(), f"Arguments {where}", unit, paper, label)
        run.figure(name, figure, f"{len(found.sets('TF-IDF'))} topics of BWS, {depth(run)}.")
        run.log(name, found.means())
        ours = found["cross-encoder"] - found["bi-encoder"]
        theirs = paper["cross-encoder"] - paper["bi-encoder"]
        show.say(f"The cross-encoder's lead {where} is **{ours}**, and the paper's is {theirs:.1f}.")
    tables.table_3(run, on_seen, seen, on_new, new)
    run.discuss("arguments")
