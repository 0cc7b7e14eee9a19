"""LASER (Artetxe & Schwenk, 2019, arXiv:1812.10464), and mining with a margin (arXiv:1811.01136).

One encoder turns a sentence of any language into a vector s. It learns by translation: a decoder that sees
nothing but s must write the sentence in English or Spanish. Only the encoder is kept.

    in the paper                                      here
    §3.1  one BPE vocabulary for all languages        vocabulary.py, with the preprocessing of §3.3
    §3.1  the BiLSTM encoder and its max pooling      encoder.py
    §3.1  the decoder                                 decoder.py
    §3.2  two target languages, taken in turn         batches.py
    §3.2  the translation loss                        objective.py
    §4.1  the features of an NLI classifier           `pair_features`, in objective.py
    §4.3  mining by a margin                          mining.py
    §5    the further NLI loss                        `Translation(nli=...)`, in objective.py

whitening.py is not in the paper. In shapes, B counts the sentences of a batch, and T the tokens of its
longest. Time comes first.
"""

from lib.laser.batches import Route, Schedule, make_schedule
from lib.laser.decoder import Decoder
from lib.laser.encoder import BiLSTM, LaserEncoder
from lib.laser.mining import Neighbours, mine
from lib.laser.objective import ConstantRate, Translation
from lib.laser.vocabulary import Sentences, learn_vocabulary
from lib.laser.whitening import whitened

__all__ = [
    "BiLSTM",
    "ConstantRate",
    "Decoder",
    "LaserEncoder",
    "Neighbours",
    "Route",
    "Schedule",
    "Sentences",
    "Translation",
    "learn_vocabulary",
    "make_schedule",
    "mine",
    "whitened",
]
