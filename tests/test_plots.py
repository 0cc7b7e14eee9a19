"""What the figures draw is what they were given."""

import io
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from sentlab.evaluation.intervals import Arm, Estimate
from sentlab.lesson import plots
from sentlab.studies.augsbert import domain_plots, sampling_plots
from sentlab.studies.funnel import ablation_plots
from sentlab.studies.funnel import plots as funnel_plots
from sentlab.studies.laser import plots as laser_plots
from sentlab.studies.sbert import plots as sbert_plots

pytestmark = pytest.mark.filterwarnings("error")
BAD_MATH = r"from $5 \nonsense{ to $6"


@pytest.fixture(autouse=True)
def themed():
    with plt.rc_context():
        plots.use_style()
        yield
    plt.close("all")


def around(value, *per_seed):
    return Estimate(value, value - 1, value + 2, per_seed=per_seed)


def panels(figure):
    """Saving shows up the warnings and errors that only drawing raises."""
    assert isinstance(figure, Figure)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return figure.axes


def dots(axes):
    return [tuple(xy) for c in axes.collections if isinstance(c, PathCollection) for xy in c.get_offsets()]


def intervals(axes):
    return np.array([s for c in axes.collections if isinstance(c, LineCollection) for s in c.get_segments()])


def curves(axes):
    return [list(line.get_ydata()) for line in axes.lines if len(line.get_ydata())]


def words(texts):
    return [text.get_text() for text in texts]


def test_scores_shows_intervals_the_paper_and_seeds_where_there_are_several():
    ours = {"TF-IDF": around(60, 60), "NLI": around(70, 69, 71)}
    figure = plots.scores(ours, "title", "F1", {"NLI": 77})
    (axes,) = panels(figure)
    assert words(axes.get_yticklabels()) == list(ours)
    assert intervals(axes).tolist() == [[[59, 0], [62, 0]], [[69, 1], [72, 1]]]
    assert [(x, round(y)) for x, y in dots(axes)] == [(69, 1), (71, 1)]
    assert [line.get_xydata().tolist() for line in axes.lines if line.get_marker() == "D"] == [[[77, 1]]]
    assert "one seed" in words(figure.legends[0].texts)


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("difference on test", True), ("adapted − source only", True), ("accuracy against gold", False)],
)
def test_only_differences_have_a_zero_line(unit, expected):
    (axes,) = panels(plots.scores({"a": around(9)}, "title", unit))
    assert any(list(line.get_xdata()) == [0, 0] for line in axes.lines) == expected
    assert (axes.get_xlim()[0] <= 0) == expected


@pytest.mark.parametrize("sets", [["STSb"], ["STSb", "SICK", "MR"]])
def test_suite_puts_whiskers_and_seeds_on_their_own_bars(sets):
    def arm(*scores):
        return SimpleNamespace(estimate=lambda: around(*scores))

    ours = {
        "TF-IDF": {name: arm(50 + i) for i, name in enumerate(sets)},
        "NLI": {sets[-1]: arm(70, 68, 72)},
    }
    (axes,) = panels(plots.suite(ours, "title", "F1", {}))
    bars = [bar for container in axes.containers[:2] for bar in container]
    assert [bar.get_height() for bar in bars] == [*range(50, 50 + len(sets)), 70]
    assert to_hex(bars[-1].get_facecolor()) == plots.colour("NLI").lower()
    expected = [[(bar.get_center()[0], bar.get_height() + d) for d in (-1, 2)] for bar in bars]
    np.testing.assert_allclose(intervals(axes), expected, atol=1e-9)
    assert [y for _, y in dots(axes)] == [68, 72]
    assert all(bars[-1].get_bbox().containsx(x) for x, _ in dots(axes))


