import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support import (PROGRAM, ROOT, assert_readable, assert_same_run, frame_steps, read, start,
                     wait_until, write_deck)

OUTPUT = 'frames_every = 20\nthermo_every = 7\nframe_fields = ["velocity"]\n'
CHECKPOINT = Path("run.h5md.checkpoint")
FOREVER = 10 ** 9


def unbroken(loup, *arguments):
    loup("run", "run.toml", "--set", "output.file=whole.h5md", "--overwrite", *arguments)
    return "whole.h5md"


def clear_run():
    for path in Path().glob("run.*"):
        if path.suffix != ".toml":
            path.unlink()


def kill_and_resume(loup, kills, seed):
    """Each run is killed once or twice at a random moment. Returns how many kills hit a file."""
    write_deck(1500, cells=6, output=OUTPUT + 'checkpoint_every = 130\nalso = ["run.lammpstrj"]')
    began = time.monotonic()
    whole = unbroken(loup, "--set", "output.also=['whole.lammpstrj']")
    seconds = time.monotonic() - began
    chance = random.Random(seed)
    hits = 0
    while hits < kills:
        clear_run()
        frames = 0
        for _ in range(chance.randint(1, 2)):
            with start("run", "run.toml", "--resume", "--threads", chance.randint(1, 2)) as process:
                time.sleep(chance.uniform(0, seconds))
                process.kill()
            if frames or Path("run.h5md").exists():
                frames, before = assert_readable("run.h5md", whole), frames
                assert frames >= before
                hits += process.returncode == -signal.SIGKILL
        loup("run", "run.toml", "--resume", "--threads", chance.randint(1, 2))
        assert_same_run("run.h5md", whole)
        assert Path("run.lammpstrj").read_bytes() == Path("whole.lammpstrj").read_bytes()
    return hits


def test_a_few_kills(loup):
    assert kill_and_resume(loup, 8, seed=1) >= 8


@pytest.mark.long
def test_200_kills(loup):
    assert kill_and_resume(loup, 200, seed=2) >= 200


@pytest.mark.parametrize("how", ["SIGTERM", "SIGINT", "SIGUSR1", "stop file", "walltime"])
def test_stops_with_a_checkpoint(loup, how):
    write_deck(FOREVER, output="frames_every = 500")
    limit = ["--walltime", "0:01"] if how == "walltime" else []
    with start("run", "run.toml", *limit) as process:
        wait_until(Path("run.h5md").exists)
        if how == "stop file":
            Path("run.h5md.stop").touch()
        elif how != "walltime":
            process.send_signal(getattr(signal, how))
        message = process.communicate()[1]
    assert process.returncode == 75, message
    step = int(message.split("stopped at step ")[1].split()[0])
    write_deck(step + 75, output="frames_every = 500")
    assert f"resuming from step {step}\n" in loup("run", "run.toml", "--resume").stderr
    assert_same_run("run.h5md", unbroken(loup))


def test_checkpoints_come_on_a_timer_and_a_second_run_is_kept_out(loup):
    write_deck(FOREVER, output="checkpoint_minutes = 0.001")
    Path("run.h5md").symlink_to("elsewhere.h5md")
    with start("run", "run.toml") as process:
        try:
            wait_until(Path("run.h5md.checkpoint.previous").exists)
            assert Path("run.h5md").is_symlink()
            target = "--overwrite", "--set=output.file=elsewhere.h5md"
            assert "another run is writing" in loup("run", "run.toml", *target, status=2).stderr
            for flag in "--resume", "--overwrite":
                assert "another run is writing" in loup("run", "run.toml", flag, status=2).stderr
            assert frame_steps("run.h5md") == [0]
            assert "not finished" in loup("info", "run.h5md").stdout
        finally:
            process.kill()


