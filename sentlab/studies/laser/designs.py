"""From a lesson's sizes to the models that it trains, and the text that they read."""

from dataclasses import asdict, replace

import pandas as pd

from lib.errors import InputError
from sentlab.data import parallel
from sentlab.lesson import show
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser.lab import CONTRASTIVE, LAPTOP, MAIN, PAPER_LOSS
from sentlab.studies.laser.outlines import EIGHTEEN, TWELVE
from sentlab.studies.laser.translator import text_for

MOST_MERGES = 50_000


def at_hand(run: LessonRun, languages: list[str]) -> list[str]:
    """Swahili is not on the Hub, so it joins only where the source has it."""
    name, config, split = parallel.split_for("sw")
    return [x for x in languages if x != "sw" or run.has(name, split, config)]


class Designs:
    """The `main` model has the paper's loss, and the `second` a contrastive term too. Both read `text`."""

    def __init__(self, run: LessonRun) -> None:
        self._run, size, base = run, run.size, MAIN.get(run.profile, LAPTOP)
        languages = [name for name in dict.fromkeys(size.languages) if name != "en"]
        if not languages:
            raise InputError("languages must name at least one language beside English.")
        wide = [name for name in dict.fromkeys([*languages, *size.more_languages]) if name != "en"]
        self.main = main = replace(
            base,
            merges=max(base.merges, min(MOST_MERGES, base.merges * len(languages) // 4)),
            languages=languages,
            targets=("en", "es" if "es" in languages else languages[0]),
            layers=size.layers,
            hidden=size.hidden,
            learning_rate=size.learning_rate,
            updates=size.updates,
        )
        self.second = replace(
            main,
            languages=wide,
            merges=max(main.merges, min(MOST_MERGES, main.merges * len(wide) // len(languages))),
            contrastive=1.0,
            updates=size.contrastive_updates,
        )
        self.text = text_for(run, wide, size.corpus)

    def show(self) -> None:
        settings = pd.DataFrame({PAPER_LOSS: asdict(self.main), CONTRASTIVE: asdict(self.second)})
        show.folded(settings.drop("seed").map(str), "Every setting of the two models")

    def watched(self) -> dict[str, object]:
        """The arm of a short run on three languages, with half the units."""
        languages = [x for x in ("es", "de", "ru") if x in self.text.languages] or self.main.languages[:3]
        design = replace(
            self.main,
            languages=list(dict.fromkeys([self.main.targets[1], *languages])),
            merges=min(self.main.merges, 2_000),
            layers=1,
            hidden=min(self.main.hidden, 128),
            decoder_hidden=min(self.main.decoder_hidden, 128),
            batches=1,
            updates=self._run.size.watched_updates,
        )
        return {"design": design, "text": self.text}

    def longer(self) -> dict[str, object]:
        """The arm of the longer run: every language that we have text for, and longer sentences.

        Its weight decay is lower, so that a rare piece is not forgotten between its readings in a long run.
        """
        run, size = self._run, self._run.size
        if not size.longer_updates:
            run.leave_out("longer")
        design, text = (
            replace(self.main, longest=60, weight_decay=0.03, updates=size.longer_updates),
            self.text,
        )
        is_usual = not size.corpus and size.languages in (TWELVE, TWELVE[:-1])
        if is_usual and "longer" in run.sections:
            design = replace(design, languages=at_hand(run, EIGHTEEN), merges=8_500)  # sentlab-laser's size
            text = text_for(run, design.languages)
        return {"design": design, "text": text}
