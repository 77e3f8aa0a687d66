import subprocess
import sys

import pytest

from lagado import memory

MIB = 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_a_ulimit_is_honoured():
    script = (
        "import resource, lagado.memory; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28));"
        "print(lagado.memory.available_memory())"
    )
    assert 128 * MIB < int(subprocess.check_output([sys.executable, "-c", script])) < 256 * MIB


@pytest.mark.parametrize(
    ("line", "root", "limit", "usage", "cache", "unlimited"),
    [
        ("0::/job/step", ".", "max", "current", "inactive_file", "max"),
        (
            "4:memory:/job/step",
            "memory",
            "limit_in_bytes",
            "usage_in_bytes",
            "total_inactive_file",
            2**63 - 4096,
        ),
    ],
)
def test_the_limit_of_an_enclosing_cgroup_is_honoured(
    tmp_path, monkeypatch, line, root, limit, usage, cache, unlimited
):
    (tmp_path / "cgroup").write_text(f"9:cpu:/\n{line}\n")
    for group, most in (("job", 100 * MIB), ("job/step", unlimited)):
        (folder := tmp_path / root / group).mkdir(parents=True)
        (folder / f"memory.{limit}").write_text(f"{most}\n")
        (folder / f"memory.{usage}").write_text(f"{70 * MIB}\n")
        (folder / "memory.stat").write_text(f"anon 5\n{cache} {20 * MIB}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.available_memory() == 50 * MIB