def test_a_finished_run_is_left_alone_or_extended(loup):
    loup("run", write_deck(110, output=OUTPUT), "--resume")
    before = Path("run.h5md").read_bytes()
    assert "nothing to do" in loup("run", "run.toml", "--resume").stderr
    assert Path("run.h5md").read_bytes() == before

    longer = "--set=stage.second.steps=100", "--set=stage.3.steps=50", "--set=stage.3.dt=0.001"
    assert "resuming from step 110" in loup("run", "run.toml", "--resume", *longer).stderr
    whole = unbroken(loup, *longer)
    assert frame_steps("run.h5md") == sorted(frame_steps(whole) + [110])
    for name in "position/value", "velocity/value", "position/time":
        name = "particles/trajectory/" + name
        np.testing.assert_array_equal(np.delete(read("run.h5md", name), 6, 0), read(whole, name))
    assert b"dt = 0.001" in read("run.h5md", "parameters/deck")


@pytest.mark.parametrize("change, key", [
    ("pair.cutoff=3", "pair.cutoff was 2.5 and is now 3.0"),
    ("system.density=0.9", "system.density"),
    ("seed=2", "seed"),
    ("precision=double", "precision"),
    ("neighbors.skin=0.3", "neighbors.skin"),
    ("pair.coeff=[{types=[1,1], sigma=0.9}]", "pair.coeff.1"),
    ("stage.first.steps=31", "stage.1.steps"),
    ("stage.second.steps=69", "stage.2.steps"),
    ("stage.second.dt=0.004", "stage.2.dt"),
    ("output.frame_fields=[]", "output.frame_fields"),
])
def test_changed_physics_is_refused_by_name(loup, change, key):
    loup("run", write_deck(output=OUTPUT))
    before = Path("run.h5md").read_bytes(), CHECKPOINT.read_bytes()
    assert key in loup("run", "run.toml", "--resume", "--set", change, status=2).stderr
    assert (Path("run.h5md").read_bytes(), CHECKPOINT.read_bytes()) == before


def test_a_changed_start_file_is_refused(loup):
    deck = "pair.cutoff = 2.5\nsystem = {{file = 'a.xyz', boundary = 'open'}}\n" \
           "stage = [{{steps = {}, dt = 0.005}}]"
    Path("a.xyz").write_text("2\n\nAr 0 0 0\nAr 1.2 0 0\n")
    Path("run.toml").write_text(deck.format(5))
    loup("run", "run.toml")
    Path("run.toml").write_text(deck.format(9))
    Path("a.xyz").write_text("2\n\nAr 0 0 0\nAr 1.3 0 0\n")
    assert "system.file" in loup("run", "run.toml", "--resume", status=2).stderr


@pytest.mark.parametrize("damaged, step", [(["checkpoint"], 90),
                                           (["checkpoint", "checkpoint.previous"], 0)])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(loup, damaged, step):
    loup("run", write_deck(140, output=OUTPUT + "checkpoint_every = 90"))
    for suffix in damaged:
        with open("run.h5md." + suffix, "r+b") as file:
            file.seek(5000)
            file.write(b"damage")
    write_deck(200, output=OUTPUT + "checkpoint_every = 90")
    message = loup("run", "run.toml", "--resume").stderr
    assert "run.h5md.checkpoint is damaged" in message and f"from step {step}\n" in message
    assert_same_run("run.h5md", unbroken(loup))


def test_resumes_on_another_simd_target_with_a_note(loup):
    write_deck(200, output=OUTPUT, top='precision = "double"')
    loup("run", "run.toml", "--set", "stage.second.steps=110")
    last = loup("run", "run.toml", "--simd", "?", status=2).stderr.split()[-1]
    if last in read("run.h5md", "parameters/simd").decode():
        pytest.skip("this CPU has one target only")
    assert "bits may differ" in loup("run", "run.toml", "--resume", "--simd", last).stderr
    name = "thermo/pressure/value"
    np.testing.assert_allclose(read("run.h5md", name), read(unbroken(loup), name), atol=1e-9)


