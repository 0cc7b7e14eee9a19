"""What the docs' page and the report show of Sentence-BERT."""

LESSONS = "01", "02"
SHOWN = "1", "2", "5", "6"  # of the paper's tables

IDEA = (
    "A cross-encoder reads two sentences together, which is too slow for a search. Train one BERT to encode "
    "each sentence alone, so that the cosine of two vectors says how alike they are."
)
MAIN_TABLE = "sbert-1"
LINKS = {
    "S1": ("raw-bert", "sbert-1", "def score_untuned"),
    "S2": ("cost", "", "def time_the_search"),
    "S3": ("batching", "sbert-7", "def time_the_batches"),
    "S4": ("nli", "sbert-1", "def tuned_on_nli"),
    "S5": ("regression", "sbert-2", "def cross_encoder"),
    "S6": ("pooling", "sbert-6", "poolings = {"),
    "S7": ("features", "sbert-6", "def ablate"),
    "S8": ("triplet", "sbert-4", "def learn_from_triplets"),
    "S9": ("transfer", "sbert-5", "def classify"),
}
