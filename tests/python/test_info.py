"""What `loup info` leads with, and `loup run --quiet`."""

import re

import pytest

from support import assert_same_run, read
from sweeps import set_value, write_sweep_deck

MSD = '[[analysis]]\nstyle = "msd"\nevery = 2\n'


def test_info_leads_with_the_results(loup):
    loup("run", write_sweep_deck(MSD, 200))
    text = loup("info", "run.h5md").stdout
    assert text.startswith("run.h5md: finished")
    assert text.index("diffusion") < text.index("pressure")
    value, error = map(float, re.search(r" pressure +(\S+) \+- (\S+)", text).groups())
    mean = read("run.h5md", "thermo/pressure/value")[1:].mean()
    assert value == pytest.approx(mean, abs=error / 19)
    whole = loup("info", "run.h5md", "--all").stdout
    for words in "momentum_x", "pressure_xy", "written by":
        assert words in whole and words not in text
    assert re.findall("warning: .*", text) and sorted(re.findall("warning: .*", text)) == sorted(
        re.findall("warning: .*", whole))

    for value, error, shown in [
            (0.73024, 0.00123, "0.7302 +- 0.0012"), (1.23456, 0.0996, "1.23 +- 0.10"),
            (123456, 789, "123460 +- 790"), (-0.001, 0.5, "0.00 +- 0.50"), (2.5, 0, "2.5 "),
            (1.2345e-9, 2.1e-11, "1.234e-9 +- 0.021e-9"), (float("nan"), 1, "unknown")]:
        set_value("run.h5md", "msd/diffusion", value * (1 - 1e-15), error)
        assert re.search(f"diffusion +{re.escape(shown)}", loup("info", "run.h5md").stdout)


def test_quiet_keeps_only_warnings_and_errors(loup):
    cooling = ("--set=system.temperature=20", "--set=stage.1.thermostat.tau=3",
               "--set=stage.dt=0.002")
    loud = loup("run", write_sweep_deck(MSD, 3000, 4), *cooling, "--set=output.file=loud.h5md")
    quiet = loup("run", "run.toml", *cooling, "--quiet")
    assert quiet.stdout == "" and "drifted" in quiet.stderr
    assert quiet.stderr.splitlines() == re.findall("warning: .*", loud.stderr)
    assert_same_run("run.h5md", "loud.h5md")
    assert "exists" in loup("run", "run.toml", "--quiet", status=2).stderr
