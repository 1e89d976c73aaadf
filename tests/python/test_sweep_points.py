"""Which points a sweep has, and how its folder remembers them."""

import shutil
import tarfile
from decimal import Decimal
from pathlib import Path

import pytest

from support import ROOT, read, start, wait_until
from sweeps import cells, printed, saved, write_sweep_deck

SAMPLES = ROOT / "tests/samples"
RELEASED = "sweep", "run.toml", "--vary=stage.hold.dt=0.002,0.004", "--seeds=1,2"


def listed(loup, *flags):
    return printed(loup("sweep", write_sweep_deck(), "--list", *flags))


def outputs():
    """A file that is run again may get the same bytes, but not the same time."""
    return {path: (path.stat().st_mtime_ns, path.read_bytes())
            for path in Path("run-sweep").glob("*.h5md")}


@pytest.mark.parametrize("key", ["T", "variables.T"])
def test_a_variable_reaches_every_use(loup, key):
    table = printed(loup("sweep", write_sweep_deck(), f"--vary={key}=0.7,0.8"))
    for row in table:
        settings = read(row["file"], "parameters/settings").decode()
        assert settings.count(f"temperature = {row[key]}\n") == 2


@pytest.mark.parametrize("text, values", [
    ("0.1:0.5:0.1", "0.1 0.2 0.3 0.4 0.5"), ("1:0.7:-0.1", "1 0.9 0.8 0.7"), ("3:1", "3 2 1"),
    ("1:2:0.3", "1 1.3 1.6 1.9"), ("0.05:0.5:x2,7", "0.05 0.1 0.2 0.4 7"), ("2:2", "2"),
    ("1e-3:3e-3:1e-3", "0.001 0.002 0.003"), (".5:+1.:.25", "0.5 0.75 1"),
    ("0.01:9.99:0.01", " ".join(str(Decimal(k) / 100) for k in range(1, 1000)))],
    ids=lambda text: text[:20])
def test_ranges_are_exact(loup, text, values):
    assert cells(listed(loup, f"--vary=T={text}"), "T") == values.split()


def test_keys_that_go_together(loup):
    table = listed(loup, "--seeds=4:5", "--vary=T=1,2", "--with=rho=0.7:0.8:0.1", "--vary=steps=9")
    assert cells(table, "T", "rho", "steps", "seed") == [
        (*state, "9", seed) for state in (("1", "0.7"), ("2", "0.8")) for seed in "45"]


@pytest.mark.parametrize("text", [
    'T,system.cells\n1,"[2,2,3]"\n1.5,"[2,3,3]"',
    '\ufeff"T", system.cells ,,\r\n\r\n 1 , "[2,2,3]" ,,\r\n,,,\r\n# hot\r\n"1.5","[2,3,3]",,\r\n',
    "T;system.cells\r1;[2,2,3]\r1.5;[2,3,3]\r", "T\tsystem.cells\n1\t[2,2,3]\n1.5\t[2,3,3]\n"])
def test_points_from_a_file(loup, text):
    Path("points.csv").write_bytes(text.encode())
    assert cells(listed(loup, "--points=points.csv"), "T", "system.cells") == [
        ("1", "[2,2,3]"), ("1.5", "[2,3,3]")]


@pytest.mark.parametrize("text, message", [
    ("T,rho\n", "points.csv has no points"), ("1,2\n3,4\n", 'points.csv:1: "1" is no key'),
    ("T,rho\n\n1\n", "points.csv:3: rho has no value"), (",T\n0,1\n", ":1: column 1 has no key"),
    ("T\n1\n1,5\n", "points.csv:3: there are more values"), ('T\n"1\n', ":2: a quote is not"),
    ("T,rho\n1,1\n#DIV/0!,1\n", "points.csv:3: T has no value"),
    ("T;rho\n1,5;1\n", ":2: T is 1,5; write numbers with a decimal point"),
    ("T,T\n1,1\n", "two columns for T"), ("T\n1\n".encode("utf-16"), "not UTF-8"),
    ("T,rho\n1,0.8\n1,-1\n", "point 2 (points.csv:3): "), ("rhoo\n1\n", "did you mean rho?")])
