"""The command in a terminal or pipe that cannot show every character."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("encoding", "shown"), [("cp1252", r"\u0141ód\u017a"), ("ascii", r"\u0141\xf3d\u017a")]
)
def test_what_stdout_cannot_encode_is_escaped(tmp_path, encoding, shown):
    (tmp_path / "Łódź.csv").write_text("source,target\nAda,Ben\nBen,Cy\n")
    finished = subprocess.run(
        [sys.executable, "-m", "lagado", "run", "--set", "network=Łódź.csv", "--set", "trials=5"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
        encoding=encoding,
    )
    assert finished.returncode == 0, finished.stderr
    assert shown in finished.stdout and "polarization" in finished.stdout
