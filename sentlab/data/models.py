"""The pretrained models that several lessons share."""

TINY = "google/bert_uncased_L-2_H-128_A-2"
BERT = "google-bert/bert-base-uncased"
DISTILBERT = "distilbert/distilbert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
MS_MARCO = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_MARCO = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
SBERT = "sentence-transformers/bert-base-nli-mean-tokens"  # the authors' own SBERT-NLI-base
LABSE = "sentence-transformers/LaBSE"
DOWNLOAD_MB = {
    TINY: 18,
    BERT: 441,
    DISTILBERT: 269,
    MINILM: 91,
    MS_MARCO: 91,
    ROBERTA: 501,
    MULTILINGUAL_BERT: 718,
    MULTILINGUAL_MARCO: 493,
    SBERT: 439,
    LABSE: 1_901,
}
