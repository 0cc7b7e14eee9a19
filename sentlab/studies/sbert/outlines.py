"""The sizes of lessons 01 and 02 under quick, laptop, paper and gpu, and their sections."""

from sentlab.core.outline import Outline, Size
from sentlab.data.models import BERT, ROBERTA, SBERT, TINY

MODEL = {
    "backbone": Size("a BERT-like model that is not yet a sentence encoder", TINY, BERT, BERT),
    "layers": Size("how many of its layers to keep", 2, 12, 12),
}
EMBEDDINGS = Outline(
    MODEL
    | {
        "test_pairs": Size("pairs from each STS set other than STSb's test; 0 takes all", 160, 0, 0),
        "timed_sentences": Size("sentences in each timing", 160, 96, 2048, 2048),
        "rounds": Size("how often each timing is repeated", 3, 5, 10, 10),
    },
    main={"cost": ["cost"], "raw": ["raw baselines", "raw"]},
    others={"batching": ["batching"], "search": ["search"]},
)

REGRESSION = ["stsb baselines", "regression"]
OBJECTIVES = Outline(
    MODEL
    | {
        "other_backbone": Size("the model that the section roberta sets beside it", TINY, ROBERTA, ROBERTA),
        "checkpoint": Size("the published encoder that stands beside ours", TINY, SBERT, SBERT),
        "trained_layers": Size("how many layers train, from the top", 1, 2, 12, 12),
        "learning_rate": Size("at the end of the warm-up", 1e-3, 3e-4, 2e-5, 4e-5),
        "head_factor": Size("how many times faster a new classifier learns", 10.0, 10.0, 1.0, 1.0),
        "batch_size": Size("examples in each update", 32, 32, 16, 64),
        "dropout": Size("whether it is on in training", False, False, True, True),
        "epochs": Size("of the regression objective", 1.0, 1.0, 4.0, 4.0),
        "seeds": Size("training runs for each arm; with laptop's three, S4 has six", 1, 3, 10, 5),
        "baseline_seeds": Size("at least so many for the arms NLI, bi-encoder and triplet", 1, 1, 1),
        "nli_pairs": Size("NLI pairs to train on; here and below, 0 takes all", 640, 12_000, 0, 300_000),
        "nli_words": Size("the most words that an NLI pair may have", 0, 20, 0, 0),
        "ablation_pairs": Size("NLI pairs for each row of Table 6, and each depth", 192, 6_000, 0, 80_000),
        "stsb_pairs": Size("STSb pairs to train on", 320, 0, 0),
        "dev_pairs": Size("pairs of STSb's dev set", 80, 500, 0, 0),
        "test_pairs": Size("pairs from each STS test set other than STSb", 80, 0, 0),
        "triplets": Size("triplets to train on", 160, 2_400, 0, 50_000),
        "probe_texts": Size("texts from each split of a transfer task", 60, 11_000, 0, 0),
        "topics": Size("topics of the argument pairs", 2, 3, 8, 8),
    },
    main={"nli": ["nli baselines", "nli"], "regression": REGRESSION},
    others={
        "checkpoint": ["checkpoint", "checkpoint transfer"],
        "growth": ["stsb baselines", "nli", "depth baselines", "depth", "pairs"],
        "roberta": ["stsb baselines", "nli", "roberta baseline", "roberta"],
        "features": ["stsb baselines", "features"],
        "cross": [*REGRESSION, "cross"],
        "two_stage": [*REGRESSION, "two stage"],
        "pooling": [*REGRESSION, "pooling"],
        "nli_pooling": ["stsb baselines", "features", "nli pooling"],
        "triplet": ["triplet baselines", "triplet"],
        "transfer": ["transfer baselines", "transfer"],
        "arguments": ["argument baselines", "arguments", "in-topic baselines", "in-topic"],
    },
)
LESSONS = {"01_sbert_embeddings": EMBEDDINGS, "02_sbert_objectives": OBJECTIVES}
