"""Displacements by type and wave number, their fluctuations, and inherent structures."""
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from runs import Run
from studies import (EVERY_FRAME, MIXTURE, SPHERES, Found, analysis,
                     assert_same_on_threads_and_resumed, refusal, results, stage)
from support import ROOT, datasets, read

GLASS = (analysis("msd") + analysis("scattering", "every = 10\nwave_number = [3, 7.25]")
         + analysis("non-gaussian") + analysis("overlap", "every = 10\ndistance = 0.25"))


def test_each_curve_is_the_plain_mean_over_particles_and_origins(loup):
    run = Run(loup, EVERY_FRAME + MIXTURE + stage(100) + stage(400) + GLASS)
    found = results(loup)
    types = read(run.file, "particles/trajectory/species/value")[0]
    path = run.unwrapped[11:] - run.unwrapped[11:].mean(axis=1, keepdims=True)
    for row, lag in (1, 1), (7, 7), (15, 15), (18, 20):
        # From lag 16 on, every second sample is an origin.
        moves = (path[lag:] - path[:-lag])[::1 if lag < 16 else 2]
        squares = (moves**2).sum(axis=2)
        for suffix, chosen in ("", types > 0), ("_1", types == 1), ("_2", types == 2):
            r2 = squares[:, chosen]
            assert found["msd"].columns["msd" + suffix][row] == pytest.approx(r2.mean(), 1e-9)
            assert found["non-gaussian"].columns["alpha2" + suffix][row] == pytest.approx(
                0.6 * (r2**2).mean() / r2.mean()**2 - 1, abs=1e-9)
            for name, k in ("f_k1", 3), ("f_k2", 7.25):
                assert found["scattering"].columns[name + suffix][row] == pytest.approx(
                    np.cos(k * moves[:, chosen]).mean(), abs=1e-9)
        overlap = (squares < 0.25**2).mean(axis=1)
        assert found["overlap"].columns["overlap"][row] == pytest.approx(overlap.mean())
        assert found["overlap"].columns["chi4"][row] == pytest.approx(256 * overlap.var(), abs=1e-8)
    assert list(found["msd"].values) == ["diffusion", "window_start", "window_end", "diffusion_1",
                                         "diffusion_2"]
    assert found["scattering"]["relaxation_time_k2"] < found["scattering"]["relaxation_time_k1"]
    overlap = found["overlap"]
    assert 0.3 < overlap["peak_time"] / overlap["relaxation_time"] < 3  # from only 40 origins
    assert overlap["peak_chi4"] == overlap.columns["chi4"][round(overlap["peak_time"] / 0.05)]

    again = json.loads(loup("analyze", run.file, "--json").stdout)["analyses"]
    for name, entry in again.items():
        for column, values in Found(entry).columns.items():
            np.testing.assert_allclose(values, found[name].columns[column], atol=1e-9)


def test_two_kinds_of_free_brownian_particle_have_the_analytic_curves(loup):
    """Half of them diffuse with D = 1 and half with 1/4, so α2 = <D²> / <D>² - 1 = 0.36."""
    Run(loup, MIXTURE.split("[pair]")[0].replace("0.7, 0.3", "0.5, 0.5")
        + stage(4000, keys="brownian = { temperature = 1, gamma = [1, 4] }", dt=0.001)
        + analysis("msd", "stage = 1\nevery = 2\nremove_drift = false")
        + analysis("non-gaussian", "stage = 1\nevery = 2\nremove_drift = false")
        + analysis("scattering", "stage = 1\nevery = 2\nremove_drift = false\nwave_number = 4"))
    found = results(loup)
    for suffix, diffusion in ("_1", 1), ("_2", 0.25):
        assert found["msd"]["diffusion" + suffix] == pytest.approx(diffusion, rel=0.05)
        assert found["scattering"]["relaxation_time" + suffix] == pytest.approx(
            1 / (16 * diffusion), rel=0.05)
        assert abs(found["non-gaussian"].columns["alpha2" + suffix][1:16]).max() < 0.02
    np.testing.assert_allclose(found["non-gaussian"].columns["alpha2"][1:16], 0.36, atol=0.03)


