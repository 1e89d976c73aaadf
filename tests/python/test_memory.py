"""What `loup check` predicts, against the peak resident memory of the run."""

import re
import resource
import subprocess
from pathlib import Path

import pytest

from support import PROGRAM

UNITS = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}
FIELDS = 'frame_fields = ["velocity", "force", "energy", "stress"]'
FENE = 'bonds = { style = "fene", k = 30, length = 1.5, pair_forces = false }'


def deck(system, pair="cutoff = 2.5", steps=2, stage="", output="", top="", analyses=()):
    tables = "".join(f"[[analysis]]\nevery = 1\nstage = 1\n{keys}\n" for keys in analyses)
    return (f"{top}\n[system]\ntemperature = 1\n{system}\n" + (f"[pair]\n{pair}\n" if pair else "")
            + f"[[stage]]\nsteps = {steps}\ndt = 0.002\n{stage}\n[output]\n{output}\n{tables}")


def crystal(cells, more="", density=0.8442):
    return f'lattice = "fcc"\ndensity = {density}\ncells = [{cells}, {cells}, {cells}]\n{more}'


def gas(count, density):
    edge = (count / density)**(1 / 3)
    return f"box = [{edge}, {edge}, {edge}]\nfill = [{{ count = {count}, min_distance = 1 }}]"


def mixture(cells, types):
    return crystal(cells, f"fractions = {[1 / types] * types}")


def chains(count):
    return f'chains = {{ count = {count}, length = 50, density = 0.85, layout = "lattice" }}'


def analysed(style, keys="", system=crystal(30), steps=2, copies=1):
    return deck(system, "cutoff = 1.5", steps,
                analyses=[f'name = "a{k}"\nstyle = "{style}"\n{keys}' for k in range(copies)])


STRAY = crystal(20, """boundary = "open"
box = [3000, 3000, 3000]
fill = [{ region = { shape = "sphere", centre = [2000, 2000, 2000], radius = 1 }, count = 1 }]""")
COLLOID = """positions = [[20, 20, 20]]
types = [2]
box = [40, 40, 40]
[[system.fill]]
lattice = "fcc"
density = 0.5
region = { shape = "sphere", centre = [20, 20, 20], radius = 5.7, outside = true }"""

QUICK = {
    "small": deck(crystal(5)),
    "melt": deck(crystal(40)),
    "dilute": deck(gas(40_000, 1e-6)),
    "cluster in a large box": deck(crystal(20, "box = [900, 900, 900]"), "cutoff = 8", steps=1),
    "chains": deck(chains(3000), "cutoff = 1.1225", top=FENE),
    "rdf of many types": analysed("rdf", "bins = 10000", mixture(5, 6), steps=10, copies=2),
    "msd": analysed("msd", system=crystal(20), steps=40),
}
LONG = {
    "large melt": deck(crystal(80)),
    "many builds": deck(crystal(40), steps=200, output="frames_every = 20"),
    "double": deck(crystal(50), top='precision = "double"'),
    "no pairs": deck(crystal(60), ""),
    "gas": deck(gas(300_000, 1e-2)),
    "thin gas": deck(gas(300_000, 1e-4)),
    "thinner gas": deck(gas(200_000, 1e-5), steps=100),
    "lone particles": deck(gas(200_000, 1e-6)),
    "dilute, in double": deck(gas(100_000, 1e-6), top='precision = "double"'),
    "dilute, with all fields": deck(gas(100_000, 1e-6), output=FIELDS),
    "dilute lattice": deck(crystal(30, density=1e-5)),
    "2D": deck('lattice = "hexagonal"\ndensity = 0.75\ncells = [700, 400]'),
    "dilute 2D": deck('lattice = "hexagonal"\ndensity = 1e-4\ncells = [300, 170]'),
    "open cluster": deck(crystal(50, 'boundary = "open"')),
    "stray particle": deck(STRAY, "cutoff = 8"),
    "stray particle with rdf": deck(STRAY, steps=1, analyses=['style = "rdf"']),
    "droplet of two cutoffs": deck(crystal(30, "box = [900, 900, 900]"), "cutoff = 25"),
    "cutoff 6": deck(crystal(35), "cutoff = 6"),
    "cutoff 12, in double": deck(crystal(18), "cutoff = 12", 1, top='precision = "double"'),
    "cutoff beyond the box": deck(crystal(3), "cutoff = 50", 1),
    "colloid": deck(COLLOID, "cutoff = 2.5\ncoeff = [{ types = [2, 2], sigma = 10, cutoff = 25 }]"),
    "small blocks": deck(crystal(40), top="neighbors = { block_size = 30 }"),
    "many chains": deck(chains(16_000), "cutoff = 1.1225", top=FENE),
    "cloth": deck("cloth = { count = [700, 700], spacing = 1 }", "",
                  top='constraints = { solver = "projection", passes = 2 }'),
    "minimiser": deck(crystal(50), stage="minimize = true"),
    "stormer": deck(crystal(50), stage='integrator = "stormer"'),
    "fixed point": deck(crystal(40), stage='integrator = "fixed-point"'),
    "langevin": deck(crystal(50),
                     stage='thermostat = { style = "langevin", temperature = 1, tau = 1 }'),
    "field": deck(crystal(50), top='field = [{ style = "drag", rate = 1 }]'),
    "1000 types": deck(mixture(10, 1000)),
    "all fields": deck(crystal(45), output=FIELDS),
    "frames of a few": deck(crystal(30), steps=30,
                            output="frames_every = 1\nframe_ids = [[1, 100]]"),
    "exports": deck(crystal(45), output='also = ["run.gsd", "run.lammpstrj", "run.dcd"]'),
    "rdf": analysed("rdf", system=crystal(45)),
    "eight rdfs": analysed("rdf", "bins = 10000", mixture(4, 8), steps=40, copies=8),
    "structure factor": analysed("structure-factor", system=crystal(6, "box = [150, 150, 150]")),
    "many waves": analysed("structure-factor", "vectors = 1000", mixture(12, 4)),
    "steinhardt": analysed("steinhardt"),
    "long msd": analysed("msd", system=crystal(20), steps=600),
    "msd with max_lag": analysed("msd", "max_lag = 0.02", crystal(20), steps=600),
    "vacf": analysed("vacf", steps=40),
    "scattering": analysed("scattering", steps=20),
    "viscosity": analysed("viscosity", system=crystal(45)),
    "conductivity": analysed("conductivity", system=crystal(45)),
    "profile": analysed("profile", "bins = 10000", mixture(35, 8), steps=10),
    "surface tension": analysed("surface-tension", system=crystal(45)),
    "per particle": analysed("per-particle"),
    "long per particle": analysed("per-particle", steps=20),
    "study: wave numbers": analysed("scattering", "wave_number = [3, 5, 7]", mixture(20, 2), 20),
    "study: overlap": analysed("overlap", steps=20),
    "study: inherent structure": analysed("inherent-structure", "max_steps = 5", crystal(40)),
    "study: inherent frames": deck(crystal(40), output="inherent_frames = true"),
    "study: clusters": analysed("clusters", system=crystal(40)),
    "study: crystallinity": analysed("crystallinity"),
    "study: widom": analysed("widom"),
    "study: swaps": deck(mixture(30, 2),
                         stage='swap = { what = "types", every = 1, temperature = 1 }'),
    **{f"study: {style}": deck(chains(6000), "cutoff = 1.1225", 20, top=FENE,
                               analyses=[f'style = "{style}"'])
       for style in ("chain-size", "bond-correlation", "chain-msd")},
}


