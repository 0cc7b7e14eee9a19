"""The papers' claims, and the papers' own figures that the notebooks show beside ours."""

CLAIMS = {
    "S1": "Raw BERT's cosines are poor: CLS trails mean pooling, and both trail a word-level baseline",
    "S2": "A bi-encoder finds the closest pair of 10,000 sentences over 1,000× sooner than a cross-encoder",
    "S3": "Grouping sentences by length makes encoding faster",
    "S4": "Training on NLI alone raises STS scores",
    "S5": "Trained on STSb, a bi-encoder falls less than 3 points short of a cross-encoder",
    "S6": "With the regression objective, mean pooling is no worse than CLS, and better than max",
    "S7": "The features (u, v, |u-v|) train a better encoder than (u, v)",
    "S8": "The triplet objective raises triplet accuracy",
    "S9": "Vectors trained on NLI transfer to classification better than raw BERT's",
    "A1": "Given little gold data, a cross-encoder scores above a bi-encoder",
    "A2": "The scores of random pairs are further from gold's distribution than KDE's and BM25's are",
    "A3": "Adding BM25 silver pairs improves on gold alone",
    "A4": "Adding KDE silver pairs improves on gold alone",
    "A5": "Adding semantic-search silver pairs improves on gold alone",
    "A6": "Random silver pairs help less than BM25's",
    "A7": "Adding semantic search to BM25 brings no further gain",
    "A8": "The best of five seeds at 20% of training ends above the average seed",
    "A9": "Bi-encoders depend more on the seed than cross-encoders, and so gain more from choosing it",
    "A10": "Silver pairs from the target domain train a better model than the source domain's gold",
    "A11": "Adaptation gains more from a general domain to a narrow one than the other way round",
    "L1": "The translation loss alone aligns languages better than no training, and than character n-grams",
    "L2": "Two languages that were never paired in training end up aligned",
    "L3": "Two target languages align better than one target that also copies itself",
    "L4": "A deeper encoder is better after the same number of updates",
    "L5": "An added NLI loss helps English NLI, and hurts its transfer to other languages",
    "L6": "More languages in training help a language that has little data",
    "L7": "An NLI classifier trained on English alone works in other languages",
    "L8": "A topic classifier trained on English alone works in other languages",
    "L9": "The ratio margin mines translations better than plain cosine",
    "F1": "The layouts' FLOPs and parameter ratios are as published, within 0.03",
    "F2": "B4-4-4 runs faster than L12, and B6-6-6 no slower",
    "F3": "For the same FLOPs, a deeper Funnel beats a flat Transformer",
    "F4": "Mean pooling is no worse than max pooling, and better than top-attention",
    "F5": "It helps to keep [CLS] out of the pooling",
    "F6": "It helps to pool only the query",
    "F7": "Relative attention beats absolute positions",
    "F8": "Three blocks are no worse than two, and better than four",
    "F9": "Sharing layers loses accuracy",
    "F10": "For token-level work, the decoder needs its skip connection",
    "F11": "A deeper Funnel also beats a flat Transformer after ELECTRA's pretraining",
}
PAPERS = {"S": "Sentence-BERT", "A": "Augmented SBERT", "L": "LASER", "F": "Funnel-Transformer"}
UNCHECKED = "stated; we could not check its figure"
PUBLISHED = {  # for the scoreboard, each at the paper's own scale
    "S1": "STSb: CLS 16.5, mean 46.4, GloVe 58.0",
    "S2": "65 hours against 5 seconds",
    "S3": "1.89× on a CPU",
    "S4": "+20.1 over seven sets",
    "S5": "+0.4 (84.67 against 84.30)",
    "S6": "STSb dev: +0.8 on CLS, +17.5 on max",
    "S7": "+14.7 on STSb dev",
    "S8": "80.4%, against 65% for mean word vectors",
    "S9": "+2.5 over seven tasks",
    "A1": "+5.7 on Spanish STS and +6.6 on Quora, at second hand",
    "A2": UNCHECKED,
    "A3": "+0.9 to +4.9 on five tasks, at second hand",
    "A4": "−0.1 to +6.0, at second hand",
    "A5": "−2.0 to +4.3, at second hand",
    "A6": "BM25 leads by 1.5 to 13.0, at second hand",
    "A7": "BM25 leads by −1.2 to +6.6, at second hand",
    "A8": UNCHECKED,
    "A9": UNCHECKED,
    "A10": "up to +37",
    "A11": UNCHECKED,
    "L1": "Tatoeba error of 1.0% to 4.3% from de, es and fr",
    "L2": "no figure that we could check",
    "L3": "stated, with no figure",
    "L4": "Tatoeba error: 38.0% with one layer, 29.0% with three",
    "L5": "with weight 2: +1.0 in English, −2.2 elsewhere",
    "L6": "argued, not tested",
    "L7": "XNLI: 71.9 to 72.9 in fr, de and es",
    "L8": "MLDoc: 77.3 to 84.8 in es, fr and de",
    "L9": "BUCC de: F1 96.2, against 76.9 for an earlier system with no margin",
    "F1": "B6-6-6 has 0.88 of L12's FLOPs and 1.39 of its parameters",
    "F2": "1.49× and 1.03× on a V100",
    "F3": "+0.9 on GLUE",
    "F4": "+0.1 on max, +7.7 on top-attention",
    "F5": "+0.6 on GLUE",
    "F6": "+0.5 on GLUE",
    "F7": "+2.1 on GLUE",
    "F8": "+0.1 on two blocks, +0.6 on four",
    "F9": "+0.6 on GLUE",
    "F10": "argued, not tested",
    "F11": "+0.6 on GLUE",
}

