"""What Sentence-BERT's page of the docs shows of the results."""

LESSONS = "01", "02"
SHOWN = "1", "2", "5", "6"  # of the paper's tables