@pytest.mark.parametrize("count", [1, 12])
def test_sweep_keeps_the_order_and_tells_every_series_apart(count):
    values = ["8", "16", "1e-5"]
    rows = [
        (value, f"_arm {n}", seed, 10 * n + i + seed)
        for i, value in enumerate(values)
        for n in range(count)
        for seed in (0, 2)
    ]
    table = pd.DataFrame(rows, columns=["value", "series", "seed", "score"])
    figure = plots.sweep(table, "batch", "F1")
    (axes,) = panels(figure)
    assert words(axes.get_xticklabels()) == values
    assert curves(axes) == [[10 * n + 1, 10 * n + 2, 10 * n + 3] for n in range(count)]
    assert [(values[round(x)], y) for x, y in dots(axes)] == [(row[0], row[3]) for row in rows]
    assert words(figure.legends[0].texts) == [f"_arm {n}" for n in range(count)]
    drawn, listed = (
        [(to_hex(line.get_color()), line.get_linestyle()) for line in lines]
        for lines in (axes.lines, figure.legends[0].legend_handles)
    )
    assert drawn == listed
    assert len(set(drawn)) == count


def test_a_users_text_is_not_math():
    panels(plots.scores({BAD_MATH: around(1)}, BAD_MATH, BAD_MATH))
    plt.rcdefaults()  # as on the command line
    table = pd.DataFrame({"value": [BAD_MATH], "series": BAD_MATH, "seed": 0, "score": 1})
    panels(plots.sweep(table, BAD_MATH, BAD_MATH))


def test_known_arms_keep_their_colours_and_others_avoid_them():
    paints = plots.palette(["mine", "max", "yours"])
    assert paints == {"mine": plots.colour("mine"), "max": plots.colour("max"), "yours": plots.GREEN}


def test_facets_hold_each_models_points_and_leave_the_theme_alone():
    cosines = {"z": np.array([0.2, 0.9]), "a": np.array([0.5, 0.6])}
    left, right = panels(plots.against_gold(cosines, pd.Series([0.0, 1.0], index=[7, 3]), "title"))
    assert (left.get_title(), dots(left)) == ("z\nρ × 100 = 100.0", [(0, 0.2), (1, 0.9)])
    assert (right.get_title(), dots(right)) == ("a\nρ × 100 = 100.0", [(0, 0.5), (1, 0.6)])
    assert plt.rcParams["figure.constrained_layout.use"]


def test_heat_maps_write_each_cell():
    table = pd.DataFrame([[1, 20], [30, 4]], index=["es", "de"], columns=["es", "de"])
    for figure, expected in [
        (laser_plots.mixed_pairs({"a": table}), ["1", "20", "30", "4"]),
        (funnel_plots.distances({"a": -table.to_numpy(), "b": np.eye(2)}), ["-1", "-20", "-30", "-4"]),
    ]:
        assert words(panels(figure)[0].texts) == expected


def test_a_samplers_gain_stands_below_its_scores_pooled_over_seeds():
    few, low, high = np.array([0.95]), np.array([0.05] * 10), np.array([0.95] * 30)
    labels = {"a": {"gold": [np.array([0.5])], "BM25": [low, high], "KDE": [few, few[:0]]}}
    gains = {"a": {"teacher": around(9), "BM25": around(2), "KDE": around(-1)}}
    below, bm25, kde = sampling_plots.pairs_and_gains(labels, gains).axes
    assert [[bar.get_height() for bar in axes.patches][::9] for axes in (bm25, kde)] == [[25, 75], []]
    assert bm25.get_title() == "BM25\n20 pairs" and curves(bm25)[0][5] == 100
    assert [(text.get_text(), text.xy) for text in below.texts] == [("+2.0", (0, 2)), ("−1.0", (1, -1))]
    assert [list(line.get_ydata()) for line in below.lines if line.get_label() == "teacher"] == [[9, 9]]


def test_each_task_and_each_dose_has_its_own_estimates():
    ours = {task: {"BM25": around(value)} for task, value in zip("abcd", (1, 2, 3, 4), strict=True)}
    drawn = panels(sampling_plots.by_task(ours, "points"))
    assert [words(axes.texts) for axes in drawn] == [["1.0"], ["2.0"], ["3.0"], ["4.0"]]
    by_amount = {"BM25": {10: around(1)}, "teacher": {10: around(5)}}
    left, right = panels(sampling_plots.doses({2.5: around(1)}, by_amount, 10))
    assert intervals(left).tolist() == [[[2.5, 0], [2.5, 3]]]
    assert intervals(right).tolist() == [[[10, 0], [10, 3]], [[10, 4], [10, 7]]]


