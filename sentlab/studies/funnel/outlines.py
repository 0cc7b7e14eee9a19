"""The sizes of lessons 07 and 08 under quick, laptop, paper and gpu, and their sections."""

from sentlab.core.outline import Outline, Size
from sentlab.data.models import MINILM

CHOICE = ["speed", "candidates"]
ARCHITECTURE = Outline(
    {
        "width": Size("of the models that are timed", 64, 768, 768),
        "tokens": Size("in a timed batch", 128, 1_024, 8_192),
        "rounds": Size("of timing", 2, 4, 20),
        "original": Size("the encoder to convert: a BERT of six layers or more", MINILM, MINILM, MINILM),
        "sentences": Size("to distil on", 600, 30_000, 500_000),
        "trial_updates": Size("for each candidate layout", 4, 150, 2_000),
        "updates": Size("for the chosen ones", 6, 240, 30_000),
        "seeds": Size("of each full distillation", 1, 3, 3),
        "save_to": Size("a folder for the converted encoder", "", "", ""),
    },
    main={"timing": ["timing"]},
    others={"layouts": CHOICE, "conversion": [*CHOICE, "original", "distilled", "lengths"]},
)

LONG_TEXTS = ["imdb", "dbpedia", "yelp_2", "yelp_5", "amazon_2"]
BASELINE = ["words", "scratch", "baseline"]
ABLATIONS = Outline(
    {
        "width": Size("of every model", 16, 32, 768, 128),
        "depth": Size("layers in each of the baseline's three blocks; an even number", 2, 2, 6, 2),
        "vocabulary": Size("words, or under paper BERT's pieces", 500, 4_000, 30_522, 8_000),
        "length": Size("of a pretraining row, and the most that fine-tuning reads", 17, 33, 512, 65),
        "texts": Size("to pretrain on, from the training split; 0 takes all", 400, 10_000, 0, 0),
        "batch_size": Size("rows in each update of pretraining", 16, 32, 256, 128),
        "learning_rate": Size("of pretraining", 3e-3, 2e-3, 1e-4, 1e-3),
        "updates": Size("of pretraining", 8, 800, 1_000_000, 2_000),
        "masked_share": Size("of a row's tokens", 0.3, 0.3, 0.15, 0.3),
        "rarity": Size("how strongly the masks prefer rare words; 0 hides all alike", 0.6, 0.6, 0.0, 0.6),
        "skip_dropout": Size("the share of rows that do without the skip connection", 0.4, 0.4, 0.0, 0.4),
        "task_examples": Size("labels to fine-tune on; 0 takes all", 48, 512, 0, 512),
        "test_examples": Size("0 takes all", 64, 0, 0, 0),
        "tuning_rate": Size("the learning rate of fine-tuning", 3e-3, 3e-3, 2e-5, 1e-3),
        "tuning_seeds": Size("fine-tunings of each pretrained model, on other labels", 1, 2, 5, 3),
        "seeds": Size("pretraining runs for each arm of the ablations", 1, 20, 5, 20),
        "baseline_seeds": Size("at least so many for the baseline", 1, 1, 1),
        "side_seeds": Size("at most so many for the other budgets, the skip and ELECTRA", 1, 3, 5, 20),
        "long_texts": Size(
            f"for the other heads: any of {', '.join(LONG_TEXTS)}", ["imdb"], ["imdb"], LONG_TEXTS
        ),
        "head_examples": Size("to train each of the other heads; 0 takes all", 24, 4_000, 0, 0),
        "head_tests": Size("to test it; 0 takes all", 16, 1_000, 0, 0),
        "head_length": Size("the most tokens that it reads", 48, 128, 512, 384),
    },
    main={"flat": [*BASELINE, "plain", "flat"]},
    others={
        "budgets": [*BASELINE, "plain", "flat", "budgets"],
        "ablations": [*BASELINE, "plain", "ablations", "skip"],
        "electra": [*BASELINE, "electra"],
        "heads": ["heads"],
    },
)
LESSONS = {"07_funnel_architecture": ARCHITECTURE, "08_funnel_ablations": ABLATIONS}