def test_an_inherent_structure_is_what_a_minimising_stage_finds(loup):
    deck = 'precision = "double"\n' + SPHERES + stage(200, 0.25)
    watched = Run(loup, deck + analysis("inherent-structure", "every = 100\nstage = 2"))
    found = results(loup)["inherent-structure"]
    quenched = Run(loup, deck + "[[stage]]\nsteps = 20000\ndt = 0.005\nminimize = true\n",
                   "output.frame_precision=double", "output.frames_every=500", name="quenched")
    assert found.samples == 2 and found.note == ""
    assert found.columns["energy"][1] == pytest.approx(quenched.thermo["potential_energy"][-1],
                                                       abs=1e-9)
    moves = quenched.unwrapped[-1] - quenched.unwrapped[1]
    assert found.columns["displacement"][1] == pytest.approx(np.sqrt(3 * (moves**2).mean()), 1e-3)
    assert found["mean_energy"] == pytest.approx(found.columns["energy"].mean())

    Run(loup, deck, name="plain")
    assert datasets("plain.h5md").items() < datasets(watched.file).items()

    frames = Run(loup, deck, "output.inherent_frames=true", "output.frame_precision=double",
                 "output.frame_fields=['force']", name="frames")
    np.testing.assert_allclose(frames.unwrapped[-1], quenched.unwrapped[-1], atol=1e-3)
    assert abs(frames.force).max() < 1e-5
    assert read(frames.file, "observables/potential_energy/value")[-1] == found.columns["energy"][1]
    np.testing.assert_array_equal(frames.thermo["pressure"], watched.thermo["pressure"])


def test_a_minimisation_that_is_cut_short_is_noted(loup):
    Run(loup, SPHERES + stage(100, 0.25) + analysis("inherent-structure",
                                                    "every = 50\nmax_steps = 3\nstage = 2"))
    found = results(loup)["inherent-structure"]
    assert found.note.startswith("2 of the samples have not")
    assert not found.values["mean_energy"]["settled"]
    assert "needs the forces of the run" in loup("analyze", "run.h5md", "inherent-structure",
                                                 status=2).stderr


def test_threads_and_restarts_change_no_bit(loup):
    deck = (EVERY_FRAME + MIXTURE.replace("4, 4, 4", "7, 7, 7") + stage(20) + stage(100) + GLASS
            + analysis("inherent-structure", "every = 40\nmax_steps = 30"))
    assert_same_on_threads_and_resumed(loup, deck, "stage.2.steps", 50)


@pytest.mark.parametrize("tables, words", [
    (analysis("scattering", "wave_number = []"), "wave_number: is empty"),
    (analysis("scattering", f"wave_number = {list(range(1, 14))}"), "at most 12"),
    (analysis("scattering", "wave_number = [7, -1]"), "wave_number"),
    (analysis("inherent-structure", 'minimizer = "fir"'), "did you mean fire"),
    ('[[stage.wall]]\nstyle = "reflect"\naxis = "z"\nlow = -1\n' + analysis("inherent-structure"),
     "reflecting walls")])
def test_bad_keys_are_refused(loup, tables, words):
    assert words in refusal(loup, MIXTURE + stage(10) + stage(100) + tables,
                            "system.boundary=['periodic','periodic','open']")


def test_a_checkpoint_from_before_the_results_by_type_goes_on_without_them(loup):
    shutil.copytree(ROOT / "tests/samples/format-1-correlations", ".", dirs_exist_ok=True)
    deck = Path("run.toml").read_text()
    Run(loup, deck, "stage.steps=80", options=("--resume",))
    Run(loup, deck, "stage.steps=80", name="whole")
    resumed, whole = results(loup), results(loup, "whole.h5md")
    for name, column in ("msd", "msd"), ("scattering", "f"):
        assert list(resumed[name].columns) == ["time", column] != list(whole[name].columns)
        np.testing.assert_allclose(resumed[name].columns[column], whole[name].columns[column],
                                   atol=1e-9)
