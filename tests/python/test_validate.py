"""tools/validate, tools/draw-docs, and the study of inputs/liquid.toml."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from loup.plot import panels, run
from support import PROGRAM, ROOT, read

STUDIES = tomllib.loads((ROOT / "tools/validation.toml").read_text(encoding="utf-8"))


def tool(name, folder, *arguments, status=0):
    done = subprocess.run([sys.executable, ROOT / "tools" / name, "--loup", PROGRAM,
                           "--folder", folder, *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def verdicts(done):
    """By study and quantity."""
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line[:1] == "|"]
    return {(row[0], row[2]): row[-1] for row in rows[2:]}


def test_every_short_study_agrees_with_its_published_values(tmp_path):
    done = tool("validate", tmp_path, "--short")
    found = verdicts(done)
    assert {study for study, _ in found} == {
        name for name in STUDIES if f"{name} is left out" not in done.stderr}
    assert done.stderr.count("is left out") <= 1  # the one whose configuration loup does not ship
    assert set(found.values()) == {"pass"}
    assert "short runs" in done.stdout


def test_every_validation_deck_belongs_to_a_study():
    decks = {study.get("deck", name) for name, study in STUDIES.items()}
    assert decks == {path.stem for path in (ROOT / "inputs/validation").glob("*.toml")}


@pytest.mark.parametrize("study, fault, failing", [
    ("nist", "pair.tail=false", {"u", "p"}),
    ("nist", "stage.measure.thermostat.temperature=0.9", {"u", "p"}),
    ("thol-truncated", "stage.measure.thermostat.style=berendsen", {"residual cv"}),
    ("thol-full-npt", "pair.tail=false", {"ρ"}),
    ("wca-shear", "stage.measure.thermostat.temperature=0.9", {"p"}),
    ("fcc-elastic", "stage.1.minimize.pressure=0.01", {"C11", "C12", "C44"}),
    ("cluster-13", "stage.1.steps=20", {"energy"}),
])
def test_a_short_study_fails_with_the_wrong_physics(tmp_path, study, fault, failing):
    done = tool("validate", tmp_path, "--short", study, "--set", fault, status=1)
    assert "status" not in done.stderr  # the run itself went well
    assert {name for (_, name), verdict in verdicts(done).items() if verdict == "FAIL"} == failing


def test_finished_runs_are_kept_but_never_pass_for_another_deck(tmp_path):
    first = tool("validate", tmp_path, "cluster-13")
    written = (tmp_path / "cluster-13.h5md").read_bytes()
    assert tool("validate", tmp_path, "cluster-13").stdout == first.stdout
    assert (tmp_path / "cluster-13.h5md").read_bytes() == written
    changed = "cluster-13", "--set", "pair.cutoff=19"
    refused = tool("validate", tmp_path, *changed, status=1)
    assert "cutoff" in refused.stderr and "FAIL" in refused.stdout
    tool("validate", tmp_path, *changed, "--overwrite")


def test_an_unknown_study_is_refused(tmp_path):
    assert "there is no study water" in tool("validate", tmp_path, "water", status=2).stderr


def test_the_tutorial_finds_the_values_that_it_promises(loup):
    loup("run", ROOT / "inputs/liquid.toml", "--threads=1", "--set=stage.measure.steps=15000")
    info = json.loads(loup("info", "liquid.h5md", "--json").stdout)
    for name, promised in ("potential_energy", -4.429), ("pressure", 0.99):
        found = info["stages"][-1]["averages"][name]
        assert abs(found["value"] - promised) < 4 * found["error"] < 0.1
    first, second = (info["analyses"][name]["values"]["diffusion"] for name in ("msd", "vacf"))
    # A run this short leaves the slope two blocks, too few for its error bar. Over seeds it
    # scatters by 3%, and the integral ends 5% low, before its slow tail.
    assert first["value"] == pytest.approx(second["value"], rel=0.15)


def test_the_tutorial_liquid_thins_under_shear(loup):
    loup("sweep", ROOT / "inputs/shear.toml", "--vary=rate=0.2,1.6",
         "--set=stage.measure.steps=25000")
    found = [json.loads(loup("info", path, "--json").stdout)["analyses"]["viscosity"]["values"]
             for path in sorted(Path().rglob("*.h5md"))]
    slow, fast = (values["viscosity"] for values in
                  sorted(found, key=lambda values: values["shear_rate"]["value"]))
    assert abs(slow["value"] - 2.2) < 4 * slow["error"] < 0.4
    assert abs(fast["value"] - 1.66) < 0.05


def test_the_tutorial_glass_is_elastic_at_first_and_then_yields(loup):
    loup("run", ROOT / "inputs/yielding.toml", "--set=system.cells=[5,5,5]",
         "--set=stage.cool.steps=10000", "--set=stage.shear.steps=100")
    values = json.loads(loup("info", "yielding.h5md", "--json").stdout)["analyses"]
    modulus = values["elastic-constants"]["values"]["shear_modulus"]["value"]
    strain, stress = (read("yielding.h5md", f"analysis/stress-strain/{name}")
                      for name in ("strain", "stress"))
    assert strain[-1] == pytest.approx(0.2) and 10 < modulus < 30
    assert 0.3 < np.polyfit(strain[:10], stress[:10], 1)[0] / modulus < 1.5
    assert 0.3 < stress.max() < 0.12 * modulus and np.diff(stress).min() < -0.05


def test_a_summary_leaves_out_the_energy_of_overlaps(loup, tmp_path):
    loup("run", ROOT / "inputs/liquid.toml", "--set=stage.2.steps=100", "--set=stage.3.steps=100")
    curve, = panels.thermo_curves(run.Run(tmp_path / "liquid.h5md"), ["potential_energy"], True)
    assert np.isnan(curve.y[0]) and np.nanmax(abs(curve.y)) < 500 and np.isfinite(curve.y[2:]).all()


@pytest.mark.long
def test_the_pictures_of_the_manual_can_be_drawn(tmp_path):
    tool("draw-docs", tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["orbits.png", "rope-and-cloth.png", "shear.png"]
    for name in names:
        red, _, blue = np.array(Image.open(tmp_path / name).convert("RGB"), int).T
        assert (red - blue > 60).sum() > 200 and (blue - red > 60).sum() > 200  # both have curves
