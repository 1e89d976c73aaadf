"""Kinds of system that have paths of their own through the engine, and the tools that time them."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits
from support import ROOT

COMPARE = runpy.run_path(str(ROOT / "tools/compare"))
COLLOID = """
    [system]
    positions = [[8, 8, 8], [8, 8, 14]]
    types = [2, 2]
    box = [16, 16, 20]
    temperature = 1
    fill = [{ lattice = "fcc", density = 0.7, region = { shape = "block", low = [0, 0, 0], high = [16, 16, 4] } }]
    [pair]
    cutoff = 2.5
    coeff = [{ types = [2, 2], sigma = 5, cutoff = 9.5 }]
    [[stage]]
    steps = 100
    dt = 0.004
    """  # noqa: E501
GAS = """
    system = { lattice = "fcc", density = 0.01, cells = [6, 6, 6], temperature = 2 }
    pair = { cutoff = 2.5 }
    stage = [{ steps = 100, dt = 0.01, thermostat = { style = "langevin", temperature = 2, tau = 5 } }]
    """  # noqa: E501
STAGES = """
    system = { box = [7, 7, 7], fill = [{ density = 0.7 }], temperature = 1 }
    pair = { cutoff = 2.5 }
    stage = [{ steps = 200, minimize = true }, { name = "warm", steps = 1_000_000_000, dt = 0.002 },
             { name = "last", steps = 10, dt = 0.004 }, { steps = 10, minimize = true }]
    """
QUICK = "--threads=1", "--repeat=1", "--seconds=0.01", "--json=bench.json"


@pytest.mark.parametrize("deck", [COLLOID, GAS], ids=["size classes", "a skin that adapts"])
def test_the_bits_hold_on_threads_and_across_a_restart(loup, deck):
    assert_keeps_its_bits(loup, deck, steps=300)


def test_a_thick_skin_hides_no_blow_up(loup):
    """The two are thrown apart by less than half the skin, and no thermo row follows soon."""
    with pytest.raises(AssertionError, match="particles 1 and 2 collided"):
        Run(loup, """
            system = { positions = [[0, 0, 0], [2.0, 0, 0]], velocities = [[70, 0, 0], [-70, 0, 0]], boundary = "open" }
            pair = { cutoff = 1.1 }
            neighbors = { skin = 60 }
            stage = [{ steps = 1000, dt = 0.01 }]
            output = { thermo_every = 1000 }
            """)  # noqa: E501


def test_bonds_of_many_types_and_both_styles_in_one_batch(loup):
    random = np.random.default_rng(5)
    count, types = 300, 40
    steps = random.normal(size=(count, 3))
    places = np.cumsum(steps / np.linalg.norm(steps, axis=1)[:, None], axis=0)
    kinds, stiffness = random.integers(types, size=count - 1), random.uniform(5, 30, types)
    coeffs = ", ".join(f'{{ type = {t + 1}, style = "{"fene" if t % 2 else "harmonic"}", '
                       f"k = {stiffness[t]}, length = 1.5 }}" for t in range(types))
    bonds = [[n + 1, n + 2, int(kind) + 1] for n, kind in enumerate(kinds)]
    run = Run(loup, f"""
        system = {{ positions = {places.tolist()}, bonds = {bonds}, boundary = "open" }}
        bonds = {{ coeff = [{coeffs}] }}
        stage = [{{ steps = 0 }}]""", *FULL)
    pull = stiffness[kinds] * np.where(kinds % 2, 1 / (1 - 1 / 1.5**2), 1 - 1.5)
    on_first = pull[:, None] * np.diff(places, axis=0)
    expected = np.pad(on_first, [(0, 1), (0, 0)]) - np.pad(on_first, [(1, 0), (0, 0)])
    np.testing.assert_allclose(run.force[0], expected, 0, 1e-10)


def test_the_structure_factor_of_a_few_particles_in_a_vast_box(loup):
    """An edge holds 20,000 waves. Two particles have S(k) = 1 + sin(kr) / kr, on average."""
    Run(loup, """
        system = { positions = [[5000, 10, 20], [5000.6, 10.8, 20]], box = [12000, 12000, 12000] }
        stage = [{ steps = 0 }]
        analysis = [{ style = "structure-factor", range = 10, bins = 20, vectors = 2000 }]""")
    table = json.loads(loup("info", "run.h5md", "--json").stdout)["analyses"]["structure-factor"]
    k, s = (np.array(table["columns"][name]["value"]) for name in "ks")
    np.testing.assert_allclose(s, 1 + np.sin(k) / k, 0, 4 * np.sqrt(0.5 / 2000))


@pytest.mark.parametrize("flags, stage, dt", [
    ([], 'stage 3 ("last")', 0.004), (["--stage=warm"], 'stage 2 ("warm")', 0.002),
    (["--stage=1"], "stage 1", 0)])
def test_bench_names_the_stage_that_it_times(loup, flags, stage, dt):
    Path("run.toml").write_text(STAGES)
    printed = loup("bench", "run.toml", *QUICK, *flags).stdout
    assert f"run.toml, {stage};" in printed and "steps/s  tau/day" in printed
    (row,) = json.loads(Path("bench.json").read_text())["results"]
    assert row["steps_per_second"] == pytest.approx(row["median"] / row["particles"])
    assert row["time_per_day"] == pytest.approx(86400 * dt * row["steps_per_second"])


def test_bench_refuses_a_stage_that_is_not_there(loup):
    Path("run.toml").write_text(STAGES)
    assert "--stage cool" in loup("bench", "run.toml", "--stage=cool", status=2).stderr


@pytest.mark.parametrize("name", COMPARE["WORKLOADS"]["cases"])
def test_each_workload_of_compare_is_a_script_that_loup_accepts(loup, name):
    COMPARE["write_workload"](COMPARE["WORKLOADS"]["cases"][name])
    *setup, last = Path("in.workload").read_text().splitlines()
    assert last.split()[0] in ("run", "minimize")
    Path("in.workload").write_text("\n".join([*setup, "run 2\n"]))
    assert "for 2 steps" in loup("-in", "in.workload").stdout