# Reimers & Gurevych (2019), all with BERT-base.
STS_SETS = {
    "STS12": "sts12",
    "STS13": "sts13",
    "STS14": "sts14",
    "STS15": "sts15",
    "STS16": "sts16",
    "STSb": "stsb",
    "SICK-R": "sickr",
}
SBERT_TABLE_1 = {
    name: dict(zip(STS_SETS, scores, strict=True))
    for name, scores in {
        "GloVe": (55.14, 70.66, 59.73, 68.25, 63.66, 58.02, 53.76),
        "mean": (38.78, 57.98, 57.98, 63.15, 61.06, 46.35, 58.40),
        "cls": (20.16, 30.01, 20.09, 36.88, 38.08, 16.50, 42.63),
        "NLI": (70.97, 76.53, 73.19, 79.09, 74.30, 77.03, 72.91),
    }.items()
}
SBERT_TABLE_2 = {"untrained": 46.35, "bi-encoder": 84.67, "cross-encoder": 84.30, "NLI, then STSb": 85.35}
SBERT_TABLE_3 = {"TF-IDF": 42.95, "bi-encoder": 50.65, "cross-encoder": 57.23}  # AFS, cross-topic, Spearman
SBERT_TABLE_4 = {"triplet": 80.42}
SBERT_TABLE_5 = {
    name: dict(zip(("MR", "CR", "SUBJ", "MPQA", "SST", "TREC", "MRPC"), scores, strict=True))
    for name, scores in {
        "untrained": (78.66, 86.25, 94.37, 88.66, 84.40, 92.8, 69.45),
        "NLI": (83.64, 89.43, 94.39, 89.86, 88.96, 89.6, 76.00),
    }.items()
}
SBERT_TABLE_6 = {  # STSb dev, not test
    "mean": 87.44,
    "max": 69.92,
    "cls": 86.62,
    "u, v": 66.04,
    "|u-v|": 69.78,
    "u*v": 70.54,
    "|u-v|, u*v": 78.37,
    "u, v, u*v": 77.44,
    "u, v, |u-v|": 80.78,
    "u, v, |u-v|, u*v": 80.44,
}
SBERT_TABLE_7 = {"padded, any order": 44, "padded, by length": 83}  # sentences a second, on its CPU

# Thakur et al. (2021), Table 5, from readers' transcriptions that we could not check against the paper.
AUGSBERT_TABLE_5 = {
    task: dict(
        zip(
            ("gold only", "random", "KDE", "BM25", "semantic", "BM25 + semantic", "teacher"),
            scores,
            strict=False,
        )
    )
    for task, scores in {
        "spanish": (72.07, 62.05, 74.67, 75.08, 74.99, 76.24, 77.74),
        "bws-cross-topic": (60.54, 59.95, 61.49, 61.48, 61.05, 59.41),
        "bws-in-topic": (63.77, 64.54, 69.76, 68.63, 68.06, 63.30),
        "quora": (74.66, 73.42, 79.31, 79.01, 77.20, 72.45, 81.23),
        "mrpc": (84.39, 82.28, 84.33, 85.46, 82.42, 82.68),
    }.items()
}

# Artetxe & Schwenk (2019): 93 languages, 223 million pairs.
LASER_TATOEBA = {  # Table 1: error in %, into English and out of it
    "de": (1.0, 0.9),
    "es": (2.1, 1.9),
    "fr": (4.3, 4.4),
    "it": (4.8, 4.6),
    "pt": (4.9, 4.7),
    "ru": (5.9, 4.9),
    "tr": (2.6, 2.3),
    "ar": (7.8, 8.3),
    "zh": (5.0, 4.1),
    "ja": (5.4, 3.9),
    "hi": (4.8, 5.8),
    "ur": (16.2, 20.0),
    "sw": (39.23, 45.64),
}
LASER_XNLI = dict(  # Table 2
    zip(
        ("en", "fr", "es", "de", "el", "bg", "ru", "tr", "ar", "vi", "th", "zh", "hi", "sw", "ur"),
        (73.9, 71.9, 72.9, 72.6, 72.8, 74.2, 72.1, 69.7, 71.4, 72.0, 69.2, 71.4, 65.5, 62.2, 61.0),
        strict=True,
    )
)
LASER_MLDOC = dict(  # Table 3
    zip(
        ("en", "de", "es", "fr", "it", "ja", "ru", "zh"),
        (89.93, 84.78, 77.33, 77.95, 69.43, 60.30, 67.78, 71.93),
        strict=True,
    )
)
LASER_BUCC = {"de": 96.19, "fr": 93.91, "zh": 92.27}  # Table 4, test F1

# Dai et al. (2020).
FUNNEL_TABLE_1 = {  # layout -> (the flat model beside it, FLOPs and parameters as shares of that one's)
    "B10-10-10H1024": ("L24H1024", 0.73, 1.22),
    "B8-8-8H1024": ("L24H1024", 0.58, 1.00),
    "B6-6-6H768": ("L12H768", 0.88, 1.39),
    "B6-3x2-3x2H768": ("L12H768", 0.88, 1.00),
    "B4-4-4H768": ("L12H768", 0.58, 1.00),
    "B3-4-4H768": ("L6H768", 1.00, 1.53),
}
FUNNEL_TABLE_11 = {"B6-6-6": 0.97, "B4-4-4": 0.67}  # fine-tuning time against L12's, on a V100 at length 128
FUNNEL_GAPS = {  # GLUE average less B6-6-6's: Table 6, and Table 1 for the last two
    "no separate [CLS]": -0.6,
    "no pool-query-only": -0.5,
    "absolute positions": -2.1,
    "max pooling": -0.1,
    "top-attention": -7.7,
    "two blocks": -0.1,
    "four blocks": -0.6,
    "flat": -0.9,
    "shared layers": -0.6,
}
