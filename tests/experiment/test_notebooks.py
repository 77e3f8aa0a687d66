"""What a notebook shows, and what a paper needs."""

import json

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel
from matplotlib.figure import Figure
from typer.testing import CliRunner

import lagado
from drivers import ROOT, finished
from lagado import InputError
from lagado.cli import app
from lagado.experiment.plots import curves, heat_map, histogram

SMALL = {"agents": 4, "steps": 3, "trials": 5, "seed": 1}
GRID = {"inquiry_accuracy": [0.6, 0.7, 0.8], "agents": [3, 5]}


@pytest.fixture(scope="module")
def grid():
    return lagado.run(SMALL, sweep=GRID, record="steps")


def drawn(axes):
    return [line.get_xydata().tolist() for line in axes.lines if line.get_ls() != ":"]


def test_results_and_a_society_show_in_a_few_lines(grid):
    lines = repr(grid).splitlines()
    assert (len(lines), max(map(len, lines)) < 100) == (9, True)
    assert f"{grid.summary['brier'][5]:.2f}"[:3] in lines[7]
    society = lagado.Society(agents=4, network="ring", rng=7, trial=2)
    society.step()
    assert repr(society).startswith("Society of 4 agents and 8 links, at step 1 of 30 (seed 7, trial 2)\n")
    assert f"brier {society.measures['brier']:.3f}" in repr(society)


def test_a_users_text_stays_text():
    results = lagado.run(SMALL, sweep={"case": [{"name": "<b>|`", "steps": 1}, {"name": "b", "steps": 2}]})
    assert "&lt;b&gt;" in results._repr_html_()
    assert "| `case` | `` <b>\\|` ``; `b` |" in results.methods()


def test_a_second_axis_gets_lines_and_a_third_gets_panels(grid):
    expected = [
        part[["inquiry_accuracy", "brier"]].to_numpy().tolist() for _, part in grid.summary.groupby("agents")
    ]
    for figure in (curves(grid.summary, "brier", "inquiry_accuracy"), grid.plot("brier")):
        assert drawn(figure.axes[0]) == expected
        assert figure._repr_png_().startswith(b"\x89PNG")
    assert [len(drawn(axes)) for axes in curves(grid.time_courses, "brier", "step").axes] == [2, 2, 2]
    assert [len(drawn(axes)) for axes in grid.plot("brier", "step", lines="inquiry_accuracy").axes] == [3, 3]
    assert len(heat_map(grid.time_courses, "brier", "step", "agents").axes) == 3 + 1  # and the colour bar
    with pytest.raises(InputError, match="no other column tells them apart"):
        curves(pd.concat([grid.summary] * 2), "brier", "agents")


@pytest.mark.parametrize(("sizes", "style"), [([3, 4, 5], "-"), ([3, 5, 4], "None")])
def test_points_are_joined_only_if_the_other_keys_keep_step(sizes, style):
    design = pd.DataFrame({"threshold": [0.6, 0.7, 0.8], "agents": sizes})
    summary = lagado.run(SMALL, sweep=design).summary.assign(mine=[1, 0, 1])
    (axes,) = curves(summary, "brier", "threshold").axes
    assert [line.get_ls() for line in axes.lines] == [style]


def test_a_time_course_is_one_unbroken_line():
    results = lagado.run(SMALL, record="steps", event=[{"step": 1, "every": 2, "reveal": True}])
    (axes,) = results.plot("brier", x="step").axes
    assert drawn(axes) == [results.time_courses[["step", "brier"]].to_numpy().tolist()]
    assert sorted(line.get_xdata()[0] for line in axes.lines if line.get_ls() == ":") == [1, 3]


