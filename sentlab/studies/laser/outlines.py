"""The sizes of lessons 05 and 06 under quick, laptop, paper and gpu, and their sections."""

from sentlab.core.outline import Outline, Size
from sentlab.data.models import LABSE, MULTILINGUAL_MINILM, TINY

TWELVE = ["es", "de", "fr", "it", "ru", "tr", "ar", "zh", "ja", "pt", "ko", "sw"]
EIGHTEEN = [*TWELVE, "el", "bg", "vi", "hi", "th", "ur"]
MODELS = {
    "languages": Size(
        "beside English; the second target is es, or else the first", TWELVE[:3], TWELVE, EIGHTEEN, TWELVE[:9]
    ),
    "more_languages": Size("for the second model", ["it", "ru", "zh"], [], [], []),
    "corpus": Size("a folder of your own aligned files, NAME.de and NAME.en and so on", "", "", "", ""),
    "layers": Size("of the encoder", 1, 1, 5, 1),
    "hidden": Size("its units in each direction", 32, 256, 512, 512),
    "learning_rate": Size("Adam's", 1e-2, 3e-3, 1e-3, 2e-3),
    "updates": Size("of the main model; 0 means 17 epochs", 300, 10_000, 0, 10_000),
    "contrastive_updates": Size("of the second model", 200, 2_000, 0, 6_000),
    "seeds": Size("training runs of the main model, and of each ablation", 1, 3, 3),
}
SMALL_WORLD = ["baseline", "floor"]
TRAINING = Outline(
    MODELS
    | {
        "watched_updates": Size("of the short run whose space is drawn", 100, 2_000, 2_000, 2_000),
        "ablation_updates": Size("of each ablation; 0 means 17 epochs", 80, 3_000, 0, 8_000),
        "longer_updates": Size("of the longer run; 0 leaves it out", 40, 38_000, 0, 0),
        "baseline_seeds": Size("at least so many for the arm that ablations are compared with", 1, 1, 1),
        "target_seeds": Size("fresh ones for L3, unless you set seeds", 1, 4, 3, 15),
        "nli_pairs": Size("to train L5's classifier", 600, 10_000, 400_000, 100_000),
        "test_pairs": Size("of XNLI, in each language; 0 takes all", 0, 2_400, 0, 0),
        "save_to": Size("a folder for the trained encoders", "", "", ""),
    },
    main={"models": ["space", "models", "contrastive", "n-grams"]},
    others={
        "targets": ["floor", "targets"],
        "depth": [*SMALL_WORLD, "depth"],
        "nli": [*SMALL_WORLD, "nli"],
        "languages": ["languages", "small floor"],
        "longer": ["longer"],
    },
)


def _on_every_encoder(name: str) -> list[str]:
    return [name, *(f"{name}, {kind}" for kind in ("longer", "contrastive", "rivals"))]


EVALUATION = Outline(
    MODELS
    | {
        "longer_updates": Size("for one more run of the main model; 0 leaves it out", 0, 0, 0, 0),
        "reference": Size(
            "a published encoder to compare with; empty leaves out multilingual BERT too",
            TINY,
            MULTILINGUAL_MINILM,
            MULTILINGUAL_MINILM,
        ),
        "successor": Size("a later encoder, which is scored on all of Tatoeba", TINY, LABSE, LABSE, ""),
        "nli_pairs": Size("to train the classifier; 0 takes all", 600, 12_000, 0, 0),
        "nli_epochs": Size("over them", 4, 4, 200, 10),
        "test_pairs": Size("of XNLI, in each language; 0 takes all", 0, 1_500, 0, 0),
        "reference_items": Size("of XNLI, for the slow published encoders; 0 takes all", 0, 300, 0, 0),
        "classifier_seeds": Size("on each encoder", 1, 1, 1),
        "mldoc": Size("a folder of MLDoc's files, to use instead of SIB-200", "", "", ""),
    },
    main={"tatoeba": [*_on_every_encoder("tatoeba"), "all languages"], "mining": _on_every_encoder("mining")},
    others={
        "published": ["published"],
        "xnli": [*_on_every_encoder("xnli"), "few pairs", "few pairs, rivals"],
        "topics": _on_every_encoder("topics"),
    },
)
LESSONS = {"05_laser_training": TRAINING, "06_laser_evaluation": EVALUATION}
