"""The figures and verdicts of lesson 02's claims."""

import math

import numpy as np
import pandas as pd

from sentlab.lesson import plots, show
from sentlab.lesson.curves import training_curves
from sentlab.lesson.form import LessonRun
from sentlab.studies.sbert import claims
from sentlab.studies.sbert.embeddings import table_1
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

ON_TEST, ON_DEV = f"STSb test, {plots.SPEARMAN}", f"STSb dev, {plots.SPEARMAN}"
PAPERS_FEATURES = "u, v, |u-v|"
WATCHED = (  # our own pairs, which no model trains on
    ("My laptop will not start.", "I cannot get the computer to turn on."),
    ("The rent goes up in March.", "From March we pay more for the flat."),
    ("The ferry is running today.", "The ferry is not running today."),
    ("The dog chased the cat.", "The cat chased the dog."),
    ("The soup needs more salt.", "Shares fell sharply on Monday."),
    ("Snow has closed the pass.", "The server ran out of memory."),
)


def depth(run: LessonRun) -> str:
    return f"{run.size.layers} layers, the top {min(run.size.layers, run.size.trained_layers)} trained"


def nli_scale(run: LessonRun, found: Results, arm: str) -> str:
    return f"{found.logged(arm, 'NLI pairs')[0]:,.0f} NLI pairs, {depth(run)}"


def _stsb_scale(run: LessonRun, found: Results) -> str:
    return f"STSb test, {found.logged('bi-encoder', 'pairs')[0]:,.0f} training pairs, {depth(run)}"


def _scores(found: Results) -> dict[str, float]:
    return {arm: found[arm].score for arm in found}


def nli_alone(run: LessonRun, found: Results) -> None:
    scale = nli_scale(run, found, "NLI")
    table_1(found, {"GloVe": "GloVe", "untuned": "mean", "NLI": "NLI"})
    by_set = {arm: {name: found[arm, name] for name in claims.STS_SETS} for arm in found}
    paper = {"untuned": claims.SBERT_TABLE_1["mean"], "NLI": claims.SBERT_TABLE_1["NLI"]}
    figure = plots.suite(by_set, "Similarity, with no similarity label in training", plots.SPEARMAN, paper)
    run.figure("nli", figure, f"{scale}; the paper has a million pairs. Whiskers are 95% intervals.")
    for label, name in claims.STS_SETS.items():
        run.log(f"nli/{name}", {arm: found[arm, label].score for arm in found})
    run.log("nli/mean", _scores(found))
    run.judge(
        "S4", f"seven STS test sets, {scale}", Condition("NLI − untuned", found["NLI"] - found["untuned"])
    )
    show.say(f"Against the cheap baseline, NLI − TF-IDF is {found['NLI'] - found['TF-IDF']}.")


def what_nli_teaches(run: LessonRun, baselines: Results, nli: Results) -> None:
    rivals = {"TF-IDF": baselines["TF-IDF", "STSb dev"].score}
    figure = training_curves(nli.curves, "NLI", "cross-entropy", ON_DEV, rivals, guessing=math.log(3))
    run.figure("nli-curves", figure, "A line is a seed, and update 0 is untuned BERT.")
    cosines = {arm: (baselines | nli).logged(arm, "watched").mean(axis=0) for arm in ("untuned", "NLI")}
    show.table(pd.DataFrame(WATCHED, columns=["first", "second"]).assign(**cosines))
    run.discuss("six pairs")


def table_2(run: LessonRun, found: Results, name: str) -> None:
    paper = claims.SBERT_TABLE_2 | {"untuned": claims.SBERT_TABLE_1["mean"]["STSb"]}
    estimates = {arm: found[arm].estimate() for arm in found}
    figure = plots.scores(estimates, "Training on scores", ON_TEST, paper)
    run.figure(name, figure, f"The paper's Table 2. {_stsb_scale(run, found)}.")
    run.log("regression", _scores(found))


def near_cross_encoder(run: LessonRun, found: Results) -> None:
    table_2(run, found, "regression")
    run.judge(
        "S5",
        _stsb_scale(run, found),
        Condition("bi-encoder − cross-encoder", found["bi-encoder"] - found["cross-encoder"], above=-3),
        provided=Condition("cross-encoder − TF-IDF", found["cross-encoder"] - found["TF-IDF"]),
    )


def what_scores_teach(run: LessonRun, baselines: Results, regression: Results) -> None:
    untuned, tuned = baselines["untuned"], regression["bi-encoder"]
    panels = {"untuned": untuned.runs[0], "bi-encoder": tuned.runs[0]}
    figure = plots.against_gold(panels, np.asarray(tuned.gold), "Before and after training, STSb test")
    caption = "A dot is a pair, and the line joins the medians. This is the first seed."
    run.figure("regression-cosines", figure, caption)
    run.log("regression", _scores(baselines | regression))
    show.say(f"Training takes the score from {untuned.score:.1f} to {tuned.score:.1f}.")


def poolings(run: LessonRun, found: Results) -> None:
    scale = _stsb_scale(run, found)
    arms = {"mean" if arm == "bi-encoder" else arm: found[arm] for arm in found}
    title, label = "Pooling, under the regression objective", "the paper (on dev)"
    figure = plots.ablation(arms, "mean", title, ON_TEST, claims.SBERT_TABLE_6, label)
    run.figure("pooling", figure, f"{scale}. The untuned model has mean pooling.")
    run.log("pooling", {name: arm.score for name, arm in arms.items()})
    run.judge(
        "S6",
        scale,
        Condition("mean − CLS", arms["mean"] - arms["cls"], above=-1),
        Condition("mean − max", arms["mean"] - arms["max"]),
        provided=Condition("mean − TF-IDF", arms["mean"] - arms["TF-IDF"]),
    )