def size_after(label, text):
    number, unit = re.search(label + r" ([0-9.]+) (\w+)", text).groups()
    return float(number) * UNITS[unit]


def peak_of_run(threads):
    # A process inherits the peak of its parent, so a small shell stands between it and Python.
    done = subprocess.run(["sh", "-c", '"$@"; exit', "sh", PROGRAM, "run", "run.toml",
                           f"--threads={threads}", "--oversubscribe"],
                          capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return size_after("peak memory: ", done.stderr)


@pytest.mark.parametrize("name, threads", [(name, 2) for name in QUICK] + [
    pytest.param(name, threads, marks=pytest.mark.long) for name in LONG for threads in (1, 2)])
def test_the_prediction_is_within_a_factor_of_one_and_a_half(loup, name, threads):
    Path("run.toml").write_text({**QUICK, **LONG}[name])
    checked = loup("check", "run.toml", env={"OMP_NUM_THREADS": str(threads)}).stdout
    predicted, real = size_after("# memory:    about", checked), peak_of_run(threads)
    print(f"{name}, {threads}: {predicted / 1e6:.0f} MB for {real / 1e6:.0f} MB")
    assert 1 / 1.5 < predicted / real < 1.5


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("text", [
    deck(gas(600_000, 1e-7)),
    deck(crystal(40, "box = [900, 900, 900]"), "cutoff = 30"),
    analysed("rdf", "bins = 10000", mixture(4, 8), steps=100, copies=8),
    analysed("structure-factor", "vectors = 100000", mixture(20, 8)),
    analysed("msd", system=crystal(50), steps=10_000),
], ids=["dilute", "cluster", "rdf", "structure factor", "msd"])
def test_what_cannot_fit_is_refused(loup, command, text):
    Path("run.toml").write_text(text)
    done = loup(command, "run.toml", status=2,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (600_000_000,) * 2))
    assert "of memory, but this process may use 600 MB" in done.stderr
    assert not Path("run.h5md").exists()


def test_what_fits_with_room_for_the_libraries_runs(loup):
    Path("run.toml").write_text(QUICK["dilute"])
    limit = int(size_after("# memory:    about", loup("check", "run.toml").stdout) + 150e6)
    loup("run", "run.toml", "--threads=2",
         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
