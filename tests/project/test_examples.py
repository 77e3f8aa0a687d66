"""Every example in batch/ and in the docs, at a small size."""

import importlib
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import lagado
from drivers import ROOT
from files.laputa_samples import batch
from lagado.cli import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SMALL = {"run": ["--set", "trials=2"], "reproduce": ["--trials", "2"]}


def run_command(line):
    words = shlex.split(line, comments=True)[1:]
    if words[0] != "dashboard":  # which the browser tests start
        done = CliRunner().invoke(app, words + SMALL.get(words[0], []), catch_exceptions=False)
        assert done.exit_code == 0, done.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_and_links_of_a_page(page, tmp_path, monkeypatch):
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


@pytest.mark.parametrize(
    "subject",
    ["trials", "records", "drivers", "responding", "startup", "deception", "files", "dashboard", "phones"],
)
def test_a_benchmark_runs(subject):
    line = [sys.executable, "-c", f"import {subject}; {subject}.main(quick=True)"]
    assert subprocess.check_output(line, cwd=ROOT / "batch/benchmark", text=True).strip()
