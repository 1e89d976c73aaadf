"""The means over seeds and the critical point, against NumPy and made-up results."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import read
from sweeps import cells, numbers, printed, saved, set_value, write_sweep_deck

MSD = '[[analysis]]\nstyle = "msd"\nevery = 2\n'
SLAB = '[[analysis]]\nstyle = "profile"\nslab = true\nbins = 4\nevery = 10\n'
CRITICAL = 1.1, 0.32


def mean_and_error(values):
    return np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(len(values))


def test_values_are_means_with_the_error_of_their_spread(loup):
    runs = printed(loup("sweep", write_sweep_deck(MSD, 100), "--vary=T=1,2", "--seeds=1:3"))
    loup("sweep", "run.toml", "--vary=T=3", "--seeds=1")
    cold, hot, alone = saved("summary.csv")
    assert list(cold) == ["T", "seeds", *list(runs[0])[4:]]
    for row, seeds in (cold, runs[:3]), (hot, runs[3:]):
        for name in "pressure", "msd.diffusion":
            mean, error = mean_and_error(numbers(seeds, name))
            assert float(row[name]) == pytest.approx(mean, rel=1e-12)
            assert float(row[f"{name}_error"]) == pytest.approx(error, rel=0.006)
    assert cells([alone], "seeds", "pressure_error") == [
        ("1", saved("averages.csv")[-1]["pressure_error"])]


def test_curves_of_different_lengths(loup):
    loup("sweep", write_sweep_deck(MSD, 60), "--seeds=1,2")
    loup("sweep", "run.toml", "--seeds=3", "--set=steps=200")
    *short, long = (read(f"run-sweep/point-{k}.h5md", "analysis/msd/msd") for k in (1, 2, 3))
    table, count = saved("curves/msd.csv"), len(short[0])
    mean, error = mean_and_error([*short, long[:count]])
    assert cells(table, "seeds") == ["3"] * count + ["1"] * (len(long) - count)
    assert_allclose(numbers(table, "msd"), [*mean, *long[count:]])
    own = read("run-sweep/point-3.h5md", "analysis/msd/msd_error")
    assert_allclose(numbers(table, "msd_error"), [*error, *own[count:]], rtol=0.006)


def test_curves_in_boxes_of_different_sizes_are_interpolated(loup):
    loup("sweep", write_sweep_deck('[[analysis]]\nstyle = "profile"\nevery = 5', 100, 3),
         "--seeds=1,2", '--set=stage.barostat={pressure=1, tau=1}')
    (x, y), (other_x, other_y) = ([read(f"run-sweep/point-{k}.h5md", f"analysis/profile/{name}")
                                   for name in ("position", "density")] for k in (1, 2))
    assert abs(x - other_x).max() > 1e-4
    table = saved("curves/profile.csv")
    assert_allclose(numbers(table, "position"), x)
    assert_allclose(numbers(table, "density"),
                    np.nanmean([y, np.interp(x, other_x, other_y, np.nan, np.nan)], axis=0))


def test_seeds_that_disagree_are_named_and_those_that_agree_are_not(loup):
    done = loup("sweep", write_sweep_deck(MSD, 1500), "--vary=T=2:5", "--seeds=1:3",
                "--set=rho=0.5", "--set=analysis.every=50")
    assert "disagree" not in done.stderr
    for point, value in enumerate([1, 1.1, 0.9, 1, 1.01, 0.99, 1, 1, np.nan], 1):
        set_value(f"run-sweep/point-{point}.h5md", "msd/diffusion", value, 0.01)
    log = loup("sweep", "run-sweep", "--table").stderr
    message = "the seeds disagree by more than their error bars allow: msd.diffusion"
    assert f"T=2: {message}\n" in log and log.count("disagree") == 1
    warnings = cells(saved("summary.csv"), "warnings")
    assert [message in cell for cell in warnings] == [True, False, False, False]
    assert "only some seeds" in warnings[2]


def test_a_seed_without_effect_gives_no_error_of_zero(loup):
    loup("sweep", write_sweep_deck(), "--seeds=5,5")
    row, = saved("summary.csv")
    assert row["seeds"] == "1" and float(row["pressure_error"]) > 0 and "repeats" in row["warnings"]


def coexistence(temperature, exponent=0.3264, scale=1):
    below = CRITICAL[0] * scale - temperature
    return CRITICAL[1] + 0.2 * below + np.array([0.5, -0.5]) * 0.6 * below**exponent


def set_slab(path, densities, errors=(1e-3, 3e-4)):
    for phase, value, error in zip(("liquid", "vapour"), densities, errors):
        set_value(path, f"profile/{phase}_density", value, error)


def fitted(loup):
    log = loup("sweep", "run-sweep", "--table").stderr
    return saved("critical-point.csv"), log


@pytest.mark.parametrize("exponent, flags", [
    (0.3264, []),
    (0.125, ["--set=system.lattice=hexagonal", "--set=system.cells=[6,4]",
             "--set=system.dimension=2"])])
def test_the_critical_point_of_exact_laws(loup, exponent, flags):
    for row in printed(loup("sweep", write_sweep_deck(SLAB), "--vary=T=0.6,0.8:1:0.1,1.2",
                            "--with=steps=20,20,20,30,30", *flags)):
        T = float(row["T"])
        set_slab(row["file"], coexistence(T, exponent) * (1.02 if T < 0.7 else 1) if T < 1.1
                 else [np.nan] * 2)
    (fit,), log = fitted(loup)
    assert_allclose([float(fit[name]) for name in ("critical_temperature", "critical_density",
                                                   "amplitude", "diameter_slope")],
                    [*CRITICAL, 0.6, 0.2], rtol=1e-9)
    assert "1.2, there are no two phases" in fit["warnings"] and fit["temperatures"] == "3"
    assert "up to 0.6 are too far below Tc" in log and "temperature 1.10" in log


def test_the_errors_of_the_fit_are_those_of_noisy_data(loup):
    temperatures, errors = np.array([0.8, 0.9, 1.0]), np.array([1e-3, 3e-4])
    for row in printed(loup("sweep", write_sweep_deck(SLAB), "--vary=T=0.8:1:0.1")):
        set_slab(row["file"], coexistence(float(row["T"])), errors)
    (fit,), _ = fitted(loup)
    exact = np.array([coexistence(T) for T in temperatures])
    weights = (exact[:, 0] - exact[:, 1])**(1 - 1 / 0.3264)
    found = []
    for liquid, vapour in (exact + np.random.default_rng(1).normal(0, errors, (1000, 3, 2))
                           ).transpose(0, 2, 1):
        powers = (liquid - vapour)**(1 / 0.3264)
        critical, = np.roots(np.polyfit(temperatures, powers, 1, w=weights))
        found.append([critical, np.polyval(np.polyfit(temperatures, (liquid + vapour) / 2, 1),
                                           critical)])
    assert_allclose([float(fit[f"critical_{name}_error"]) for name in ("temperature", "density")],
                    np.std(found, axis=0), rtol=0.08)


def test_each_substance_gets_its_own_fit(loup):
    for row in printed(loup("sweep", write_sweep_deck(SLAB), "--vary=pair.cutoff=1.5,1.6,1.7",
                            "--vary=T=0.8:1:0.1")):
        set_slab(row["file"], coexistence(float(row["T"]), scale=float(row["pair.cutoff"]) - 0.5))
    with h5py.File("run-sweep/point-9.h5md", "r+") as file:
        file["analysis/profile/liquid_density"][()] = np.nan
    table, _ = fitted(loup)
    assert_allclose(numbers(table, "critical_temperature"), [1.1, 1.21, np.nan])
    assert cells(table, "pair.cutoff") == ["1.5", "1.6", "1.7"] and not table[0]["warnings"]
    assert "only 0.83 Tc" in table[1]["warnings"] and "below 0.7 Tc" in table[1]["warnings"]
    assert "at 3 temperatures, not 2" in table[2]["warnings"]
