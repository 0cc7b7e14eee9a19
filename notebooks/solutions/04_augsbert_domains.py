"""Solutions to the exercises of notebook 04."""


def leaking_pairs(train, test):
    seen = {question for pair in train for question in pair}
    return [i for i, pair in enumerate(test) if seen & set(pair)]


def recall_at(scores, labels, false_rate):
    duplicates, others = scores[labels == 1], scores[labels == 0]
    allowed = [cut for cut in scores if (others >= cut).mean() <= false_rate]
    return max(((duplicates >= cut).mean() for cut in allowed), default=0.0)


def gap_closed(source_only, adapted, in_domain):
    return (adapted - source_only) / (in_domain - source_only)
