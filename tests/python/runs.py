"""Runs a deck and reads its output back as arrays."""
from pathlib import Path

import h5py
import numpy as np

from support import ROOT, assert_same_run

FULL = "output.frame_fields=['velocity','force']", "output.frame_precision=double"


class Run:
    def __init__(self, loup, deck, *settings, name="run", options=("--threads", 1)):
        """`deck` is the name of one in inputs/, or the text of one."""
        path = ROOT / f"inputs/{deck}.toml" if "\n" not in deck else Path(name + ".toml")
        if "\n" in deck:
            path.write_text(deck)
        self.file = name + ".h5md"
        sets = [f"--set={text}" for text in (*settings, f"output.file={self.file}")]
        mode = () if "--resume" in options else ("--overwrite",)
        self.log = loup("run", path, *mode, *options, *sets).stderr
        with h5py.File(self.file) as file:
            frames = file["particles/trajectory"]
            self.thermo = {key: series["value"][()] for key, series in file["thermo"].items()}
            self.steps = file["thermo/temperature/step"][()]
            self.time = frames["position/time"][()]
            self.edges = frames["box/lengths/value"][()]
            self.position = frames["position/value"][()]
            self.cell = frames["box/edges/value"][()]
            self.unwrapped = self.position + frames["image/value"][()] @ self.cell
            self.mass = frames["mass"][()]
            self.velocity = frames["velocity/value"][()] if "velocity" in frames else None
            self.force = frames["force/value"][()] if "force" in frames else None
            if "connectivity/bonds" in file:
                self.bonds = np.searchsorted(frames["id"][()], file["connectivity/bonds"][()])

    def separations(self, first, second, frame=-1):
        apart = self.position[frame, first] - self.position[frame, second]
        edges = self.edges[frame]
        return apart - edges * np.round(apart / np.where(edges > 0, edges, 1))

    def bond_lengths(self):
        """For each frame and bond."""
        return np.array([np.linalg.norm(self.separations(*self.bonds.T, frame), axis=-1)
                         for frame in range(len(self.position))])


def assert_keeps_its_bits(loup, deck, *settings, stage=1, steps=60):
    """On more threads, with other output, and when it is stopped and goes on in that stage."""
    settings = *settings, *FULL, "output.frames_every=20", "output.thermo_every=20"
    whole = Run(loup, deck, *settings, f"stage.{stage}.steps={steps}", name="whole")
    threads = "--threads", 3, "--oversubscribe"
    assert "1 thread" not in Run(loup, deck, *settings, f"stage.{stage}.steps={steps}",
                                 "output.checkpoint_every=37", name="other", options=threads).log
    assert_same_run("whole.h5md", "other.h5md")

    # Without the last checkpoint, a longer run has to go back to the one before.
    Run(loup, deck, *settings, f"stage.{stage}.steps={steps - 20}", "output.checkpoint_every=7",
        name="other")
    Path("other.h5md.checkpoint").unlink()
    assert "resuming" in Run(loup, deck, *settings, f"stage.{stage}.steps={steps}", name="other",
                             options=(*threads, "--resume")).log
    assert_same_run("whole.h5md", "other.h5md")

    watched = Run(loup, deck, *settings, f"stage.{stage}.steps={steps}", "output.thermo_every=1",
                  "output.frames_every=3", name="other")
    assert watched.position[-1].tobytes() == whole.position[-1].tobytes()
    assert watched.velocity[-1].tobytes() == whole.velocity[-1].tobytes()