def features(run: LessonRun, found: Results) -> None:
    scale, full = nli_scale(run, found, "u, v"), found[PAPERS_FEATURES]
    title, label = "What the classifier is given", "the paper (on dev)"
    figure = plots.ablation(found, PAPERS_FEATURES, title, ON_TEST, claims.SBERT_TABLE_6, label)
    run.figure("features", figure, f"{scale}. All are scored by cosine; the classifier only trains them.")
    run.log("features", _scores(found))
    run.judge(
        "S7",
        f"STSb test, {scale}",
        Condition("(u, v, |u-v|) − (u, v)", full - found["u, v"]),
        provided=Condition("(u, v, |u-v|) − untuned", full - found["untuned"]),
    )


def nli_poolings(run: LessonRun, baselines: Results, by_features: Results, pooled: Results) -> None:
    arms = {**baselines, "mean": by_features[PAPERS_FEATURES], **pooled}
    title, label = "Pooling, under the classification objective", "the paper (on dev)"
    figure = plots.ablation(arms, "mean", title, ON_TEST, claims.SBERT_TABLE_6_NLI, label)
    scale = nli_scale(run, by_features, PAPERS_FEATURES)
    run.figure("nli-pooling", figure, f"{scale}. The untuned model has mean pooling.")
    run.log("nli pooling", {name: arm.score for name, arm in arms.items()})
    run.discuss("NLI pooling")


def _cells(found: Results, arm: str, published: float | None) -> list[str]:
    """On test, on dev, and in the paper."""
    if arm not in found:
        return [""] * 3
    ours = [found[arm, name] for name in ("STSb", "STSb dev")]
    texts = [f"{x.score:.1f}" if x.spread is None else f"{x.score:.1f} ± {x.spread:.1f}" for x in ours]
    return [*texts, "" if published is None else f"{published:.1f}"]


def table_6(run: LessonRun, by_features: Results, on_nli: Results, mean: Results, on_stsb: Results) -> None:
    paper, paper_on_nli = claims.SBERT_TABLE_6, claims.SBERT_TABLE_6_NLI
    first = _cells(by_features, PAPERS_FEATURES, paper_on_nli["mean"])
    rows = {"mean pooling": first + _cells(mean, "bi-encoder", paper["mean"])}
    for arm in on_nli | on_stsb:
        left = _cells(on_nli, arm, paper_on_nli.get(arm))
        rows[f"{arm} pooling"] = left + _cells(on_stsb, arm, paper.get(arm))
    rows |= {f"({arm})": _cells(by_features, arm, paper.get(arm)) + [""] * 3 for arm in by_features}
    columns = [["trained on NLI", "trained on STSb"], ["ours, test", "ours, dev", "the paper's, dev"]]
    show.table(pd.DataFrame(rows, pd.MultiIndex.from_product(columns)).T)
    show.say(f"*The paper's Table 6: {plots.SPEARMAN} on STSb. After ± stands the spread between seeds.*")


def triplets(run: LessonRun, found: Results) -> None:
    if not found.used("wikipedia_sections"):
        run.note("Triplets built in the same way from WikiText stand in for the paper's.")
    seen, unseen = found.logged("triplet", "counts")[0]
    scale = f"{seen:,.0f} training and {unseen:,.0f} test triplets, {depth(run)}"
    estimates, unit = {arm: found[arm].estimate() for arm in found}, "accuracy (%); guessing scores 50"
    figure = plots.scores(estimates, "Is the positive the nearer one?", unit, claims.SBERT_TABLE_4)
    run.figure("triplet", figure, f"{scale}. The paper trains on 1.8 million, and tests on its own set.")
    run.log("triplet", _scores(found))
    run.judge(
        "S8",
        scale,
        Condition("triplet − untuned", found["triplet"] - found["untuned"]),
        provided=Condition("triplet − TF-IDF", found["triplet"] - found["TF-IDF"]),
    )


def transfer(run: LessonRun, found: Results) -> None:
    if not found.used("senteval"):
        run.note("This data source lacks MR, CR, SUBJ, MPQA and TREC, so only SST and MRPC are probed.")
    tasks, most = found.sets("NLI"), run.size.probe_texts
    cut = f" of at most {most:,} texts a split" if most else ""
    scale = f"{len(tasks)} tasks{cut}, {depth(run)}"
    by_task = {arm: {task: found[arm, task] for task in found.sets(arm)} for arm in found}
    paper = {"untuned": claims.SBERT_TABLE_5["untrained"], "NLI": claims.SBERT_TABLE_5["NLI"]}
    figure = plots.suite(by_task, "Logistic regression on fixed vectors", "accuracy (%)", paper)
    run.figure("transfer", figure, f"{scale}. Whiskers are 95% intervals.")
    for task in tasks:
        run.log(f"transfer/{task}", {arm: sets[task].score for arm, sets in by_task.items() if task in sets})
    ours = {task: found["NLI", task].score - found["untuned", task].score for task in tasks}
    theirs = {task: paper["NLI"][task] - paper["untuned"][task] for task in tasks}
    show.table(pd.DataFrame({"NLI − untuned, ours": ours, "the paper's": theirs}).T)
    run.judge(
        "S9",
        scale,
        Condition("NLI − untuned, mean accuracy", found["NLI"] - found["untuned"]),
        provided=Condition("NLI − majority class", found["NLI"] - found["majority class"]),
    )


JUDGES = {
    "S4": nli_alone,
    "S5": near_cross_encoder,
    "S6": poolings,
    "S7": features,
    "S8": triplets,
    "S9": transfer,
}