def test_output_that_cannot_be_continued_is_kept(loup):
    loup("run", write_deck(output=OUTPUT))
    last = loup("run", "run.toml", "--simd", "?", status=2).stderr.split()[-1]
    if last in read("run.h5md", "parameters/simd").decode():
        pytest.skip("this CPU has one target only")
    before = Path("run.h5md").read_bytes()
    CHECKPOINT.unlink()
    done = loup("run", write_deck(120, output=OUTPUT), "--resume", "--simd", last)
    assert "run.h5md.old-1" in done.stderr and Path("run.h5md.old-1").read_bytes() == before
    assert frame_steps("run.h5md") == list(range(0, 121, 20))


def test_other_formats_belong_to_their_run(loup):
    write_deck(output=OUTPUT + 'also = ["run.lammpstrj"]')
    Path("run.lammpstrj").write_text("precious")
    loup("run", "run.toml", "--resume", status=2)
    assert Path("run.lammpstrj").read_text() == "precious"
    loup("run", "run.toml", "--overwrite")
    Path("run.lammpstrj").unlink()
    assert "is gone" in loup("run", "run.toml", "--resume", "--set=stage.2.steps=110").stderr
    assert Path("run.lammpstrj").read_text().count("ITEM: TIMESTEP") == len(frame_steps("run.h5md"))


def test_a_dcd_file_resumes_from_before_its_second_frame(loup):
    write_deck(output='frames_every = 50\ncheckpoint_every = 30\nalso = ["run.dcd"]')
    loup("run", "run.toml")
    whole = Path("run.dcd").read_bytes()
    loup("run", "run.toml", "--overwrite", "--set=stage.second.steps=20")
    Path("run.h5md.checkpoint").unlink()
    assert "from step 30" in loup("run", "run.toml", "--resume").stderr
    assert Path("run.dcd").read_bytes() == whole


def test_lowering_the_steps_to_where_a_run_stopped_finishes_it(loup):
    write_deck(FOREVER, output='thermo_every = 1\nframes_every = 1\nalso = ["run.data"]')
    Path("run.h5md.stop").touch()
    loup("run", "run.toml", status=75)
    loup("run", "run.toml", "--resume", "--set", "stage=[{steps=1, dt=0.002}]")
    assert "state:       finished" in loup("info", "--all", "run.h5md").stdout
    assert "timestep = 1," in Path("run.data").read_text()


@pytest.mark.parametrize("power", [31, 32])
def test_steps_beyond_32_bits(loup, power):
    first = 2 ** power - 50
    write_deck(100, output="frames_every = 16\nthermo_every = 16", top=f"start_step = {first}")
    loup("run", "run.toml", "--set", "stage.second.steps=36")
    loup("run", "run.toml", "--resume")
    expected = [first] + [2 ** power + 16 * k for k in range(-3, 4)] + [first + 100]
    assert frame_steps("run.h5md") == expected
    assert_same_run("run.h5md", unbroken(loup))
    assert f"\n{first + 100}," in loup("thermo", "run.h5md").stdout
    loup("export", "run.h5md", "run.lammpstrj")
    assert f"\n{first + 100}\n" in Path("run.lammpstrj").read_text()


@pytest.mark.long
def test_really_taking_more_than_2_to_the_32_steps(loup):
    steps = 2 ** 32 + 5
    Path("run.toml").write_text(
        'system = {positions = [[0, 0, 0]], velocities = [[1, 0, 0]], boundary = "open"}\n'
        f'stage = [{{steps = {steps}, dt = 1}}]\n'
        f'output = {{thermo_every = 0, frames_every = {2 ** 31}, frame_precision = "double"}}')
    subprocess.run([PROGRAM, "run", "run.toml"], check=True)
    assert frame_steps("run.h5md") == [0, 2 ** 31, 2 ** 32, steps]
    assert read("run.h5md", "particles/trajectory/position/value")[-1, 0, 0] == steps