def test_early_against_final_rings_the_best_start():
    (axes,) = panels(sampling_plots.early_against_final({"a": ([1, 3, 2], [9, 7, 8])}, "F1"))
    assert dots(axes) == [(1, 9), (3, 7), (2, 8), (3, 7)]


def test_upright_whiskers_span_their_intervals():
    for figure in [
        laser_plots.by_language({"a": {"es": around(5)}}, "title", "F1", {}),
        funnel_plots.trade_off({"flat": {"a": (0, around(5))}}, "x", "y", "title"),
    ]:
        assert intervals(panels(figure)[0]).tolist() == [[[0, 4], [0, 7]]]


def test_hubs_are_ranked_by_cosine():
    (axes,) = panels(laser_plots.hubs(np.array([1, 5, 3]), np.array([2, 1, 0])))
    assert [list(bars.datavalues) for bars in axes.containers] == [[5, 3, 1], [1, 0, 2]]


def test_lines_follow_their_tables():
    index = pd.MultiIndex.from_product([["L12", "B4-4-4"], [64, 128]])
    table = pd.DataFrame({"time": [1, 1, 0.6, 0.5], "FLOPs": [1, 1, 0.4, 0.3]}, index)
    left, right = panels(funnel_plots.costs(table))
    assert words(left.get_xticklabels()) == ["64", "128"]
    assert (curves(left), curves(right)) == ([[1, 1], [0.6, 0.5]], [[1, 1], [0.4, 0.3]])
    seconds = pd.DataFrame({"a": [1, 10], "b": [2, 200]}, index=[10, 100])
    assert curves(panels(sbert_plots.search_cost(seconds))[0]) == [[1, 10], [2, 200]]


def test_the_shaded_area_of_the_roc_curve_is_the_metric():
    _, edge = panels(domain_plots.roc(np.array([1, 0, 1] + [0] * 39)))
    x, y = edge.collections[0].get_paths()[0].vertices.T
    assert abs(np.trapezoid(y, x)) / 5 == pytest.approx(75)  # half are found up to 2.5%, then all


def test_each_route_has_a_panel_with_its_own_labels_and_scores():
    told = {route: (np.array([0.05, 0.05, 0.95]), np.array([0, 1, 1])) for route in "abc"}
    drawn = panels(domain_plots.silver_by_gold(told))
    assert [axes.get_title() for axes in drawn] == list("abc")
    bars = {(round(p.get_x()), to_hex(p.get_facecolor()), p.get_height()) for p in drawn[0].patches}
    blue, orange = plots.BLUE.lower(), plots.ORANGE.lower()
    assert {bar for bar in bars if bar[2]} == {(0, blue, 50), (1, blue, 50), (0, orange, 100)}
    scores = {"a": {"adapted": Arm([1, 0, 0, 0])}, "b": {"adapted": Arm([1, 1, 1, 0])}}
    assert [words(axes.texts) for axes in panels(domain_plots.routes(scores, "%"))] == [["25.0"], ["75.0"]]


def test_the_funnels_ablations_have_a_zero_line_and_each_loss_on_its_own_row():
    accuracy = {"masks": around(-3), "flat": around(2)}
    left, right = panels(ablation_plots.gaps(accuracy, {"flat": Estimate(0.2, 0.1, 0.4)}, {}))
    assert intervals(right).tolist() == [[[10, 1], [40, 1]]]
    for axes in (left, right):
        assert any(list(line.get_xdata()) == [0, 0] for line in axes.lines)


def test_each_family_of_layouts_is_joined_in_the_order_of_its_flops():
    ours = {"B2-2-2": (3.5, around(80)), "L4": (4, around(76)), "B1-1-1": (1.75, around(78))}
    papers = {"L6H768": (6, 81.3), "B3-4-4H768": (6, 83.7)}
    paper, here = panels(ablation_plots.against_flops(ours, papers, aided=(3.5, around(83))))
    lines = [line.get_xydata().tolist() for line in here.lines if line.get_marker() == "o"]
    assert lines == [[[1.75, 78], [3.5, 80]], [[4, 76]], [[3.5, 83]]]  # the aided one joins no curve
    assert words(paper.texts) == ["B3-4-4H768", "L6H768"]
