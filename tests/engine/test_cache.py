"""The compile cache, in a copy of the package that has one small kernel more."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lagado
from drivers import command

KERNEL = """
from lagado.engine.compiler.kernels import kernel
from lagado.engine.compiler.structs import Struct, number

class Box(Struct):
    value = number()

@kernel
def scaled(box: Box) -> int:
    return max(box.value, 0) * 2
"""
IMPORT = "from lagado.engine import small"
SHOW = "print(small.scaled(small.Box(value=5)))"


@pytest.fixture
def play(tmp_path):
    package = tmp_path / "lagado"
    shutil.copytree(
        Path(lagado.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__", "dash*")
    )
    (package / "engine" / "small.py").write_text(KERNEL)

    def play(between="", **variables):
        """What the kernel gives, and whether it had to be compiled."""
        variables |= {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        program = "\n".join([IMPORT, between, SHOW])
        done = subprocess.run(
            [sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return int(done.stdout), "Compiling" in done.stderr

    return play


@pytest.mark.slow
def test_an_edit_after_import_is_never_stored_under_the_new_source(play):
    edit = f"open(small.__file__, 'w').write({KERNEL.replace('* 2', '* 30')!r})"
    assert play(edit) == (10, True)
    assert play(NUMBA_DISABLE_JIT="1") == (150, True)
    assert play() == (150, False)
    assert play(NUMBA_CPU_FEATURES="") == (150, True)


@pytest.mark.slow
def test_an_entry_that_cannot_be_read_or_written_is_a_miss(play, tmp_path):
    assert play() == (10, True)
    (entry,) = (tmp_path / "cache").rglob("*.nbc")
    whole = entry.read_bytes()
    for damaged in (b"", whole[:1000] + bytes(1000) + whole[2000:]):
        entry.write_bytes(damaged)
        assert play() == (10, True)
    entry.unlink()
    entry.mkdir()
    assert play() == (10, True)
    assert [*entry.parent.iterdir()] == [entry]


@pytest.mark.slow
def test_a_ready_made_agent_is_read_back_by_another_process():
    words = "run", "--set", "agent_class=Averager", "--set", "trials=2", "--set", "seed=1"
    first, second = command(*words), command(*words)
    assert (second.returncode, second.stdout) == (0, first.stdout), second.stderr
    assert "Compiling" not in second.stderr
