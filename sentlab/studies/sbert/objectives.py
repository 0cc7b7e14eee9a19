"""The figures and verdicts of lesson 02's claims."""

import math

import numpy as np
import pandas as pd

from sentlab.lesson import plots, show
from sentlab.lesson.curves import training_curves
from sentlab.lesson.form import LessonRun
from sentlab.studies.sbert import claims
from sentlab.studies.sbert.scales import depth, nli_scale, stsb_scale
from sentlab.studies.sbert.tables import PAPERS_FEATURES
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

ON_TEST, ON_DEV = f"STSb test, {plots.SPEARMAN}", f"STSb dev, {plots.SPEARMAN}"
WATCHED = (  # our own pairs, which no model trains on
    ("My laptop will not start.", "I cannot get the computer to turn on."),
    ("The rent goes up in March.", "From March we pay more for the flat."),
    ("The ferry is running today.", "The ferry is not running today."),
    ("The dog chased the cat.", "The cat chased the dog."),
    ("The soup needs more salt.", "Shares fell sharply on Monday."),
    ("Snow has closed the pass.", "The server ran out of memory."),
)


def nli_alone(run: LessonRun, found: Results) -> None:
    scale = nli_scale(run, found, "NLI")
    by_set = {arm: {name: found[arm, name] for name in claims.STS_SETS} for arm in found}
    paper = {"untuned": claims.SBERT_TABLE_1["mean"], "NLI": claims.SBERT_TABLE_1["NLI"]}
    figure = plots.suite(by_set, "Similarity, with no similarity label in training", plots.SPEARMAN, paper)
    run.figure("nli", figure, f"{scale}; the paper has a million pairs. Whiskers are 95% intervals.")
    for label, name in claims.STS_SETS.items():
        run.log(f"nli/{name}", {arm: found[arm, label].score for arm in found})
    run.log("nli/mean", found.means())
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


def on_scores(run: LessonRun, found: Results, name: str) -> None:
    figure = plots.scores(found.estimates(), "Training on scores", ON_TEST, claims.SBERT_TABLE_2)
    run.figure(name, figure, f"{stsb_scale(run, found)}. The diamonds are from the paper's Table 2.")
    run.log("regression", found.means())


def near_cross_encoder(run: LessonRun, found: Results) -> None:
    on_scores(run, found, "regression")
    run.judge(
        "S5",
        stsb_scale(run, found),
        Condition("bi-encoder − cross-encoder", found["bi-encoder"] - found["cross-encoder"], above=-3),
        provided=Condition("cross-encoder − TF-IDF", found["cross-encoder"] - found["TF-IDF"]),
    )


def what_scores_teach(run: LessonRun, baselines: Results, regression: Results) -> None:
    untuned, tuned = baselines["untuned"], regression["bi-encoder"]
    panels = {"untuned": untuned.runs[0], "bi-encoder": tuned.runs[0]}
    figure = plots.against_gold(panels, np.asarray(tuned.gold), "Before and after training, STSb test")
    caption = "A dot is a pair, and the line joins the medians. This is the first seed."
    run.figure("regression-cosines", figure, caption)
    run.log("regression", (baselines | regression).means())
    show.say(
        f"As a mean over the seeds, training takes the score from {untuned.score:.1f} to {tuned.score:.1f}."
    )


def poolings(run: LessonRun, found: Results) -> None:
    scale = stsb_scale(run, found)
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
    run.log("features", found.means())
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


def triplets(run: LessonRun, found: Results) -> None:
    if not found.used("wikipedia_sections"):
        run.note("Triplets built in the same way from WikiText stand in for the paper's.")
    seen, unseen = found.logged("triplet", "counts")[0]
    scale = f"{seen:,.0f} training and {unseen:,.0f} test triplets, {depth(run)}"
    unit = "accuracy (%); guessing scores 50"
    figure = plots.scores(found.estimates(), "Is the positive the nearer one?", unit, claims.SBERT_TABLE_4)
    run.figure("triplet", figure, f"{scale}. The paper trains on 1.8 million, and tests on its own set.")
    run.log("triplet", found.means())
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
