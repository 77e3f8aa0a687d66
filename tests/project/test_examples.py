"""Every example in batch/ and in the docs, at a small size, and the numbers that the docs give for them."""

import importlib
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import lagado
from drivers import ROOT
from files.laputa_samples import batch
from lagado.cli import app
from lagado.cli.agents import run_agent_files
from lagado.experiment.runner import experiment_of
from lagado.studies.pallavicini import READINGS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
STATED = re.compile(r"^([^\s=]+(?:\(.*\)|, \S+)?)  # (\d+(?:\.\d+)?)\b", re.MULTILINE)  # f(x)  # 0.932
PRINTING = ("files.md", "responding.md")  # whose blocks of text are what their examples print
LONG = ("recipes.md", "deception.md", "pallavicini.md", "writing-an-agent.md")
SMALL = {"run": ["--set", "trials=2"], "reproduce": ["--trials", "2"]}


def as_rounded(text, error=0.0):
    """A rare trial is chaotic, and ends otherwise on another processor. So a mean is allowed some error."""
    return pytest.approx(float(text), abs=0.51 * 10 ** -len(text.partition(".")[2]) + error / 4)


def run_command(line):
    words = shlex.split(line, comments=True)[1:]
    if words[0] != "dashboard":  # which the browser tests start
        done = CliRunner().invoke(app, words + SMALL.get(words[0], []), catch_exceptions=False)
        assert done.exit_code == 0, done.output


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name in LONG)) for page in PAGES],
)
def test_the_examples_and_links_of_a_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "batch", "batch")
    (tmp_path / "study.batch").write_text(batch())
    text, namespace = page.read_text("utf-8"), {}
    for name, language, code in BLOCK.findall(text):
        if language == "toml":
            (tmp_path / code.split()[1]).write_text(code, "utf-8")
        elif language == "csv":
            (tmp_path / name).write_text(code, "utf-8")
        elif language == "python":
            exec(code, namespace)
            for expression, stated in STATED.findall(code):
                assert np.ravel(eval(expression, namespace))[0] == as_rounded(stated), expression
        elif language == "text" and page.name in PRINTING:
            assert " ".join(code.split()) in " ".join(capsys.readouterr().out.split())
        elif language == "sh":
            for line in re.findall(r"^lagado .*", code, re.MULTILINE):
                run_command(line)
    for path in tmp_path.glob("*.toml"):
        assert len(lagado.run(path, trials=2).trials) >= 2
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


# For each experiment: a passage of its page, with {} for each number, and the cell and measure of each.
HEADLINES = {
    "fact-checker": (
        "she brings them to {} from step 1, to {} from step 5 and to {} from step 10",
        [({"arrival": step, "reputation": "good"}, "mean_credence[others]") for step in (1, 5, 10)],
    ),
    "echo-chambers": (
        "Homophily rises from {} to {} at `unfollow_below = 0.5` with no rewiring, and to {} even",
        [
            ({"unfollow_below": below, "rewire": rewire}, "homophily")
            for below, rewire in ((0, "none"), (0.5, "none"), (0.5, "random"))
        ],
    ),
    "assertion": (
        "| 15 | 0.99 | {} | {} |",
        [({"steps": 15, "threshold": each}, "veritistic_value_change") for each in ("0.99", "0.51")],
    ),
    "overconfidence": (
        "Calibrated agents end at {}.",
        [({"overconfidence": 0, "society": "alone"}, "veritistic_value")],
    ),
    "networks": (
        "| `complete` | 19 | 1 | {} | {} |",
        [({"network": "complete", "threshold": each}, "veritistic_value") for each in ("0.500001", "0.8")],
    ),
    "jury": (
        "Eleven who speak when 80% sure reach {}. Eleven who speak when 55% sure reach {},",
        [({"agents": 11, "jurors": f"speak when {sure}% sure"}, "majority") for sure in (80, 55)],
    ),
    "two-point-trust": (
        "Olsson's agent scores {}, Bovens and Hartmann's {}, and the fixed one {}.",
        [
            ({"inquiry_accuracy": 0.7, "model": model}, "brier")
            for model in ("Olsson", "Bovens and Hartmann", "fixed")
        ],
    ),
    "track-records": (
        "| 10 | {} | {} | {} | {} |",
        [
            ({"steps": 100, "answers": answers}, measure)
            for answers in ("never revealed", "revealed")
            for measure in ("polarization", "alignment")
        ],
    ),
    "wary-readers": (
        "Three liars bring the standard agent to {}, and her to {}.",
        [({"liars": 3, "others": others}, "veritistic_value[others]") for others in ("standard", "wary")],
    ),
    "zollman": (
        "Nine on a ring reach the truth in {} of trials, and nine who all hear each other in {}.",
        [({"agents": 9, "network": network}, "true_consensus") for network in ("ring", "complete")],
    ),
}


