"""Usage: use_module.py PREFIX. Tries the package that is installed there, and the program too."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import loup

prefix = Path(sys.argv[1]).resolve()
package = Path(loup.__file__).resolve().parent
assert package.is_relative_to(prefix), package
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()

Path("small.toml").write_text("""
system = { lattice = "fcc", density = 0.8442, cells = [5, 5, 5], temperature = 1.44 }
pair = { cutoff = 2.5 }
stage = [{ steps = 50, dt = 0.005 }]
output = { frame_precision = "double" }
""")
subprocess.run([prefix / "bin/loup", "run", "small.toml", "--overwrite"], check=True,
               capture_output=True)
sim = loup.Simulation("small.toml")
sim.run(50, dt=0.005)
run = loup.open("small.h5md")
assert np.array_equal(sim.positions, run.frames[-1].positions)
assert sim.thermo["pressure"] == run.thermo["pressure"][-1]
print(f"loup {loup.__version__} in {package} agrees with the program, with NumPy {np.__version__}")
