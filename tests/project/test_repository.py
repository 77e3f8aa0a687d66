"""What a checkout holds."""

from pathlib import Path

from lagado.studies.groups import STUDY_FILE

ROOT = Path(__file__).parents[2]


def test_no_symbolic_link():
    """Git on Windows checks one out as a line of text."""
    inner = [path for folder in ("batch", "docs", "model", "tests") for path in (ROOT / folder).rglob("*")]
    assert [path for path in [*ROOT.glob("[!.]*"), *inner] if path.is_symlink()] == []


def test_the_study_in_batch_is_the_one_that_is_installed():
    assert (ROOT / "batch/pallavicini.toml").read_text("utf-8") == STUDY_FILE.read_text("utf-8")