def results_of(path, chosen, **keys):
    """Of only some of its cells, with all their trials."""
    for agents in ("tempering", "recipes/scientist", "recipes/wary_reader"):
        if f"{agents.rpartition('/')[2]}.py" in path.read_text("utf-8"):
            run_agent_files([ROOT / f"batch/{agents}.py"])
    whole = experiment_of(path, keys)
    cells = tuple(cell for cell in whole.cells if any(each.items() <= cell.labels.items() for each in chosen))
    return lagado.run(replace(whole, cells=cells, record=()))


def assert_gives(results, cell, measure, stated):
    row = results.summary.iloc[results.cell(cell)]
    assert row[measure] == as_rounded(stated, row[f"{measure}_se"]), (cell, measure)


def numbers_in(page, passage):
    text = " ".join((ROOT / "docs" / page).read_text("utf-8").split())
    return re.search(r"(\d+(?:\.\d+)?)".join(map(re.escape, passage.split("{}"))), text).groups()


@pytest.mark.slow
@pytest.mark.parametrize("recipe", HEADLINES)
def test_a_recipe_is_compiled_and_gives_its_headline_numbers(recipe, capsys):
    passage, claims = HEADLINES[recipe]
    results = results_of(ROOT / f"batch/recipes/{recipe}.toml", [cell for cell, _ in claims])
    for (cell, measure), stated in zip(claims, numbers_in("recipes.md", passage), strict=True):
        assert_gives(results, cell, measure, stated)
    assert "in Python" not in capsys.readouterr().err


@pytest.mark.slow
def test_the_study_gives_its_numbers_for_those_who_trust_each_other():
    stated = numbers_in("pallavicini.md", "| Undecided group, both trusts 0.8–0.9 | {} | {} | {} |")
    cell = {"group": "undecided", "development": "both vary", "low": 0.8}
    for reading, number in zip(("literal", "laputa", "truthful"), stated, strict=True):
        keys = READINGS[reading] | {"trials": 2000}
        assert_gives(
            results_of(ROOT / "batch/pallavicini.toml", [cell], **keys), cell, "polarization", number
        )


@pytest.mark.slow
def test_the_tutorial_gives_its_table():
    honest = {"group": "undecided", "links": "no link misleads"}
    results = results_of(ROOT / "batch/cures.toml", [honest])
    text = (ROOT / "docs/writing-an-agent.md").read_text("utf-8")
    for rule in results.summary["rule"]:
        row = re.search(rf"^\| {rule}(?::[^|]*)? \|(.*)", text, re.MULTILINE)[1].replace("|", " ").split()
        for measure, stated in zip(
            ("polarization", "veritistic_value", "brier", "false_consensus"), row[:4], strict=True
        ):
            assert_gives(results, {"rule": rule}, measure, stated)


@pytest.mark.slow
def test_the_fit_is_as_stated(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "batch/recipes/fitting.py"))["main"]()
    stated = numbers_in("recipes.md", "The fit is {}, and leaves an error of {},")
    printed = re.findall(r"\d\.\d+", capsys.readouterr().out)
    assert list(map(float, printed)) == list(map(as_rounded, stated))


def test_the_fit_matches_answers_to_steps_whatever_the_order_of_the_rows():
    predicted = runpy.run_path(str(ROOT / "batch/recipes/fitting.py"))["predicted"]
    table = pd.DataFrame({"participant": 1, "step": [3, 1, 1], "source": ["Cy", "Ada", "Bo"], "report": 1})
    assert np.exp(predicted(table, 0)).tolist() == pytest.approx([27, 9, 9])  # Each trust starts at 3 to 1.


@pytest.mark.parametrize("path", sorted((ROOT / "batch").glob("*.toml")), ids=lambda path: path.name)
def test_an_experiment_in_batch(path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "batch")
    importlib.import_module("tempering")
    assert lagado.run(path, trials=2, workers=1).summary["polarization"].between(0, 0.5).all()


def test_the_tutorial_shows_the_agent_that_ships():
    shipped = (ROOT / "batch/tempering.py").read_text("utf-8")
    assert shipped[shipped.index("import lagado") :] in (ROOT / "docs/writing-an-agent.md").read_text("utf-8")


@pytest.mark.parametrize(("script", "shown"), [("mesa_batch", "polarization"), ("readers", "own_tests")])
def test_a_script_in_batch(script, shown):
    line = [sys.executable, "-c", f"import {script}; {script}.main(1)"]
    assert shown in subprocess.check_output(line, cwd=ROOT / "batch", text=True)


@pytest.mark.slow
@pytest.mark.parametrize("subject", runpy.run_path(str(ROOT / "batch/benchmark/__main__.py"))["SUBJECTS"])
def test_a_benchmark_runs(subject):
    line = [sys.executable, "-c", f"import {subject}; {subject}.main(quick=True)"]
    assert subprocess.check_output(line, cwd=ROOT / "batch/benchmark", text=True).strip()
