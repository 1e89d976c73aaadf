"""Records the writes of runs, cuts them short by a kill or a crash, and resumes what is left."""
import os
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

from disk import Call, Disk, File, read_calls
from support import PROGRAM, datasets, frame_steps, read

WORK = Path("work")
OUTPUT = WORK / "run.h5md"
JOURNAL = WORK / "run.h5md.journal"
POSITIONS = "particles/trajectory/position/value"
ANALYSES = 'analysis = [{ style = "rdf", every = 6 }, { style = "msd", every = 2 }]'

# A node of a chunk index holds 32 chunks. With compression, each frame is a chunk.
DECKS = {
    "plain": dict(steps=240, output="frames_every = 2, thermo_every = 1, checkpoint_every = 70"),
    "compressed": dict(steps=240, top=ANALYSES, output="""frames_every = 2, thermo_every = 6,
        checkpoint_every = 50, compression = 1, frame_fields = ["velocity"],
        also = ["run.dcd", "run.gsd", "run.data"]"""),
    "all fields": dict(steps=120, cells=3, top=ANALYSES, output="""frames_every = 2,
        thermo_every = 4, checkpoint_every = 34, frame_precision = "double",
        frame_fields = ["velocity", "force", "energy", "stress"]"""),
    "no checkpoints": dict(steps=160, output="""frames_every = 2, thermo_every = 10,
        compression = 1, also = ["run.lammpstrj", "run.extxyz"]"""),
    "three levels": dict(steps=1100, output="""frames_every = 1, thermo_every = 1,
        checkpoint_every = 490, compression = 1"""),
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def results():
    """The output's datasets, and the other files that are not loup's own."""
    others = {name: data for name, data in contents(WORK).items() if ".h5md" not in name}
    return {**datasets(OUTPUT), **others}


class Study:
    """One deck, with the results of its unbroken run, and the histories that may be cut short.

    A history is the calls of earlier runs, and those of the run that is to be cut.
    """

    def __init__(self, steps, output, top="", cells=2, launcher=()):
        self.deck = f"""{top}
            system = {{ lattice = "fcc", density = 0.8, cells = {[cells] * 3}, temperature = 1.4 }}
            pair = {{ cutoff = 2.5 }}
            stage = [{{ steps = {steps}, dt = 0.004 }}]
            output = {{ {" ".join(output.split())} }}"""
        self.steps = steps
        self.launcher = launcher
        self.options = []
        self.trajectories = []  # several if a resumed run replaces frames
        Disk().save(WORK)
        self.calls = self.run(slowly=True)[1]
        self.histories = [([], self.calls)]
        self.expect_these_results()

        disk = Disk()
        disk.replay(self.calls)
        disk.save("copy")
        assert contents(Path("copy")) == contents(WORK), "some calls were not recorded"

    def expect_these_results(self):
        self.expected = results()
        self.trajectories.append(read(OUTPUT, POSITIONS).tobytes())

    def add_other_histories(self):
        """A finished run that is extended, and one that is overwritten."""
        Disk().save(WORK)
        shorter = self.run(f"--set=stage.1.steps={self.steps // 120 * 60}")[1]
        longer = self.run(slowly=True)[1]
        self.histories += [(shorter, longer), (shorter + longer, self.run(mode="--overwrite")[1])]

    def run(self, *arguments, mode="--resume", slowly=False):
        """Returns its messages and calls."""
        Path("run.toml").write_text(self.deck)
        log = Path("calls").resolve()
        log.write_bytes(b"")
        recording = [f"LD_PRELOAD={os.environ['LOUP_RECORD_WRITES']}", f"LOUP_WRITE_LOG={log}"]
        done = subprocess.run(
            [*self.launcher, "env", *recording, *["LOUP_SLOW_STEPS=1"] * slowly, PROGRAM, "run",
             "../run.toml", mode, "--threads=1", *self.options, *arguments],
            cwd=WORK, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stderr, read_calls(log, WORK)

    def is_called_damaged(self):
        """If `loup info` does not point to --resume, then all frames must be right."""
        done = subprocess.run([PROGRAM, "info", OUTPUT], capture_output=True, text=True)
        if done.returncode != 0:
            assert done.returncode == 2 and "--resume" in done.stderr, done.stderr
            return True
        positions = read(OUTPUT, POSITIONS).tobytes()
        assert any(whole.startswith(positions) for whole in self.trajectories)
        return False

    def resume(self):
        """Checks that it goes on from the newest checkpoint to the unbroken run's results."""
        checkpoints = sorted(WORK.glob("*.checkpoint")) + sorted(WORK.glob("*.previous"))
        step = 0
        if checkpoints:
            header = checkpoints[0].read_bytes().split(b"step\0", 1)[1]
            step = int.from_bytes(header[:8], "little")
        messages, calls = self.run()
        if "nothing to do" not in messages:
            assert int((re.findall(r"resuming from step (\d+)", messages) or [0])[0]) == step
        found = results()
        assert found.keys() == self.expected.keys()
        assert [name for name in found if found[name] != self.expected[name]] == []
        assert not JOURNAL.exists()
        return messages, calls

    def trial(self, chance, endings):
        """Ends a run at a random call, and likewise each run that resumes it but the last."""
        disk = Disk()
        earlier, calls = chance.choice(self.histories)
        disk.replay(earlier)
        seen = Counter()
        for number, ending in enumerate(endings, 1):
            disk.replay(cut_short(calls, chance))
            if ending == "crash":
                disk.crash(chance)
            disk.save(WORK)
            is_damaged = OUTPUT.exists() and self.is_called_damaged()
            frames = frame_steps(OUTPUT) if OUTPUT.exists() and not is_damaged else []
            messages, calls = self.resume()
            assert ("has damaged" in messages) == is_damaged
            assert not is_damaged or "crash" in endings[:number]
            if frames and JOURNAL.name in disk.files and len(self.trajectories) == 1:
                assert frames_after_repair(disk, calls)[:len(frames)] == frames
            seen["damaged" if is_damaged else "sound"] += 1
        return seen

    def try_crashes(self, trials, seed):
        """Counts the files that were found damaged, and those found sound."""
        seen = Counter()
        for trial in range(trials):
            chance = random.Random(f"{seed} {trial}")
            earlier = chance.choice([[], [], [], ["crash"], ["kill"]])
            seen += self.trial(chance, earlier + ["crash"])
        print(f"{trials} trials recovered: {dict(seen)}")
        return seen


def cut_short(calls, chance):
    """Most calls write frames, so the ends favour the other calls, and the start of a resume."""
    rare = [k + after for k, call in enumerate(calls) if call.kind != "write" for after in (0, 1)]
    before_sync = [k for k, call in enumerate(calls) if call[:2] == ("sync", OUTPUT.name)]
    anywhere = range(len(calls) + 1)
    end = chance.choice(chance.choice([anywhere, anywhere, rare, rare[:30], before_sync or rare]))
    torn = [call._replace(data=call.data[:-call.number % 4096])
            for call in calls[end:end + 1] if call.kind == "write"]
    return calls[:end] + [call for call in torn if call.data]


def frames_after_repair(disk, calls):
    """The frames at the moment when the run with these calls had dealt with the journal."""
    repair = calls[:calls.index(Call("remove", JOURNAL.name, 0, b""))]
    file = File()
    file.calls = disk.files[OUTPUT.name].calls + [
        call for call in repair if call.name == OUTPUT.name and call.kind != "sync"]
    file.save("repaired.h5md")
    return frame_steps("repaired.h5md")
