"""Stages that run until a value has a wanted error bar."""
import os
import time
from pathlib import Path

import numpy as np
import pytest

from runs import Run
from studies import MIXTURE, analysis, info, refusal, results, stage
from support import assert_same_run, start, wait_until

OUTPUT = "output = { thermo_every = 10, frames_every = 500 }\n"
PRESSURE = 'until = { value = "pressure", error = 0.03, every = 10 }'
LATER = (stage(200, keys="shear = { amplitude = 0.05, period = 0.7 }") + stage(0)
         + analysis("rdf", "every = 30\nstage = [2, 3]") + analysis("msd", "stage = 2")
         + analysis("steinhardt", "stage = 4"))


def deck(steps, goal, rest=""):
    return OUTPUT + MIXTURE + stage(500, 1.5) + stage(steps, 1.5, goal) + rest


def steps_of(loup, file="run.h5md"):
    measured = info(loup, file)["stages"][1]
    return measured["last_step"] - measured["first_step"]


def test_the_run_is_that_of_a_deck_with_the_steps_that_it_took(loup):
    run = Run(loup, deck(10**9, PRESSURE, LATER))
    steps, pressure = steps_of(loup), info(loup)["stages"][1]["averages"]["pressure"]
    assert 320 < steps < 20_000 and info(loup)["finished"]
    assert 0.01 < pressure["error"] <= 0.03 and pressure["settled"]
    assert f"after {steps} steps, pressure is {pressure['value']:.6g}" in run.log
    Run(loup, deck(steps, "", LATER), name="fixed")
    assert_same_run("run.h5md", "fixed.h5md")
    rarer = Run(loup, deck(10**9, PRESSURE, LATER), "output.thermo_every=70", name="rarer")
    assert rarer.position.tobytes() == run.position.tobytes() and "fewer rows" in rarer.log
    assert "nothing to do" in Run(loup, deck(10**9, PRESSURE, LATER), options=("--resume",)).log


@pytest.mark.parametrize("name, wanted, keys", [("msd.diffusion", 0.04, ""),
                                                ("heat_capacity_v", 0.1, "every = 10, ")])
def test_a_value_of_an_analysis_or_of_fluctuations_ends_the_last_stage(loup, name, wanted, keys):
    Run(loup, deck(10**6, f'until = {{ value = "{name}", relative_error = {wanted}, {keys}'
                          "min_steps = 3000 }", analysis("msd")))
    found = results(loup)["msd"]
    value = found.values["diffusion"] if "." in name else info(loup)["stages"][1]["derived"][name]
    assert value["settled"] and value["error"] <= wanted * value["value"]
    assert 3000 < steps_of(loup) == 10 * found.samples < 100_000


def test_a_finished_run_can_be_given_a_goal_but_a_constant_meets_none(loup):
    Run(loup, deck(500, ""))
    Run(loup, deck(10**6, PRESSURE), options=("--resume",))
    assert 1000 < steps_of(loup) < 50_000
    assert "may be too small" in Run(loup, deck(2000, PRESSURE.replace("pressure", "volume"))).log


def test_a_goal_that_is_not_met_brings_a_warning_and_more_steps_can_follow(loup):
    assert "has not reached the error bar of 0.03" in Run(loup, deck(100, PRESSURE)).log
    Run(loup, deck(10**6, PRESSURE), options=("--resume",))
    Run(loup, deck(10**6, PRESSURE), name="whole")
    assert steps_of(loup) == steps_of(loup, "whole.h5md") < 10**6

    stricter = deck(10**6, PRESSURE.replace("0.03", "0.012"))
    run, whole = Run(loup, stricter, options=("--resume",)), Run(loup, stricter, name="whole")
    assert "resuming" in run.log
    assert info(loup)["stages"][1]["averages"]["pressure"]["error"] <= 0.012
    np.testing.assert_array_equal(run.thermo["pressure"], whole.thermo["pressure"])


@pytest.mark.long
def test_the_scatter_from_seed_to_seed_is_no_more_than_the_wanted_error(loup):
    text = deck(10**7, 'until = { value = "potential_energy", error = 0.008, every = 10 }')
    energies = []
    for seed in range(150):
        Run(loup, text, f"seed={seed}", "system.cells=[3,3,3]", "stage.1.steps=2000")
        energies.append(info(loup)["stages"][1]["averages"]["potential_energy"]["value"])
    assert 0.4 * 0.008 < np.std(energies, ddof=1) < 1.15 * 0.008


def test_kills_and_threads_change_no_bit(loup):
    text = deck(10**6, PRESSURE, stage(3000, 1.5, PRESSURE.replace("0.03", "0.05")) + stage(600))
    Run(loup, text, name="whole")
    Path("run.toml").write_text(text)
    options = "--resume", "--set=output.checkpoint_every=170", "--threads=2"

    def saved():
        return os.path.exists("run.h5md") and os.stat("run.h5md").st_mtime_ns

    for delay in 0.01, 0.02, 0.04, 0.04, 0.06, 0.1, 0.1:
        before = saved()
        with start("run", "run.toml", *options) as process:
            wait_until(lambda: process.poll() is not None or saved() != before)
            time.sleep(delay)
            process.kill()
    loup("run", "run.toml", *options)
    assert_same_run("run.h5md", "whole.h5md")

    # From a checkpoint before the goal was met, with an output that is already beyond.
    Run(loup, text, "stage.4.steps=500", f"output.checkpoint_every={400 + steps_of(loup)}")
    Path("run.h5md.checkpoint").unlink()
    Run(loup, text, options=("--resume",))
    np.testing.assert_array_equal(Run(loup, text, options=("--resume",)).thermo["pressure"],
                                  Run(loup, text, name="whole").thermo["pressure"])
    for change in "stage.3.dt=0.004", "stage.2.until.error=0.02", "stage.2.steps=999999":
        assert "cannot resume" in loup("run", "run.toml", "--resume", "--set", change,
                                       status=2).stderr


@pytest.mark.parametrize("goal, rest, words", [
    ('value = "presure", error = 1', "", "did you mean pressure"),
    ('value = "heat_capacity_p", error = 1', "", "there is no value heat_capacity_p"),
    ('value = "msd.diffusion", error = 1', "", "there is no analysis msd"),
    ('value = "msd.difusion", error = 1', analysis("msd"), "did you mean diffusion"),
    ('value = "msd.diffusion", error = 1', stage(50) + analysis("msd"), "no sample in this stage"),
    ('value = "rdf.g", error = 1', analysis("rdf"), "has no single values"),
    ('value = "pressure"', "", "until.error: is missing"),
    ('value = "pressure", error = 1, relative_error = 1', "", "give one of them"),
    ('value = "pressure", error = 1', "shear = { strain = 1 }", "cannot be combined with a ramp")])
def test_a_bad_goal_is_refused_before_the_first_step(loup, goal, rest, words):
    assert words in refusal(loup, deck(1000, f"until = {{ {goal} }}", rest))
