"""What the export formats cannot hold, the times in DCD, and resuming a damaged export."""
import os
import struct
from pathlib import Path

import pytest
from MDAnalysis.coordinates.DCD import DCDReader

from support import frame_steps, read, write_deck

UNEVEN = "not evenly spaced"


def write_gas(stages="{steps = 40, dt = 2}", output="frames_every = 10", top=""):
    Path("run.toml").write_text(f"""{top}
stage = [{stages}]
system = {{positions = [[1, 1, 1], [5, 1, 1]], types = [1, 2], box = [9, 9, 9], masses = [4, 4]}}
[output]
also = ["run.dcd"]
{output}""")
    return "run.toml"


def dcd_times(path="run.dcd"):
    with DCDReader(path) as reader:
        return [frame.time for frame in reader]


@pytest.mark.parametrize("units, picoseconds", [("real", 0.001), ("metal", 1), ("lj", 1)])
def test_mdanalysis_finds_the_times_of_a_dcd_file(loup, units, picoseconds):
    assert "run.dcd" not in loup("run", write_gas(top=f'units = "{units}"')).stderr
    expected = [picoseconds * time for time in (0, 20, 40, 60, 80)]
    assert dcd_times() == pytest.approx(expected, rel=1e-6)
    loup("export", "run.h5md", "late.dcd", "--first=2", "--stride=2")
    assert dcd_times("late.dcd") == pytest.approx(expected[2::2], rel=1e-6)


def test_large_steps_keep_the_interval_of_a_dcd_file(loup):
    deck = write_gas(top="start_step = 3_000_000_000")
    assert "cannot hold steps beyond" in loup("check", deck).stderr
    loup("run", deck)
    assert dcd_times() == pytest.approx([0, 20, 40, 60, 80], rel=1e-6)
    assert "cannot hold steps beyond" in loup("export", "run.h5md", "a.dcd").stderr


@pytest.mark.parametrize("stages, output, top, is_even", [
    ("{steps = 20, dt = 2}, {steps = 0}, {steps = 20, dt = 2}", "frames_every = 10", "", True),
    ("{steps = 13, dt = 2}, {steps = 20, dt = 1}", "", "", True),
    ("{steps = 10, dt = 2}", "frames_every = 10", "start_step = 5", True),
    ("{steps = 45, dt = 2}", "frames_every = 10", "", False),
    ("{steps = 35, dt = 2}", "frames_every = 10", "start_step = 5", False),
    ("{steps = 20, dt = 2}, {steps = 20, dt = 1}", "frames_every = 10", "", False),
    ("{steps = 40, dt = 2}", "frames_per_decade = 2", "", False),
    ("{steps = 90, dt = 2, minimize = true}, {steps = 40, dt = 2}", "frames_every = 10", "",
     False)])
def test_uneven_frames_in_dcd_get_a_warning_beforehand(loup, stages, output, top, is_even):
    deck = write_gas(stages, output, top)
    assert (UNEVEN not in loup("check", deck).stderr) == is_even
    assert (UNEVEN not in loup("run", deck).stderr) == is_even
    assert (UNEVEN not in loup("export", "run.h5md", "a.dcd").stderr) == is_even
    times = read("run.h5md", "particles/trajectory/position/time")
    assert (len(set(times[1:] - times[:-1])) == 1) == is_even


def test_resuming_corrects_a_time_step_that_is_not_in_akma(loup):
    loup("run", write_gas(top='units = "real"'))
    with open("run.dcd", "r+b") as file:
        file.seek(44)
        file.write(struct.pack("<f", 2))
    assert "run.dcd" not in loup("run", "run.toml", "--resume", "--set=stage.steps=50").stderr
    assert dcd_times()[-1] == pytest.approx(0.1, rel=1e-6)


def test_extending_a_run_warns_if_its_dcd_file_turns_uneven(loup):
    loup("run", write_gas(output=""))
    assert "off its interval" in loup("run", "run.toml", "--resume", "--set=stage.steps=50").stderr


@pytest.mark.parametrize("extension, setting, message", [
    ("extxyz", 'system.type_names=["A", "B"]', "has H, He in place of the type names (A, B)"),
    ("extxyz", 'system.type_names=["1a", "Ar"]', "leaves out the type names (1a, Ar)"),
    ("lammpstrj", 'system.type_names=["A", "B"]', "leaves out the type names"),
    ("gsd", 'system.type_names=["α", "β"]', "leaves out the type names"),
    ("gsd", 'output.frame_fields=["velocity", "stress"]', "no place for stress"),
    ("gsd", "output.frame_precision=double", "holds floats"),
    ("gsd", "system.boundary=open", "cannot mark an axis as open"),
    ("dcd", 'output.frame_fields=["velocity"]', "no place for velocity"),
    ("data", 'output.frame_fields=["force"]', "no place for force")])
def test_a_format_says_what_it_loses(loup, extension, setting, message):
    arguments = write_gas(), f'--set=output.also=["run.{extension}"]'
    assert loup("check", *arguments).stderr == ""
    assert message in loup("check", *arguments, "--set", setting).stderr
    loup("run", *arguments, "--set", setting)
    assert message in loup("export", "run.h5md", "a." + extension).stderr


@pytest.mark.parametrize("damage", [
    os.remove, lambda path: os.truncate(path, 300),
    lambda path: Path(path).write_bytes(b"#" * 7 + Path(path).read_bytes())],
    ids=["removed", "cut", "shifted"])
def test_a_resumed_run_writes_a_damaged_export_again(loup, damage, request):
    extensions = ["lammpstrj", "extxyz"] + ["gsd", "dcd"] * ("shifted" not in request.node.name)
    names = ["run." + extension for extension in extensions]
    deck = write_deck(90, cells=3, output=f"""frames_every = 10
frame_precision = "double"
also = {names}""")
    loup("run", deck, "--threads=1")
    whole = [Path(name).read_bytes() for name in names]
    loup("run", deck, "--threads=1", "--overwrite", "--set=stage.2.steps=30")
    for name in names:
        damage(name)
    assert loup("run", deck, "--threads=1", "--resume").stderr.count("written again") == len(names)
    assert frame_steps("run.h5md") == list(range(0, 100, 10))
    assert [Path(name).read_bytes() for name in names] == whole
