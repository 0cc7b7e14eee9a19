"""From arms and seeds to evidence, intervals and verdicts; and the cache beneath them."""