def test_a_bad_file_names_the_place(loup, text, message):
    Path("points.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert message in loup("sweep", write_sweep_deck(), "--points=points.csv", status=2).stderr
    assert not Path("run-sweep").exists()


@pytest.mark.parametrize("flags, message", [
    ("--vary=T=0.7:1", "needs a step"), ("--vary=T=0.7:0.1:1", "the order is FIRST:LAST:STEP"),
    ("--vary=T=1:2:0", "a step of 0"), ("--vary=T=1:2:-1", "negative"), ("--vary=T=1:", "be like"),
    ("--vary=T=0:8:x2", "above 0"), ("--vary=T=1:1e15", "at most 1000000 points"),
    ("--vary=T=1:2000 --seeds=1:2000", "at most 1000000 points"), ("--vary=T=1,", "is missing"),
    ("--vary=T=1e-30:1e30:1", "more than 18 digits"), ("--seeds=1.5", "not a whole number"),
    ("--vary=T=1,2 --with=rho=1", "each of the 2 of T, not 1"), ("--with=T=1", "follow a --vary"),
    ("--vary=T=1 --vary=variables.T=2", "varied twice"), ("--points=none", "cannot read none"),
    ("--vary=system.densty=1", "did you mean density?"), ("--vary=roh=1", "did you mean rho?"),
    ("", "needs --vary, --points or --seeds")])
def test_list_refuses_bad_points(loup, flags, message):
    assert message in loup("sweep", write_sweep_deck(), "--list", *flags.split(), status=2).stderr


def test_adding_values_seeds_and_keys_keeps_the_finished_runs(loup):
    Path("run.toml").write_text("seed = 1\n" + Path(write_sweep_deck()).read_text())
    loup("sweep", "run.toml", "--vary=T=1,2")
    before = outputs()
    grown = "sweep", "run.toml", "--vary=variables.T=1.0,1.5,2", "--seeds=1,2"
    assert "--resume" in loup(*grown, status=2).stderr
    table = printed(loup(*grown, "--resume"))
    assert cells(table, "T", "seed") == [("1", "1"), ("2", "1"), ("1.0", "2"), ("1.5", "1"),
                                         ("1.5", "2"), ("2", "2")]
    assert before.items() <= outputs().items()
    fresh = printed(loup(*grown, "--folder=fresh"))
    assert sorted(cells(table, "pressure")) == sorted(cells(fresh, "pressure"))

    assert cells(printed(loup("sweep", "run.toml", "--vary=rho=0.9")), "point") == ["7"]
    assert cells(saved("averages.csv"), "rho") == ["0.8"] * 6 + ["0.9"]
    assert cells(saved("summary.csv"), "seeds") == ["2", "2", "2", "1"]


def test_the_folder_supplies_the_keys_that_a_command_leaves_out(loup):
    loup("sweep", "--vary", "T=1,2", "--with", "rho=0.7,0.8", write_sweep_deck(), "--seeds=1")
    assert cells(printed(loup("sweep", "run-sweep", "--seeds=2")), "point", "T", "rho") == [
        ("3", "1", "0.7"), ("4", "2", "0.8")]
    assert cells(printed(loup("sweep", "run-sweep", "--vary=T=3", "--with=rho=0.7")), "seed") == [
        "1", "2"]


def test_a_moved_folder_needs_no_deck(loup):
    flags = "--vary=T=1,2", "--seeds=1,2", "--set=steps=40"
    loup("sweep", write_sweep_deck(), *flags, "--point=2")
    table = printed(loup("sweep", "run-sweep", "--resume"))
    assert all(cells(table, "pressure")) and len(read(table[0]["file"], "thermo/volume/step")) == 9
    for spoil in lambda deck: deck.write_text("[system]"), Path.unlink:
        spoil(Path("run.toml"))
        assert printed(loup("sweep", "run.toml", *flags, "--table")) == table
    Path("run-sweep").rename("moved")
    for form in ["moved/"], ["--folder=moved"], ["run.toml", *flags, "--folder=moved"]:
        moved = printed(loup("sweep", *form, "--table"))
        assert cells(moved, "pressure") == cells(table, "pressure")
        assert moved[0]["file"] == "moved/point-1.h5md"


def test_overwrite_forgets_other_points_and_their_files_stay_out(loup):
    loup("sweep", write_sweep_deck(), "--vary=T=1,2,3")
    loup("sweep", "run.toml", "--vary=T=4", "--set=rho=0.7", "--overwrite")
    assert cells(printed(loup("sweep", "run-sweep", "--table")), "point", "T") == [("1", "4")]
    before = outputs()
    assert cells(printed(loup("sweep", "run-sweep", "--vary=T=2")), "point") == ["4"]
    assert before.items() <= outputs().items()


def test_a_changed_deck_is_not_mixed_in_silently(loup):
    loup("sweep", write_sweep_deck(), "--seeds=1")
    assert "pair.cutoff was 1.6" in loup("sweep", "run.toml", "--seeds=2",
                                         "--set=pair.cutoff=1.5").stderr
    assert "different settings: pair.cutoff" in loup("sweep", "run-sweep", "--table").stderr


def test_tasks_that_start_together_lose_no_point(loup):
    loup("sweep", write_sweep_deck(), "--vary=T=1,2")
    array = [("--vary=T=0.5:3:0.5", f"--point={point}") for point in range(1, 7)]
    for commands in array, [(f"--vary=T={T}",) for T in range(4, 9)]:
        tasks = [start("sweep", "run.toml", *flags, "--resume", "--threads=1")
                 for flags in commands]
        said = [task.communicate(timeout=120)[1] for task in tasks]
        assert [task.returncode for task in tasks] == [0] * len(tasks), said
    table = printed(loup("sweep", "run-sweep", "--table"))
    assert sorted(map(float, cells(table, "T"))) == [0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8]
    assert all(cells(table, "pressure"))


def test_a_killed_sweep_grows_to_the_same_results(loup):
    flags = write_sweep_deck(steps=5000), "--set=output.checkpoint_every=500", "--threads=1"
    with start("sweep", *flags, "--vary=T=1,3") as process:
        wait_until(Path("run-sweep/point-1.h5md.checkpoint").exists)
        process.kill()
    grown = printed(loup("sweep", *flags, "--vary=T=1:3", "--resume"))
    assert cells(grown, "T") == ["1", "3", "2"]
    assert sorted(cells(grown, "T", "pressure")) == cells(
        printed(loup("sweep", *flags, "--vary=T=1:3", "--folder=whole")), "T", "pressure")


@pytest.fixture
def released(loup):
    """A folder of the first release, and the rows that it gave."""
    shutil.copy(SAMPLES / "sweep-0/run.toml", ".")
    with tarfile.open(SAMPLES / "sweep-0/run-sweep.tar.gz") as archive:
        archive.extractall()
    return saved("averages.csv")


@pytest.mark.parametrize("has_table", [True, False])
@pytest.mark.parametrize("values", ["0.001:0.004:0.001", "0.001,0.003"])
def test_a_released_folder_grows(loup, released, has_table, values):
    if not has_table:
        Path("run-sweep/averages.csv").unlink()
    before = outputs()
    loup("sweep", "run.toml", f"--vary=stage.hold.dt={values}", "--seeds=1,2", "--resume")
    table = saved("averages.csv")
    names = "point", "stage.hold.dt", "seed", "file", "pressure"
    assert cells(table[:4], *names) == cells(released, *names)
    assert len(table) == 8 and all(cells(table, "pressure")) and before.items() <= outputs().items()


def test_a_released_folder_gives_its_table_alone(loup, released):
    Path("run.toml").unlink()
    for form in RELEASED, ("sweep", "run-sweep"):
        assert cells(printed(loup(*form, "--table")), "stage.hold.dt", "pressure") == cells(
            released, "stage.hold.dt", "pressure")
    Path("run-sweep/averages.csv").unlink()
    assert cells(printed(loup("sweep", "run-sweep", "--table")), "stage.1.dt", "seed") == cells(
        released, "stage.hold.dt", "seed")
    assert "give the deck" in loup("sweep", "run-sweep", "--resume", status=2).stderr


def test_a_released_job_array_keeps_its_numbers_and_can_be_extended(loup, released):
    for name in "averages.csv", "point-1.h5md", "point-3.h5md":
        Path("run-sweep", name).unlink()
    table = printed(loup(*RELEASED, "--resume", "--set=stage.hold.steps=30"))
    names = "point", "stage.hold.dt", "seed"
    assert cells(table, *names) == cells(released, *names) and all(cells(table, "pressure"))


def test_a_record_of_format_1_opens_and_a_damaged_one_is_named(loup):
    shutil.copytree(SAMPLES / "sweep-1", "old")
    assert cells(printed(loup("sweep", "old", "--list")), "point", "T", "seed") == cells(
        saved("averages.csv", "old"), "point", "T", "seed")
    Path("old/sweep.json").write_text('{"format": 1, "inp')
    assert "old/sweep.json is damaged" in loup("sweep", "old", "--table", status=2).stderr


def test_a_value_is_never_a_formula_to_a_spreadsheet(loup):
    loup("sweep", write_sweep_deck(), "--vary=T=-1+2,+2")
    for name in "averages.csv", "summary.csv":
        assert cells(saved(name), "T") == ["'-1+2", "+2"]
