"""Crashes of the machine: the program's writes are recorded, and replayed with some left out."""
import random
import shutil
from pathlib import Path

import h5py
import pytest

from crashes import DECKS, JOURNAL, OUTPUT, POSITIONS, WORK, Study
from disk import Call, Disk
from support import ROOT, frame_steps, read

NEW_CHECKPOINT = "create", "run.h5md.checkpoint.tmp"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_few_crashes():
    study = Study(**DECKS["compressed"])
    study.add_other_histories()
    assert study.try_crashes(16, seed=1)["damaged"] > 0


@pytest.mark.long
@pytest.mark.parametrize("deck", DECKS)
def test_500_crashes(deck):
    study = Study(**DECKS[deck])
    study.add_other_histories()
    assert study.try_crashes(500 // len(DECKS), seed=deck)["damaged"] > 10


@pytest.mark.parametrize("deck, trials", [
    ("all fields", 3), pytest.param("all fields", 20, marks=pytest.mark.long),
    pytest.param("compressed", 20, marks=pytest.mark.long)])
def test_crashes_while_frames_of_another_simd_target_are_replaced(loup, deck, trials):
    study = Study(**DECKS[deck])
    other = loup("run", "run.toml", "--simd", "?", status=2).stderr.split()[-1]
    if other in read(OUTPUT, "parameters/simd").decode():
        pytest.skip("this CPU has one target only")
    checkpoints = [k for k, call in enumerate(study.calls) if call[:2] == NEW_CHECKPOINT]
    killed = kill_after(study.calls[:checkpoints[1]])
    study.options = ["--simd", other]
    messages, calls = study.run(slowly=True)
    assert "bits may differ" in messages
    study.histories = [(killed, calls)]
    study.expect_these_results()
    study.try_crashes(trials, seed=3)


@pytest.mark.parametrize("deck, trials", [
    ("plain", 3), *(pytest.param(deck, 10, marks=pytest.mark.long) for deck in DECKS)])
def test_a_kill_is_no_damage_and_loses_no_frame(deck, trials):
    study = Study(**DECKS[deck])
    for trial in range(trials):
        study.trial(random.Random(trial), ["kill", "kill"])


def kill_after(calls):
    disk = Disk()
    disk.replay(calls)
    disk.save(WORK)
    return calls


def kill_after_first_checkpoint(also):
    # Only frames in double precision give an export that is written again the same bytes.
    study = Study(steps=60, output=f"""frames_every = 2, checkpoint_every = 40,
        frame_precision = "double", also = {also}""")
    named = [k for k, call in enumerate(study.calls) if call[:2] == ("rename", NEW_CHECKPOINT[1])]
    synced = study.calls.index(Call("sync", ".", 0, b""), named[0])
    return study, kill_after(study.calls[:synced + 1])


def test_crashes_while_lost_exports_are_written_again():
    also = ["run.lammpstrj", "run.extxyz", "run.dcd", "run.gsd"]
    study, killed = kill_after_first_checkpoint(also)
    removed = kill_after(killed + [Call("remove", name, 0, b"") for name in also])
    messages, calls = study.resume()
    assert messages.count("written again") == len(also)
    study.histories = [(removed, calls)]
    study.try_crashes(20, seed=4)


def test_zeros_after_the_checkpoint_leave_a_text_export_as_it_is():
    study, _ = kill_after_first_checkpoint(["run.extxyz"])
    with open(WORK / "run.extxyz", "ab") as file:
        file.write(bytes(100) + b"the rest of a line\n")
    assert "written again" not in study.resume()[0]


def kill_before_last_sync(study):
    """Leaves the files of a run that has written all its frames."""
    end = max(k for k, call in enumerate(study.calls) if call[:2] == ("write", JOURNAL.name))
    kill_after(study.calls[:study.calls.index(Call("sync", OUTPUT.name, 0, b""), end)])
    assert frame_steps(OUTPUT)[-1] == study.steps


def lose_last_frame():
    with h5py.File(OUTPUT) as file:
        chunks = file[POSITIONS].id
        last = chunks.get_chunk_info(chunks.get_num_chunks() - 1)
        offset = last.byte_offset + (len(file[POSITIONS]) - 1 - last.chunk_offset[0]) * 32 * 12
    with open(OUTPUT, "r+b") as file:
        file.seek(offset)
        file.write(bytes(32 * 12))
    assert not read(OUTPUT, POSITIONS)[-1].any()


def test_a_file_that_opens_with_zeros_for_a_frame_is_refused_and_repaired(loup):
    study = Study(**DECKS["plain"])
    kill_before_last_sync(study)
    assert "state:       finished" in loup("info", "--all", OUTPUT).stdout
    lose_last_frame()
    Path("start.toml").write_text(f"system.file = '{OUTPUT}'\nstage = [{{ steps = 0 }}]")
    for command in (["info", OUTPUT], ["thermo", OUTPUT], ["export", OUTPUT, "out.dcd"],
                    ["check", "start.toml"]):
        assert "with --resume, which repairs it" in loup(*command, status=2).stderr
    assert "has damaged" in study.resume()[0]


def test_a_journal_is_not_applied_to_another_file(loup):
    study = Study(**DECKS["plain"])
    kill_before_last_sync(study)
    journal = JOURNAL.read_bytes()
    kill_before_last_sync(Study(**DECKS["plain"], top="seed = 5"))
    JOURNAL.write_bytes(journal)
    before = OUTPUT.read_bytes()
    assert "nothing to do" in study.run("--set=seed=5")[0]
    assert OUTPUT.read_bytes() == before


def test_what_another_program_adds_to_a_killed_run_stays():
    study = Study(**DECKS["plain"])
    kill_before_last_sync(study)
    with h5py.File(OUTPUT, "r+") as file:
        file["notes"] = [1, 2, 3]
    assert not study.is_called_damaged()
    study.run("--set=stage.1.steps=300")
    assert list(read(OUTPUT, "notes")) == [1, 2, 3] and frame_steps(OUTPUT)[-1] == 300


@pytest.mark.parametrize("sample", sorted((ROOT / "tests/samples").glob("journal-*")),
                         ids=lambda path: path.name)
def test_crashes_under_earlier_releases_are_repaired(loup, sample):
    shutil.copytree(sample, ".", dirs_exist_ok=True)
    assert "--resume" in loup("info", "run.h5md", status=2).stderr
    assert "has damaged" in loup("run", "run.toml", "--resume").stderr
    loup("run", "run.toml", "--set=output.file=whole.h5md")
    assert frame_steps("run.h5md") == frame_steps("whole.h5md")
    for name in "thermo/pressure/value", POSITIONS:
        assert read("run.h5md", name) == pytest.approx(read("whole.h5md", name), abs=1e-9)
