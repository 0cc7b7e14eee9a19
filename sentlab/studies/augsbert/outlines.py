"""The sizes of lessons 03 and 04 under quick, laptop, paper and gpu, and their sections."""

from sentlab.core.outline import Outline, Size
from sentlab.data.models import BERT, DISTILBERT, MS_MARCO, TINY

MODELS = {
    "backbone": Size("the students start from it; if you set it, so do the others", TINY, BERT, BERT),
    "teacher_model": Size("the teacher starts from it", TINY, MS_MARCO, BERT, BERT),
    "teacher_layers": Size("cuts the teacher, which is then BERT unless named; 0 keeps all", 0, 0, 0),
    "student_layers": Size("how many of the backbone's layers to keep", 2, 12, 12),
    "teacher_rate": Size("the teacher's learning rate", 5e-4, 1e-4, 2e-5, 3e-5),
    "student_rate": Size("the students' learning rate", 1e-3, 5e-4, 2e-5, 3e-5),
    "batch_size": Size("pairs in each update", 32, 32, 16, 32),
    "dropout": Size("whether it is on in training", False, False, True, True),
    "baseline_seeds": Size("at least so many seeds for the students that learn from gold", 1, 1, 1),
}
SAMPLERS = {  # by their sections
    "random": "random",
    "kde": "KDE",
    "bm25": "BM25",
    "semantic": "semantic",
    "union": "BM25 + semantic",
}
MAIN = ["baselines", "teachers", "samplers"]
SAMPLING = Outline(
    MODELS
    | {
        "task": Size(
            "main, all, or one task by its name, such as captions or mrpc", "captions", "main", "all"
        ),
        "trained_layers": Size("how many of a student's layers train, from the top", 1, 1, 12, 12),
        "teacher_epochs": Size("over gold, in both orders", 1.0, 3.0, 2.0),
        "student_epochs": Size("over the copies of gold, and silver", 1.0, 1.5, 4.0),
        "gold_copies": Size("how often each gold pair is among a student's pairs", 1, 3, 1),
        "gold_pairs": Size("drawn afresh for each seed", 48, 250, 1_400, 400),
        "dev_pairs": Size("here and below, 0 takes all", 40, 400, 0),
        "test_pairs": Size("of each task", 80, 3_000, 0, 0),
        "k": Size("partners for each sentence", 2, 8, 3),
        "pool_pairs": Size("random pairs that the teacher scores for KDE", 300, 12_000, 200_000, 100_000),
        "kde_pairs": Size("at most about so many of them are kept", 60, 300, 4_000, 2_500),
        "seeds": Size("training runs for each arm", 1, 4, 10, 5),
        "whole_backbone": Size("A1 trains all of it, as both kinds", TINY, DISTILBERT, BERT, BERT),
        "whole_rate": Size("A1's learning rate", 5e-4, 1e-4, 2e-5, 3e-5),
        "whole_pairs": Size("A1's gold pairs", 48, 800, 1_400),
        "cross_rate": Size("for the cross-encoder of A8 and A9", 3e-4, 3e-4, 2e-5, 3e-5),
        "head_factor": Size("how many times faster its new head learns", 3.0, 3.0, 1.0, 1.0),
        "seed_pairs": Size("gold pairs for A8 and A9", 64, 400, 1_400, 1_000),
        "study_pairs": Size("their test pairs", 80, 1_500, 0, 0),
        "study_seeds": Size("their training runs of each kind", 2, 12, 20, 20),
    },
    main={"bm25": MAIN},
    others={
        **{section: MAIN for section in SAMPLERS if section != "bm25"},
        "growth": [*MAIN, "dose", "amount", "amount teachers"],
        "kinds": ["kinds baselines", "kinds"],
        "seeds": ["seeds"],
        "earlier": ["earlier baselines", "earlier teachers", "earlier attempt"],
    },
)

ROUTES = ["words", "teachers", "gold", "adapted", "distilled"]
DOMAINS = Outline(
    MODELS
    | {
        "student_rate": Size("the students' learning rate", 5e-4, 3e-4, 2e-5, 3e-5),
        "trained_layers": Size("how many of a student's layers train, from the top", 2, 2, 12, 12),
        "epochs": Size("for every model", 2.0, 2.0, 3.0),
        "train_pairs": Size("from each domain", 320, 2_000, 100_000, 12_000),
        "dev_pairs": Size("here and below, 0 takes all", 80, 400, 0, 0),
        "test_pairs": Size("of each domain", 160, 2_000, 0, 0),
        "all_routes": Size("also between two domains of which neither is Quora", False, False, True, True),
        "seeds": Size("training runs for each arm", 1, 3, 10, 5),
    },
    main={"from_quora": ROUTES},
    others={"from_others": ROUTES},
)
LESSONS = {"03_augsbert_sampling": SAMPLING, "04_augsbert_domains": DOMAINS}