def test_each_plot_draws_on_given_axes(grid):
    figure = Figure()
    first, second, third, fourth = figure.subplots(2, 2).ravel()
    assert grid.plot("brier", x="agents", ax=first) is figure
    assert (len(drawn(first)), first.get_xlabel(), len(first.get_legend().texts)) == (3, "agents", 3)
    heat_map(grid.summary, "brier", "agents", "inquiry_accuracy", ax=second)
    np.testing.assert_allclose(second.images[0].get_array().ravel(), grid.summary["brier"])
    lagado.run(SMALL).plot("brier", ax=third)
    assert sum(bar.get_height() for bar in third.patches) == 5
    histogram(grid.trials, "brier", ax=fourth)
    assert len(fourth.patches) == 6
    with pytest.raises(InputError, match="ax holds one panel"):
        grid.plot("brier", x="step", ax=first)
    with pytest.raises(InputError, match="Did you mean 'brier'"):
        grid.plot("breir")


def test_a_sweep_may_be_a_frame_with_a_row_for_each_cell(grid):
    design = grid.summary[list(GRID)]
    results = lagado.run(SMALL, sweep=design)
    pd.testing.assert_frame_equal(results.summary, grid.summary)
    assert repr(results) == repr(grid)
    assert drawn(results.plot("brier", x="inquiry_accuracy").axes[0]) == drawn(grid.plot("brier").axes[0])
    gaps = pd.DataFrame({"name": ["few", "usual"], "agents": [2, None]}).set_index("name")
    summary = lagado.run(SMALL, sweep={"size": gaps, "steps": [1]}).summary
    assert summary[["size", "agent_count"]].to_numpy().tolist() == [["few", 2], ["usual", 4]]
    with pytest.raises(InputError, match="a row for each cell"):
        lagado.run(sweep=design[:0])


def test_the_methods_give_what_it_takes_to_run_it_again(grid):
    text = grid.methods()
    for part in (f"Lagado {lagado.__version__}", "5 trials in each of 6 cells", "seed `1`", "Kappel (2021)"):
        assert part in text
    for row in ("| `agents` | `3`; `5` |", "| `steps` | `3` |", "| `schedule` | `simultaneous` |"):
        assert row in text


def test_the_methods_say_which_case_has_which_settings():
    cases = [{"name": "usual"}, {"name": "short", "steps": 2, "trust_update": "fixed"}]
    event = [{"step": 1, "join": {"name": "Ada"}}]
    text = lagado.run(SMALL, sweep={"rule": cases, "agents": [3, 5]}, event=event).methods()
    assert "varying `rule` (with `steps`, `trust_update`) and `agents`," in text
    assert "| `usual` | `3` | `expectation` |\n| `short` | `2` | `fixed` |" in text
    assert "| `event 1` | `step = 1, join = {name = Ada}` |" in text


@pytest.mark.parametrize("trial", [1, 40])
def test_the_command_shows_the_trial_that_a_file_names(tmp_path, trial):
    (tmp_path / "s.toml").write_text(f"agents = 5\ntrials = 3\nseed = 1\ntrial = {trial}")
    output = CliRunner().invoke(app, ["run", str(tmp_path / "s.toml")], catch_exceptions=False).output
    assert f"in trial {trial}" in output
    (row,) = (line for line in output.splitlines() if "brier" in line)
    assert row.split()[-1] == f"{finished(agents=5, seed=1, trial=trial).measures['brier']:.4f}"


@pytest.mark.slow
def test_the_example_notebook_shows_something_readable_for_each_cell():
    manager, client = start_new_kernel(kernel_name="python3", startup_timeout=180)
    shown = []
    try:
        for cell in json.loads((ROOT / "batch/notebook.ipynb").read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                messages = []
                reply = client.execute_interactive(
                    "".join(cell["source"]), timeout=600, output_hook=messages.append
                )
                assert reply["content"]["status"] == "ok", reply["content"]
                shown += [
                    each["content"]["data"] for each in messages if each["msg_type"] == "execute_result"
                ]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert shown[0]["text/plain"].startswith("Society of 20 agents")
    richest = [next(iter(data.keys() - {"text/plain"})) for data in shown[1:]]
    assert richest == ["text/html", "image/png", "text/html", "text/markdown"]
