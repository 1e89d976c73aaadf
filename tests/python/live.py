"""What the tests of the Python module share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from support import read

LIQUID = {"system": {"lattice": "fcc", "density": 0.8442, "cells": [4, 4, 4], "temperature": 1.44},
          "pair": {"cutoff": 2.5}}
NOSE_HOOVER = {"style": "nose-hoover", "temperature": 1.1, "tau": 0.5}
LANGEVIN = {"style": "langevin", "temperature": 1.1, "tau": 0.5}


def changed(deck, table, **keys):
    return {**deck, table: {**deck.get(table, {}), **keys}}


def write_toml(deck, name="run.toml"):
    """JSON with these separators is TOML, and the module's own writer has no part in it."""
    Path(name).write_text("".join(f"{key} = {json.dumps(value, separators=(', ', ' = '))}\n"
                                  for key, value in deck.items()))
    return name


def run_program(loup, deck, stages, name="run"):
    """The last positions and velocities that the program gives, with every digit."""
    output = {"frame_precision": "double", "frame_fields": ["velocity"], **deck.get("output", {})}
    loup("run", write_toml({**deck, "stage": stages, "output": output}, f"{name}.toml"))
    return tuple(read(f"{name}.h5md", f"particles/trajectory/{field}/value")[-1]
                 for field in ("position", "velocity"))


def state(sim):
    return sim.step, sim.positions.tobytes(), sim.velocities.tobytes(), dict(sim.thermo)


def all_pairs(sim, cutoff=2.5, epsilon=None, sigma=None):
    """Each particle's Lennard-Jones energy, force and virial, from all nearest images."""
    (x, y, z), (xy, xz, yz) = sim.box, sim.tilt
    cell = np.array([[x, 0, 0], [xy, y, 0], [xz, yz, z]])
    apart = sim.positions[:, None] - sim.positions[None]
    for axis in 2, 1, 0:
        apart -= np.round(apart[..., axis] / cell[axis, axis])[..., None] * cell[axis]
    r2 = (apart**2).sum(axis=2)
    np.fill_diagonal(r2, np.inf)
    epsilon, sigma = 1 if epsilon is None else epsilon, 1 if sigma is None else sigma
    s6 = np.where(r2 < cutoff**2, (sigma**2 / r2)**3, 0)
    forces = (24 * epsilon * (2 * s6**2 - s6) / r2)[..., None] * apart
    return ((2 * epsilon * (s6**2 - s6)).sum(axis=1), forces.sum(axis=1),
            np.einsum("ija,ijb->iab", apart, forces) / 2)


def python(code, status=0, **options):
    """Runs code in an interpreter of its own, with LIQUID at hand."""
    done = subprocess.run([sys.executable, "-c", f"import loup\nLIQUID = {LIQUID}\n{code}"],
                          capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done