def fail_each_write(loup, every):
    write_deck(60, cells=2, output=OUTPUT + 'checkpoint_every = 25\nalso = ["run.extxyz"]')
    whole = unbroken(loup, "--set", "output.also=['whole.extxyz']")
    preload = {"LD_PRELOAD": os.environ["LOUP_FAIL_WRITES"], "LOUP_CALL_COUNT": "calls"}
    loup("run", "run.toml", env=preload)
    calls = int(Path("calls").read_text())
    assert calls > 40
    failures = 0
    for call in range(1, calls + 1, every):
        clear_run()
        done = loup("run", "run.toml", env={**preload, "LOUP_FAIL_AT": str(call)}, status=None)
        if done.returncode != 0:  # batches vary, so a late call may never come
            failures += 1
            assert done.returncode == 1, done.stderr
            assert "No space left on device" in done.stderr and "HDF5-DIAG" not in done.stderr
        if Path("run.h5md").exists():
            assert_readable("run.h5md", whole)
        loup("run", "run.toml", "--resume")
        assert_same_run("run.h5md", whole)
        assert Path("run.extxyz").read_bytes() == Path("whole.extxyz").read_bytes()
    print(f"{calls} calls, {failures} failed runs")
    assert failures > calls / every / 2


def test_a_failure_at_some_writes(loup):
    fail_each_write(loup, every=7)


@pytest.mark.long
def test_a_failure_at_each_write(loup):
    fail_each_write(loup, every=1)


def test_a_file_size_limit(loup):
    write_deck(2000, cells=5, output=OUTPUT + "checkpoint_every = 100")
    whole = unbroken(loup)
    limit = os.path.getsize(whole) * 2 // 3
    done = loup("run", "run.toml", status=1,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "run.h5md" in done.stderr and "File too large" in done.stderr
    assert assert_readable("run.h5md", whole) > 10
    loup("run", "run.toml", "--resume")
    assert_same_run("run.h5md", whole)


@pytest.mark.parametrize("sample", sorted((ROOT / "tests/samples").glob("format-*")),
                         ids=lambda path: path.name)
def test_files_of_earlier_releases_open_and_resume(loup, sample):
    shutil.copytree(sample, ".", dirs_exist_ok=True)
    assert loup("thermo", "run.h5md").stdout == Path("thermo.csv").read_text()
    assert "8 of mass 2 (B)" in loup("info", "--all", "run.h5md").stdout
    loup("export", "run.h5md", "run.data")
    more = "--set", "stage.steps=60"
    assert "resuming from step 40" in loup("run", "run.toml", "--resume", *more).stderr
    whole = unbroken(loup, *more)
    for name in "thermo/pressure/value", "particles/trajectory/velocity/value":
        np.testing.assert_allclose(read("run.h5md", name), read(whole, name), atol=1e-9)


def test_the_slurm_script_requeues_until_the_run_is_done(loup):
    """With stand-ins for Slurm's two commands."""
    Path("bin").mkdir()
    for name, body in ("srun", 'shift\nexec "$@"'), ("scontrol", 'echo "$@" >> requeued'):
        Path("bin", name).write_text(f"#!/bin/sh\n{body}\n")
        Path("bin", name).chmod(0o755)
    Path("bin/loup").symlink_to(PROGRAM)
    env = dict(os.environ, PATH=f"{Path('bin').resolve()}:{os.environ['PATH']}",
               SLURM_CPUS_PER_TASK="1", SLURM_JOB_ID="77")
    write_deck(output=OUTPUT)
    Path("run.h5md.stop").touch()
    for _ in range(3):
        subprocess.run(["bash", ROOT / "inputs/requeue.sbatch", "run.toml"], env=env, check=True)
    assert Path("requeued").read_text() == "requeue 77\n"
    assert_same_run("run.h5md", unbroken(loup))
