"""Lesson 06's search and zero-shot transfer: what their trials record, their figures and their verdicts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentlab.cache.checksums import checksum
from sentlab.data.languages import TATOEBA, short_code
from sentlab.evaluation.intervals import Arm, Suite
from sentlab.evaluation.retrieval import retrieval_hits
from sentlab.evaluation.transfer import Documents, transfer_hits
from sentlab.lesson import show
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser import benchmarks, claims, plots, tables
from sentlab.studies.laser.designs import Designs
from sentlab.studies.laser.encoders import Source
from sentlab.studies.laser.lab import NGRAMS, PAPER_LOSS
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial
from sentlab.trials.verdicts import Condition

MAJORITY = "majority class: "
MIXED = 5  # languages whose premises meet each other's hypotheses


def leave_out_what_is_missing(run: LessonRun) -> None:
    configs = [f"{code}-eng" for code in TATOEBA if short_code(code) in Designs(run).main.languages]
    if "tatoeba" in run.sections and not any(run.has("tatoeba", "test", config) for config in configs):
        run.note("There is no Tatoeba test set for these languages, so that section is left out.")
        run.leave_out("tatoeba")


def search_everywhere(trial: Trial, source: Source) -> None:
    translator, encoder = source.load(trial)
    for language in trial.size(list(translator.sets.tatoeba), translator.design.languages):
        hits = retrieval_hits(encoder, translator.sets.tatoeba[language])
        pairs = len(translator.pairs.get(language, ()))
        trial.log(language, [*(100 - 100 * hits.mean(axis=1)), hits.shape[1], pairs])


def mixed_pairs(tests: Mapping[str, pd.DataFrame]) -> list[pd.DataFrame]:
    """Every language's premises with every language's hypotheses."""
    some = list(tests.values())[:MIXED]
    return [premises.assign(hypothesis=other.hypothesis) for premises in some for other in some]


def score_classes(
    trial: Trial,
    hits: Sequence[np.ndarray],
    tests: Mapping[str, pd.DataFrame],
    english: pd.DataFrame,
    groups: Any = None,
) -> None:
    """`hits` has an array (classifier seeds, items) for each language of `tests`."""
    majority = english.iloc[:, -1].mode()[0]
    for (language, test), runs in zip(tests.items(), hits, strict=True):
        trial.score(language, runs.mean(axis=0), groups=groups)
        trial.score(MAJORITY + language, test.iloc[:, -1] == majority, groups=groups)


def documents(run: LessonRun) -> tuple[str, str] | None:
    """MLDoc's folder with its checksum, if the reader has it. A faulty file stops us at once."""
    if not run.size.mldoc or "topics" not in run.sections:
        return None
    benchmarks.mldoc(folder := Path(run.size.mldoc).expanduser())
    return str(folder), checksum(folder).decode()


def score_documents(
    trial: Trial, encoder: Any, folder: Path, languages: Sequence[str], *classifier: Any
) -> None:
    """MLDoc has splits of its own. A document's vector is the mean of its sentences'."""
    task = benchmarks.mldoc(folder)
    tests = {x: task.test[x] for x in languages if x in task.test}
    hits = transfer_hits(encoder and Documents(encoder), task.train, task.dev, [*tests.values()], *classifier)
    ends = np.cumsum([len(test) for test in tests.values()])[:-1]
    score_classes(trial, np.split(hits, ends, axis=1), tests, task.train)


def _languages(found: Results) -> list[str]:
    return [name for name in found.sets(PAPER_LOSS) if not name.startswith(MAJORITY)]


def _by_language(run: LessonRun, found: Results, title: str, unit: str, *paper: Any, **options: Any) -> Any:
    """Logs each encoder's score in each language, and draws them."""
    arms = {name: {x: found[name, x] for x in _languages(found)} for name in found}
    for name, some in arms.items():
        run.log(f"{title}/{name}", {x: arm.score for x, arm in some.items()})
    estimates = {name: {x: arm.estimate() for x, arm in some.items()} for name, some in arms.items()}
    return plots.by_language(estimates, title, unit, *paper, **options)


def beside_the_paper(run: LessonRun, found: Results) -> None:
    tables.tables_1_and_9(run, found)
    run.discuss("what came next")


def every_encoder(run: LessonRun, found: Results) -> None:
    published = {language: both[0] for language, both in claims.LASER_TATOEBA.items()}
    figure = _by_language(run, found, "Tatoeba error", "error into English (%)", published)
    run.figure("tatoeba", figure, "Lower is better. These are the languages that the main model has read.")
    run.discuss("Tatoeba")


