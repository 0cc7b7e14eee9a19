"""Trains small models for steps.py, with whichever `lib` is first on the path.

So it uses only what the released `lib` has too. A line of input is a request, and gets a line of JSON.
"""

import json
import pickle
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import lib
from lib import funnel, laser
from lib.engine.device import evaluating, seeded
from lib.engine.training import Recipe, train
from lib.laser.batches import Batch
from lib.laser.vocabulary import make_reader


class Pieces(list[str]):
    """As much of a tokenizer as masking needs."""

    mask_token_id = 4

    def convert_ids_to_tokens(self, _: Any) -> list[str]:
        return self


def masked_model(rows: np.ndarray, pieces: int) -> tuple[Any, Any, int]:
    model = funnel.Funnel(funnel.Layout.named("B2-2-2H128", vocabulary=pieces), decoder=True)
    return funnel.MaskedLanguageModel(model, Pieces(["piece"] * pieces), longest=0), rows, 32


def translator(vocabulary: str, shape: Any, decoder: dict[str, Any], batches: Any) -> tuple[Any, Any, int]:
    encoder = laser.LaserEncoder(laser.BiLSTM(*shape), make_reader(vocabulary, 200))
    return laser.Translation(encoder, laser.Decoder(**decoder)), [Batch(*batch) for batch in batches], 1


def main() -> None:
    kind, settings = pickle.loads(Path(sys.argv[1]).read_bytes())  # which steps.py has just written
    torch.manual_seed(0)
    builders: dict[str, Any] = {"funnel": masked_model, "laser": translator}
    objective, examples, size = builders[kind](**settings)
    work = partial(train, objective, examples, Recipe(batch_size=size, learning_rate=1e-3))
    for request in map(str.strip, sys.stdin):
        answer: Any
        if request == "where":
            answer = lib.__file__
        elif request == "loss":
            with evaluating(objective), seeded(0):
                answer = float(objective(examples[:size]))
        elif request == "profile":
            from contest import profile  # which needs this checkout's `lib`

            answer = profile(work)
        else:
            answer = work().seconds
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
