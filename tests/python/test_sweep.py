import csv
import io
from pathlib import Path

import pytest

from support import assert_same_run, read, write_deck

SWEEP = "sweep", "run.toml", "--vary", "system.density=0.7,0.8", "--seeds", "1,2,3"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_one_output_for_each_point_and_one_table(loup):
    write_deck(230, output="thermo_every = 10")
    printed = loup(*SWEEP).stdout
    assert Path("run-sweep/averages.csv").read_text() == printed
    table = rows(printed)
    assert [(row["system.density"], row["seed"]) for row in table] == [
        (density, seed) for density in ("0.7", "0.8") for seed in "123"]
    for row in table:
        pressures = read(row["file"], "thermo/pressure/value")[4:]
        assert float(row["pressure"]) == pytest.approx(pressures.mean())
    assert len({row["pressure"] for row in table}) == 6
    loup("run", "run.toml", "--set", "system.density=0.8", "--set", "seed=2")
    assert_same_run("run.h5md", "run-sweep/point-5.h5md")
    loup(*SWEEP, status=2)
    assert loup(*SWEEP, "--resume").stdout == printed


def test_points_of_a_job_array(loup):
    write_deck()
    assert len(rows(loup(*SWEEP, "--list").stdout)) == 6 and not Path("run-sweep").exists()
    for point in 2, 6:
        loup(*SWEEP, "--point", point, "--resume")
    table = rows(loup(*SWEEP, "--table").stdout)
    assert [row["point"] for row in table if row["pressure"]] == ["2", "6"]
    assert "from 1 to 6" in loup(*SWEEP, "--point", 0, status=2).stderr


def test_all_points_are_checked_first_and_fail_alone(loup):
    write_deck()
    done = loup("sweep", "run.toml", "--vary", "system.cells=[3,3,3],[3,0,3]", status=2)
    assert "point 2" in done.stderr and not Path("run-sweep").exists()
    done = loup("sweep", "run.toml", "--vary", "stage.second.dt=0.2,0.005", status=1)
    assert [bool(row["pressure"]) for row in rows(done.stdout)] == [False, True]


def test_a_file_is_never_listed_under_other_values(loup):
    loup("sweep", write_deck(), "--vary", "system.density=0.7,0.9")
    done = loup("sweep", "run.toml", "--vary", "system.density=0.7,0.8", "--table")
    assert [bool(row["pressure"]) for row in rows(done.stdout)] == [True, False]
    assert [row["system.density"] for row in rows(Path("run-sweep/averages.csv").read_text())] == [
        "0.7", "0.9"]
    done = loup("sweep", "run.toml", "--vary=system.density=0.7", "--set=pair.cutoff=2", "--table")
    assert "point-1.h5md was run with other values" in done.stderr
    Path("run-sweep/point-1.h5md").replace("run-sweep/point-2.h5md")
    assert [row["warnings"] for row in rows(loup("sweep", "run-sweep", "--table").stdout)] == [
        "not run", "run with other values"]


def test_a_damaged_file_costs_only_its_own_row(loup):
    sweep = "sweep", write_deck(), "--vary", "system.density=0.7,0.9"
    loup(*sweep)
    damaged = Path("run-sweep/point-1.h5md")
    damaged.write_bytes(damaged.read_bytes()[:1000])
    done = loup(*sweep, "--table", status=2)
    first, second = rows(done.stdout)
    assert (first["pressure"], first["warnings"]) == ("", "cannot be read") and second["pressure"]
    assert "point-1.h5md" in done.stderr
