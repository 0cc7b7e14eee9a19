import json
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest
import torch
from transformers import get_linear_schedule_with_warmup

import lib
from lib.engine.device import set_run_seed
from lib.engine.training import Recipe, batches, train
from lib.errors import TrainingDiverged
from lib.sbert import Classification, Regression
from sentlab.cache.stages import Stages

RECIPE = Recipe(epochs=2, batch_size=4, learning_rate=1e-3, evaluations=3)


def assert_equal_weights(a, b, atol=0.0):
    torch.testing.assert_close(a.state_dict(), b.state_dict(), atol=atol, rtol=0)


def without_dropout(folder):
    objective = Regression(lib.load(folder))
    for module in objective.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return objective


def test_the_schedule_is_transformers_but_wastes_no_update_on_a_rate_of_zero():
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    factor = get_linear_schedule_with_warmup(optimizer, 3, 30).lr_lambdas[0]
    rates = [Recipe(learning_rate=1.0).rate_at(step, 30) for step in range(30)]
    assert rates == pytest.approx([factor(step + 1 if step < 3 else step) for step in range(30)])


def test_a_new_head_learns_faster_by_its_factor(tiny, pairs):
    """Adam's first update moves each weight that has a gradient by the learning rate."""
    objective = Classification(lib.load(tiny()))
    watched = objective.classifier.weight, objective.encoder.backbone.encoder.layer[-1].output.dense.weight
    before = [weight.detach().clone() for weight in watched]
    recipe = Recipe(steps=1, learning_rate=1e-3, head_factor=10, weight_decay=0)
    train(objective, [(a, b, i % 3) for i, (a, b, _) in enumerate(pairs)], recipe)
    moved = [float((weight.detach() - old).abs().max()) for weight, old in zip(watched, before, strict=True)]
    assert moved == pytest.approx([1e-2, 1e-3], rel=0.01)


def test_embeddings_learn_faster_by_their_factor(tiny, pairs):
    objective = Classification(lib.load(tiny()))
    watched = objective.encoder.backbone.embeddings.position_embeddings.weight, objective.classifier.weight
    before = [weight.detach().clone() for weight in watched]
    recipe = Recipe(steps=1, learning_rate=1e-3, embedding_factor=5, head_factor=2, weight_decay=0)
    train(objective, [(a, b, i % 3) for i, (a, b, _) in enumerate(pairs)], recipe)
    moved = [float((weight.detach() - old).abs().max()) for weight, old in zip(watched, before, strict=True)]
    assert moved == pytest.approx([5e-3, 2e-3], rel=0.01)


def test_a_recipe_without_dropout_equals_a_model_without_it(tiny, pairs):
    switched_off, removed = Regression(lib.load(tiny())), without_dropout(tiny())
    train(switched_off, pairs, replace(RECIPE, dropout=False))
    train(removed, pairs, RECIPE)
    assert_equal_weights(switched_off, removed)


def test_every_epoch_sees_every_example_once_in_a_new_order():
    stream = batches(10, RECIPE)
    first, second = ([i for _ in range(3) for i in next(stream)] for _ in range(2))
    assert sorted(first) == sorted(second) == list(range(10)) and first != second


@pytest.mark.parametrize("accumulate", [1, 3])
def test_equals_a_plain_loop_over_the_whole_embedding_table(tiny, pairs, accumulate):
    recipe = replace(
        RECIPE, batch_size=5, weight_decay=0, clip=0.1, mixed_precision=False, accumulate=accumulate
    )
    ours, plain = without_dropout(tiny()), without_dropout(tiny())
    history = train(ours, pairs, recipe)
    optimizer = torch.optim.Adam(plain.parameters(), eps=1e-6)
    for step, indices in zip(range(10), batches(len(pairs), recipe), strict=False):
        optimizer.param_groups[0]["lr"] = recipe.rate_at(step, 10)
        optimizer.zero_grad()
        loss = plain([pairs[i] for i in indices])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 0.1)
        optimizer.step()
        assert history.losses[step] == pytest.approx(loss.item(), abs=1e-5)
    assert_equal_weights(ours, plain, atol=5e-5)


def test_training_learns_and_leaves_the_callers_random_numbers_alone(encoder, pairs):
    objective, state = Regression(encoder), torch.get_rng_state()
    before = objective(pairs).item()
    train(objective, pairs, replace(RECIPE, epochs=16, learning_rate=5e-3))
    assert objective(pairs).item() < before / 2
    assert torch.equal(state, torch.get_rng_state())


def test_the_best_weights_on_dev_survive_a_pause(tiny, pairs, tmp_path):
    early, whole = Regression(lib.load(tiny())), Regression(lib.load(tiny()))
    score = partial(next, iter([3.0, 1.0, 2.0]))
    train(early, pairs, RECIPE, dev_score=score, checkpoint=tmp_path / "c", stop_at=4)
    history = train(whole, pairs, RECIPE, dev_score=score, checkpoint=tmp_path / "c")
    assert history.dev == [(4, 3.0), (8, 1.0), (12, 2.0)]
    assert_equal_weights(early, whole)


DIES_IN_UPDATE_8 = """
import json, os, sys, pathlib, lib
from lib.engine.training import Recipe
from lib.engine.training import train
from lib.sbert import Regression
objective, calls = Regression(lib.load(sys.argv[1])), iter(range(1, 99))
objective.register_forward_hook(lambda *_: os._exit(9) if next(calls) == 8 else None)
recipe = Recipe(**json.loads(sys.argv[3]))
train(objective, json.loads(sys.argv[2]), recipe, checkpoint=pathlib.Path(sys.argv[4]), checkpoint_seconds=0)
"""


@pytest.mark.slow
def test_a_killed_run_continues_to_the_same_weights(tiny, pairs, tmp_path):
    arguments = [tiny(), json.dumps(pairs), json.dumps(vars(RECIPE)), tmp_path / "c"]
    assert subprocess.run([sys.executable, "-c", DIES_IN_UPDATE_8, *arguments]).returncode == 9
    resumed, straight, calls = Regression(lib.load(tiny())), Regression(lib.load(tiny())), []
    resumed.register_forward_hook(lambda *_: calls.append(1))
    assert (
        train(resumed, pairs, RECIPE, checkpoint=tmp_path / "c").losses
        == train(straight, pairs, RECIPE).losses
    )
    assert len(calls) == 12 - 7
    assert_equal_weights(resumed, straight)


def test_a_non_finite_loss_stops_before_it_reaches_the_weights(encoder):
    with pytest.raises(TrainingDiverged, match="update 1 of 1: the loss is nan"):
        train(Regression(encoder), [("tea", "sea", float("nan"))], Recipe())
    assert all(parameter.isfinite().all() for parameter in encoder.parameters())


def test_impossible_requests_are_refused(encoder):
    with pytest.raises(lib.InputError, match="no training examples"):
        train(Regression(encoder), [], Recipe())
    with pytest.raises(lib.InputError, match="epochs must be above 0"):
        Recipe(epochs=0)


def test_a_runs_seed_gives_other_weights_and_its_own_cache_entry(tiny, pairs):
    losses = []
    for seed in (0, 7, 7):
        set_run_seed(seed)
        losses.append(Stages().train(Regression(lib.load(tiny())), pairs, RECIPE).losses)
    assert losses[0] != losses[1] == losses[2] == train(Regression(lib.load(tiny())), pairs, RECIPE).losses
