"""LASER (Artetxe & Schwenk, 2019), and mining with a margin."""

from lib.laser.batches import Route, Schedule, make_schedule
from lib.laser.decoder import Decoder
from lib.laser.encoder import BiLSTM, LaserEncoder
from lib.laser.mining import Neighbours, mine
from lib.laser.objective import ConstantRate, Translation
from lib.laser.vocabulary import Sentences, learn_vocabulary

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
]
