import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import PROGRAM, ROOT

# The package of the build if it has one. Otherwise its sources, which are enough for the plots.
sys.path += [str(Path(PROGRAM).parent / "python"), str(ROOT / "python")]


def pytest_configure(config):
    config.addinivalue_line("markers", "long: too slow for the quick tests")


@pytest.fixture
def loup(tmp_path, monkeypatch):
    """Runs the program in the test's own folder and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, env=None, **options):
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True,
                              env={**os.environ, **(env or {})}, timeout=300, **options)
        assert status is None or done.returncode == status, done.stderr
        return done
    return run
