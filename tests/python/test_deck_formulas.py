"""[variables], and formulas in place of a deck's numbers."""
import csv
import io
import math
import re
from pathlib import Path

import pytest

from support import assert_same_run, read

TEMPLATE = """seed = {seed}
[system]
lattice = "fcc"
density = {density}
cells = [{cells}, {cells}, 3]
temperature = {start}
[pair]
cutoff = 2.5
[[group]]
name = "some"
ids = [[1, {last_id}]]
[[stage]]
steps = {steps}
dt = 0.005
thermostat = {{ style = "bussi", temperature = [{start}, {hold}], tau = 0.5 }}
[[stage]]
steps = 30
dt = 0.005
thermostat = {{ style = "bussi", temperature = {late}, tau = 0.5 }}
[[analysis]]
style = "rdf"
bins = {bins}
every = 10
[output]
thermo_every = 10
frames_every = 10
"""
PLAIN = TEMPLATE.format(seed=8, density=0.85, cells=4, start=1.5, last_id=16, steps=30, hold=0.75,
                        late=1.25, bins=40)
WITH_FORMULAS = TEMPLATE.format(
    seed='"2*n"', density='"rho"', cells='"n"', start='"hot"', last_id='"n^2"',
    steps='"10 * (0.3/0.1)"', hold='"T"', late='"late"', bins='"10*n"') + """[variables]
hot = "2 * T"
T = 0.75
rho = 0.85
n = 4
late = 1.25
spare = 1
idle = "spare + 1"
"""


@pytest.fixture(autouse=True)
def decks(loup):
    Path("plain.toml").write_text(PLAIN)
    Path("run.toml").write_text(WITH_FORMULAS)


def check(loup, *settings, deck="run.toml", status=0):
    return loup("check", deck, *(f"--set={text}" for text in settings), status=status)


def value_in(resolved, key):
    return float(re.search(rf"^{key} = (.*)$", resolved, re.MULTILINE)[1])


def test_formulas_give_the_run_of_their_values(loup):
    loup("run", "plain.toml")
    loup("run", "run.toml")
    assert_same_run("run.h5md", "plain.h5md")
    assert read("run.h5md", "parameters/settings") == read("plain.h5md", "parameters/settings")


@pytest.mark.parametrize("formula, value", [
    ("-T^2", -0.75**2), ("2^3^2", 512), ("2^-n", 1 / 16), ("+T - -1", 1.75),
    ("pi + PI", 2 * math.pi), ("log10(1000) * ln(T)", 3 * math.log(0.75)),
    ("tanh(T)", math.tanh(0.75)), ("min(T, rho) + max(n, hot)", 4.75),
    ("ternary(n == 4, 1, 1/(n - 4))", 1), ("1.e1 + 2e-1", 10.2)])
def test_values(loup, formula, value):
    assert value_in(check(loup, f"idle={formula}").stdout, "idle") == pytest.approx(value, 1e-15)


@pytest.mark.parametrize("setting", ["T=0.5", "variables.T=0.5", "T=n/8"])
def test_set_reaches_a_variable_and_what_follows_from_it(loup, setting):
    done = check(loup, setting, "seed=3")
    assert "[variables]" in done.stdout and "with --set" not in done.stderr
    assert [value_in(done.stdout, key) for key in ("T", "hot", "temperature", "seed")] == [
        0.5, 1, 1, 3]


@pytest.mark.parametrize("setting, message", [
    ("roh=1", "--set roh=1: the deck has no variable or key roh: did you mean rho?"),
    ("variables.roh=1", "the deck has no variable roh: did you mean rho?"),
    ("variables={T=1}", "set one variable at a time"),
    ("T=hot", "depends on itself: T -> hot -> T"),
    ("T=warm", 'run.toml with --set: variables.T: must be a number, not "warm"'),
    ("rho=-1", 'run.toml:4: system.density: must be a number above 0, not "rho", which is -1'),
    ("n=4.5", 'run.toml:5: system.cells: must be a whole number, not "n", which is 4.5')])
def test_bad_settings(loup, setting, message):
    assert message in check(loup, setting, status=2).stderr


def test_a_deck_without_variables_takes_none(loup):
    assert "unknown key T" in check(loup, "T=1", deck="plain.toml", status=2).stderr
    assert "no variable T" in check(loup, "variables.T=1", deck="plain.toml", status=2).stderr


def test_log_gives_one_warning(loup):
    done = check(loup, "system.temperature=log(100)")
    assert value_in(done.stdout, "temperature") == 2
    assert done.stderr.count("write ln or log10") == 1


@pytest.mark.parametrize("settings, unused", [
    ([], []), (["T=1"], []), (["spare=2"], ["spare"]), (["spare=2", "late=idle"], []),
    (["rho=0.8", "system.density=0.9"], ["rho"])])
def test_a_setting_that_changes_nothing_gets_a_warning(loup, settings, unused):
    assert re.findall(r"variables\.(\w+): changes nothing", check(loup, *settings).stderr) == unused


def test_a_variable_that_only_sets_the_start_gets_a_warning(loup):
    assert "only sets" not in check(loup, "T=1").stderr
    Path("start.toml").write_text(WITH_FORMULAS.replace('["hot", "T"]', "1"))
    assert "only sets the first velocities" in check(loup, "T=1", deck="start.toml").stderr
    barostat = "stage.2.barostat={pressure=1,tau=1}"
    assert "only sets" not in check(loup, barostat).stderr
    assert "only sets the start" in check(loup, barostat, "rho=0.8").stderr


def test_vary_reaches_a_variable(loup):
    table = list(csv.DictReader(io.StringIO(
        loup("sweep", "run.toml", "--vary", "T=0.5,1").stdout)))
    assert [row["T"] for row in table] == ["0.5", "1"]
    first = [read(row["file"], "thermo/temperature/value")[0] for row in table]
    assert first == pytest.approx([1, 2])


def test_a_resume_is_judged_by_values(loup):
    loup("run", "run.toml", "--set=stage.2.steps=0", "--set=analysis.rdf.stage=1")
    more = "--set=analysis.rdf.stage=1", "--set=late=2"
    refused = loup("run", "run.toml", "--resume", *more, "--set=rho=0.8", status=2).stderr
    assert "system.density was 0.85 and is now 0.8" in refused
    log = loup("run", "run.toml", "--resume", *more, "--set=system.density=1.7/2").stderr
    assert "variables.late was 1.25 and is now 2.0" in log
    loup("run", "run.toml", *more, "--set=output.file=whole.h5md")
    for name in "thermo/pressure/value", "particles/trajectory/position/value":
        assert (read("run.h5md", name) == read("whole.h5md", name)).all()


def test_analyze_knows_the_variables(loup):
    loup("run", "run.toml")
    expected = loup("analyze", "run.h5md", "plain.toml").stdout
    assert loup("analyze", "run.h5md", "run.toml").stdout == expected
    assert loup("analyze", "run.h5md", "--set=analysis.rdf.bins=n*10").stdout == expected


@pytest.mark.parametrize("formula", ["log10(10)", "tanh(1)", "pi", "min(1,2)", "+1"])
def test_scripts_keep_to_what_lammps_has(loup, formula):
    Path("in.test").write_text(f"print $({formula})\n")
    loup("-in", "in.test", status=2)
