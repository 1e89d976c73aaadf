"""What the tests of glasses, polymers, phases and trial moves share."""
import json

import numpy as np

from runs import Run
from support import assert_same_run

EVERY_FRAME = 'output = { frames_every = 10, thermo_every = 10, frame_precision = "double" }\n'

MIXTURE = """
[system]
lattice = "fcc"
density = 0.8
cells = [4, 4, 4]
temperature = 1.5
fractions = [0.7, 0.3]
[pair]
cutoff = 2.5
truncation = "shift"
coeff = [{ types = [2, 2], epsilon = 0.8, sigma = 0.9 }]
"""

SPHERES = """
[system]
lattice = "fcc"
density = 1.02
cells = [4, 4, 4]
temperature = 0.25
diameters = { distribution = "power-law", exponent = -3, low = 0.73, high = 1.62 }
[pair]
style = "formula"
energy = "r^-12 - 28/1.25^12 + 48*r^2/1.25^14 - 21*r^4/1.25^16"
cutoff = 1.25
nonadditivity = 0.2
[[stage]]
steps = 300
minimize = { tolerance = 1 }
"""

FENE = """
[pair]
cutoff = 1.122462048309373
truncation = "shift"
[bonds]
style = "fene"
k = 30
length = 1.5
pair_forces = true
"""


def stage(steps, temperature=None, keys="", dt=0.005):
    bath = "" if temperature is None else \
        f'thermostat = {{ style = "langevin", temperature = {temperature}, tau = 0.5 }}\n'
    return f"[[stage]]\nsteps = {steps}\ndt = {dt}\n{bath}{keys}\n"


def analysis(style, keys="every = 10"):
    return f'[[analysis]]\nstyle = "{style}"\n{keys}\n'


class Found:
    """One analysis of `loup info --json` or `loup analyze --json`."""

    def __init__(self, entry):
        self.note, self.samples, self.values = entry["note"], entry["samples"], entry["values"]
        self.columns = {name: np.array(column["value"], float)
                        for name, column in entry["columns"].items()}

    def __getitem__(self, name):
        value = self.values[name]["value"]
        return np.nan if value is None else value

    def error(self, name):
        return self.values[name]["error"]


def info(loup, file="run.h5md"):
    return json.loads(loup("info", file, "--json").stdout)


def results(loup, file="run.h5md"):
    return {name: Found(entry) for name, entry in info(loup, file)["analyses"].items()}


def refusal(loup, deck, *settings):
    with open("bad.toml", "w") as file:
        file.write(deck)
    return loup("check", "bad.toml", *(f"--set={text}" for text in settings), status=2).stderr


def assert_same_on_threads_and_resumed(loup, deck, key, short, *settings):
    """`key` is the steps of the last stage, of which a first job takes only `short`."""
    whole = Run(loup, deck, *settings, name="whole")
    threads = "--threads", 3, "--oversubscribe"
    assert "1 thread" not in Run(loup, deck, *settings, name="other", options=threads).log
    assert_same_run("whole.h5md", "other.h5md")
    Run(loup, deck, *settings, f"{key}={short}", name="other")
    assert "resuming" in Run(loup, deck, *settings, name="other",
                             options=(*threads, "--resume")).log
    assert_same_run("whole.h5md", "other.h5md")
    return whole
