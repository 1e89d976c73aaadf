"""A deck and a script that describe the same run give the same bits."""

from pathlib import Path

import pytest

from lammps_support import write_start
from support import read

CASES = {
    "constant energy": ("", "fix 1 all nve"),
    "nose-hoover": ('thermostat = { style = "nose-hoover", temperature = [1, 1.5], tau = 0.3 }',
                    "fix 1 all nvt temp 1 1.5 0.3"),
    "berendsen": ('thermostat = { style = "berendsen", temperature = 2, tau = 0.3 }',
                  "fix 1 all nve\nfix 2 all temp/berendsen 2 2 0.3"),
    "rescale": ('thermostat = { style = "rescale", temperature = 0.5, every = 7, fraction = 0.5 }',
                "fix 1 all nve\nfix 2 all temp/rescale 7 0.5 0.5 0 0.5"),
    "capped moves": ("max_move = 0.004", "fix 1 all nve/limit 0.004"),
    "momentum": ("zero_momentum_every = 10", "fix 1 all nve\nfix 2 all momentum 10 linear 1 1 1"),
}


@pytest.mark.parametrize("precision", ["mixed", "double"])
@pytest.mark.parametrize("case", CASES)
def test_the_same_bits(loup, case, precision):
    keys, fixes = CASES[case]
    write_start()
    Path("run.toml").write_text(f"""precision = "{precision}"
[system]
file = "start.data"
[pair]
cutoff = 2.5
coeff = [{{ types = [2, 2], epsilon = 0.7, sigma = 0.9 }},
         {{ types = [1, 2], epsilon = 0.8, sigma = 1 }}]
[[stage]]
steps = 300
dt = 0.004
{keys}
[output]
frame_fields = ["velocity"]
frame_precision = "double"
""")
    Path("in.run").write_text(f"""read_data start.data
pair_style lj/cut 2.5
pair_coeff * * 1 1
pair_coeff 2 2 0.7 0.9
pair_coeff 1 2 0.8 1
timestep 0.004
{fixes}
dump 1 all h5md 300 script.h5md position velocity
thermo 35
run 300
""")
    loup("run", "run.toml", "--threads=1")
    loup("-in", "in.run", "--precision", precision, "--threads=2", "--oversubscribe")
    for name in "position", "velocity", "image":
        path = f"particles/trajectory/{name}/value"
        assert read("run.h5md", path).shape[0] == 2
        assert read("run.h5md", path).tobytes() == read("script.h5md", path).tobytes()
