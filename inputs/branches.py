"""Cools a liquid until it begins to freeze, and then asks how often it would go on to do so."""

import loup

liquid = loup.Simulation(
    system={"lattice": "fcc", "density": 0.85, "cells": [5, 5, 5], "temperature": 3},
    pair={"cutoff": 2.5}, threads=1)


def order(sim: loup.Simulation) -> float:
    """The Q6 of all bonds together: about 0.03 in this liquid, and over 0.3 in a crystal."""
    return float(sim.analyze("steinhardt", degrees=[6])["global_q6"])


def run_keys(temperature: float | list[float]) -> dict[str, object]:
    return {"dt": 0.005, "thermostat": {"style": "bussi", "temperature": temperature, "tau": 0.5},
            "barostat": {"pressure": 5, "tau": 5}}


liquid.run(3000, **run_keys(2))  # melts the lattice
for step in liquid.blocks(300_000, every=100, **run_keys([0.8, 0.5])):
    if order(liquid) > 0.1:
        break
temperature = 0.8 - 0.3 * (step - 3000) / 300_000
print(f"Q6 = {order(liquid):.3f} at step {step}, where the thermostat is at {temperature:.3f}")

# The copies differ only in the thermostat's noise.
for seed in range(10):
    branch = liquid.copy(seed=seed)
    branch.run(8000, **run_keys(temperature))
    print(f"seed {seed}: Q6 = {order(branch):.3f}", "crystal" if order(branch) > 0.2 else "liquid")
