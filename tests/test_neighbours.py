import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lib.engine.neighbours import both_ways, top_k


@pytest.mark.parametrize("seed", range(20))
def test_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    queries, corpus = (rng.normal(size=(rng.integers(1, 30), 5)) for _ in range(2))
    k, block = (int(n) for n in rng.integers(1, 14, 2))
    among_themselves = seed % 2
    cosines = 1 - cdist(queries, queries if among_themselves else corpus, "cosine")
    if among_themselves:
        np.fill_diagonal(cosines, -np.inf)
    expected = np.argsort(-cosines)[:, : min(k, cosines.shape[1] - among_themselves)]
    scores, indices = top_k(queries, None if among_themselves else corpus, k, block)
    np.testing.assert_array_equal(indices, expected)
    np.testing.assert_allclose(scores, np.take_along_axis(cosines, expected, 1), atol=1e-6)


@pytest.mark.parametrize("k", [1, 4])
def test_large_blocks_which_are_searched_by_groups_equal_brute_force_both_ways(k):
    left, right = (np.random.default_rng(rows).normal(size=(rows, 8)) for rows in (700, 600))
    cosines = 1 - cdist(left, right, "cosine")
    for (_, found), matrix in zip(both_ways(left, right, k, block=256), (cosines, cosines.T), strict=True):
        np.testing.assert_array_equal(found, np.argsort(-matrix)[:, :k])


def test_nothing_to_find():
    assert top_k(np.ones((2, 3)), np.ones((0, 3)), k=4)[1].shape == (2, 0)
    assert top_k(np.ones((1, 3)))[1].shape == (1, 0)
