"""The commands of docs/tutorials/glass.md and chains.md, with shorter runs."""

from pathlib import Path

import numpy as np

from sweeps import numbers, saved, tutorial_commands


def test_swaps_speed_up_a_glass_former_ever_more_as_it_cools(loup):
    study, susceptibility = tutorial_commands("glass")
    loup(*study, "--set=system.cells=[3,3,3]", "--set=N=108", "--set=stage.equilibrate.steps=10000",
         "--set=stage.measure.steps=30000")
    times = numbers(saved("summary.csv", "glass-sweep"), "scattering.relaxation_time")
    plain, swapped = np.reshape(times, (5, 2)).T
    # In so small a box the cold times scatter by a factor of three, and long ones are unknown.
    assert 1 < swapped[0] < plain[0] < 7 and swapped[0] < swapped[2] < swapped[4] < 100
    assert not plain[2] < 1.5 * swapped[2] and not plain[4] < 3 * swapped[4]
    loup(*susceptibility)
    assert {path.name for path in Path("glass-sweep").glob("*.png")} == {
        "scattering.png", "scattering.relaxation_time-vs-inverse-T.png", "overlap.chi4.png"}


def test_a_lone_chain_is_larger_than_one_in_a_melt_and_grows_faster(loup):
    study, between = tutorial_commands("chains")
    log = loup(*study, "--set=beads=256", "--set=stage.equilibrate.steps=20000",
               "--set=stage.measure.steps=60000").stderr
    assert "wrote chains-sweep/internal-distances.png" in log
    loup(*between)
    rows = saved("summary.csv", "chains-sweep")
    alone, middle, melt = (np.array(numbers([row for row in rows if row["rho"] == rho],
                                            "chain-size.radius_of_gyration"))
                           for rho in ("0.001", "0.2", "0.85"))
    assert (alone[:3] > middle[:3]).all() and (middle[:3] > melt[:3]).all()
    # The whole study gives 0.673 and 0.578 from 8 to 32 beads.
    np.testing.assert_allclose([np.log(size[2] / size[0]) / np.log(4) for size in (alone, melt)],
                               [0.673, 0.578], atol=0.04)
