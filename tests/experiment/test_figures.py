import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import lagado
from lagado.experiment.plots import curves, figures_of
from lagado.figures import save


@pytest.mark.parametrize(
    ("sweep", "names"),
    [
        ({}, ["brier", "brier-steps"]),
        ({"network": ["ring", "star"]}, ["brier", "brier-steps"]),
        (
            {"agents": [3, 4], "threshold": [0.6, 0.7], "network": ["ring", "star"]},
            ["brier", "brier-map", "brier-steps"],
        ),
    ],
)
def test_each_kind_of_sweep_gets_its_figures(sweep, names):
    results = lagado.run(agents=4, steps=2, trials=5, sweep=sweep, record="steps")
    assert [name for name, _ in figures_of(results, ["brier"])] == names


def test_a_curve_shows_the_means_with_95_percent_intervals():
    summary = lagado.run(agents=4, steps=2, trials=1000, sweep={"inquiry_accuracy": [0.9, 0.5]}).summary
    (axes,) = curves(summary, "brier", "inquiry_accuracy").axes
    np.testing.assert_array_equal(axes.lines[0].get_xydata(), summary[["inquiry_accuracy", "brier"]][::-1])
    top = axes.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(summary["brier"][1] + 1.962 * summary["brier_se"][1], abs=1e-5)


def test_close_values_are_told_apart_in_a_legend():
    sweep = {"agents": [3, 4], "threshold": [0.499999, 0.500001]}
    figure = curves(lagado.run(trials=2, sweep=sweep).summary, "brier", "agents", "threshold")
    assert [text.get_text() for text in figure.legends[0].texts] == ["0.499999", "0.500001"]


def test_a_typed_value_is_shown_whole_and_a_computed_one_is_rounded():
    summary = lagado.run(agents=3, trials=2, sweep={"steps": [1, 2], "threshold": [0.500001, 2 / 3]}).summary
    (legend,) = curves(summary, "brier", "steps", "threshold").legends
    assert [text.get_text() for text in legend.get_texts()] == ["0.500001", "0.6667"]


def test_an_interval_rests_on_the_trials_in_which_its_measure_is_defined():
    results = lagado.run(agents=3, trials=12, seed=1, sweep={"steps": [1, 2]})
    defined = results.trials.query("cell == 1")["trust_in_opponents"].dropna()
    assert 1 < len(defined) < 12
    (axes,) = curves(results.summary, "trust_in_opponents", "steps").axes
    x, y = axes.collections[0].get_paths()[0].vertices.T
    expected = stats.t.interval(0.95, len(defined) - 1, defined.mean(), defined.sem())
    assert (y[x == 2].min(), y[x == 2].max()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("keys", "axis", "stretches"),
    [
        ({}, "threshold", [[0.3, 0.4], [0.5], [0.6, 0.7]]),
        ({"group": [{"name": "g", "count": 2, "threshold": "{t}"}]}, "t", [[0.3, 0.4], [0.5], [0.6, 0.7]]),
        ({}, "inquiry_accuracy", [[0.3, 0.4, 0.5, 0.6, 0.7]]),
    ],
)
def test_a_curve_over_thresholds_breaks_at_one_half(keys, axis, stretches):
    results = lagado.run(keys, agents=4, trials=3, sweep={axis: [0.3, 0.4, 0.5, 0.6, 0.7]})
    ((_, figure),) = figures_of(results, ["brier"])
    drawn = [list(line.get_xdata()) for line in figure.axes[0].lines if line.get_marker() == "o"]
    assert drawn == stretches


def test_a_missing_cell_leaves_the_others_at_their_labels():
    summary = lagado.run(agents=4, trials=2, sweep={"steps": [1, 2], "network": ["ring", "star"]}).summary
    (axes,) = curves(summary.drop(index=2), "brier", "network", "steps").axes
    (place,) = axes.containers[1].lines[0].get_xdata()
    assert axes.get_xticklabels()[round(place)].get_text() == "star"


def test_a_time_course_marks_its_events(tmp_path):
    silence = {"step": "{when}", "communication_chance": 0}
    lagado.run(
        agents=4, steps=6, trials=2, event=[silence], sweep={"when": [2, 5]}, record="steps", out=tmp_path
    )
    figure = dict(figures_of(lagado.load(tmp_path), ["brier"]))["brier-steps"]
    marks = {line.get_xdata()[0]: line.get_color() for line in figure.axes[0].lines if line.get_ls() == ":"}
    assert marks == dict(
        zip([2, 5], (line.get_color() for line in figure.legends[0].get_lines()), strict=True)
    )
    assert "communication_chance = 0" in figure.get_supxlabel()


def test_no_figure_overwrites_another(tmp_path):
    groups = [{"name": name, "count": 1} for name in ("map", "a b", "a-b", "../a")]
    results = lagado.run(trials=2, group=groups, sweep={"agents": [5, 6], "steps": [1, 2]})
    measures = ["brier", *(f"brier[{group['name']}]" for group in groups)]
    names = [name for x in (None, "steps") for name, _ in figures_of(results, measures, x)]
    for name in names:
        save(Figure((0.1, 0.1)), tmp_path, name)
    assert len(list(tmp_path.iterdir())) == len(names) == 20