def against_training_text(run: LessonRun, found: Results) -> None:
    logged = {x: found.logged(PAPER_LOSS, x)[0] for x in found.logs(PAPER_LOSS)}
    each = pd.DataFrame(logged, ["into English", "out of English", "sentences", "training pairs"]).T
    for way in ("into English", "out of English"):
        run.log(f"tatoeba error/{way}/{PAPER_LOSS}", each[way].to_dict())
    trained_on = {PAPER_LOSS: each["training pairs"][each["training pairs"] > 0].to_dict()}
    figure = plots.error_against_size(each["into English"].to_frame(PAPER_LOSS), trained_on)
    run.figure(
        "size", figure, "The first seed. A dot is a language, and the four best unseen ones are named."
    )
    show.folded(each, f"Error (%) in all {len(each)} languages, in both directions")


def _abroad(found: Results, arm: str, prefix: str = "", translated: bool = True) -> Arm:
    """The mean over the other languages. Translations of one item are resampled together."""
    arms = [found[arm, prefix + x] for x in _languages(found) if x != "en"]
    if not translated:
        return Suite(arms)
    return Arm(np.mean([one.runs for one in arms], axis=0), trained=arms[0].trained, groups=arms[0].groups)


def _transfers(run: LessonRun, claim: str, title: str, found: Results, *paper: Any) -> None:
    tested, translated = _languages(found), title != "MLDoc"
    guesses = {x: found[NGRAMS, MAJORITY + x] for x in tested}
    run.log(f"{title}/majority class", {x: arm.score for x, arm in guesses.items()})
    figure = _by_language(run, found, title, "accuracy (%)", *paper, chance=guesses[tested[0]].score)
    items = f"{len(guesses[tested[0]].groups):,} items in each"
    run.figure(title.lower(), figure, f"The classifiers were trained on English. Languages have {items}.")
    if tested == ["en"]:
        run.note(f"{title} has none of the encoder's other languages, so {claim} is not judged.")
        return
    ours = _abroad(found, PAPER_LOSS, translated=translated)
    run.log(f"{title}, abroad", {PAPER_LOSS: ours.score})
    run.judge(
        claim,
        f"{title} in {', '.join(x for x in tested if x != 'en')}; {items}",
        Condition("trained − majority class", ours - _abroad(found, NGRAMS, MAJORITY, translated)),
        Condition("trained − untrained", ours - _abroad(found, "untrained", translated=translated)),
    )


def _inference(run: LessonRun, found: Results) -> None:
    if found.used("all_nli"):
        run.note("XNLI's English training set is not here, so all_nli stands in for it.")
    taught = f"{run.size.nli_pairs:,}" if run.size.nli_pairs else "all the"
    tables.transfer(run, "2", found, f"The classifier trained on {taught} NLI pairs.")
    _transfers(run, "L7", "XNLI", found, claims.LASER_XNLI, "the paper")


def _topics(run: LessonRun, found: Results) -> None:
    title = "MLDoc" if run.size.mldoc else "SIB-200"
    tables.transfer(
        run, "3", found, "" if run.size.mldoc else "A stand-in for MLDoc: SIB-200, with seven topics."
    )
    _transfers(run, "L8", title, found, claims.LASER_MLDOC, "the paper, on MLDoc")


def across_languages(run: LessonRun, found: Results) -> None:
    some, matrices = _languages(found)[:MIXED], {}
    for name in (PAPER_LOSS, "untrained"):
        matrices[name] = pd.DataFrame(
            found.logged(name, "mixed").mean(axis=0).reshape(len(some), -1), some, some
        )
        run.log(f"XNLI, mixed/{name}", {f"{a}-{b}": matrices[name][b][a] for a in some for b in some})
    run.figure("mixed", plots.mixed_pairs(matrices), "The same classifiers, as a mean over the seeds.")
    tables.table_8(run, found, some)
    run.discuss("mixed pairs")


def beside_published_encoders(run: LessonRun, ours: Results, rivals: Results) -> None:
    found = ours | rivals
    figure = _by_language(run, found, "XNLI, few pairs", "accuracy (%)", {}, chance=100 / 3)
    run.figure("published", figure, f"{len(found[PAPER_LOSS, 'en'].groups):,} test items in each language.")
    if len(_languages(found)) > 1:
        gaps = {name: _abroad(found, PAPER_LOSS) - _abroad(found, name) for name in rivals}
        run.log("XNLI, few pairs, our lead abroad", {name: gap.value for name, gap in gaps.items()})
        show.bullets([f"Outside English, ours minus {name} is {gap} points." for name, gap in gaps.items()])
    run.discuss("multilingual BERT")


JUDGES = {"L7": _inference, "L8": _topics}
