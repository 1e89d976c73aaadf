"""Formulas of time and position in a stage, groups that follow a region, and recorded forces."""
import csv
import io
from pathlib import Path

import numpy as np
import pytest

from support import assert_same_run, read

FRAMES = """[output]
thermo_every = {0}
frames_every = {0}
frame_fields = ["velocity", "force"]
frame_precision = "double"
"""


def run(loup, deck, every=10, *more, status=0):
    Path("run.toml").write_text(deck + "\n" + FRAMES.format(every))
    return loup("run", "run.toml", "--overwrite", *more, status=status)


def frames(name):
    return read("run.h5md", f"particles/trajectory/{name}/value")


def thermo(name):
    return read("run.h5md", f"thermo/{name}/value")


def times():
    return read("run.h5md", "particles/trajectory/position/time")


def test_a_driven_oscillator_follows_its_solution(loup):
    done = run(loup, """
system = { positions = [[0, 0, 0]], boundary = "open" }
field = [{ style = "force", force = ["-4*x + cos(time)", 0, 0] }]
stage = [{ steps = 5000, dt = 0.001 }]""", 100)
    t = times()
    assert frames("position")[:, 0, 0] == pytest.approx((np.cos(t) - np.cos(2 * t)) / 3, abs=1e-6)
    assert not thermo("potential_energy").any() and "energy drift" not in done.stderr


def test_a_trap_sees_wrapped_positions_and_conserves_its_energy(loup):
    done = run(loup, """
system = { positions = [[16, 5], [5, -3]], box = [10, 10], masses = [2] }
field = [{ style = "force", force = ["8*(5-x)", "8*(5-y)"], energy = "4*((x-5)^2 + (y-5)^2)" }]
stage = [{ steps = 2000, dt = 0.001 }]""", 100)
    assert frames("position")[:, 1, 1] == pytest.approx(5 + 2 * np.cos(2 * times()), abs=1e-5)
    assert thermo("total_energy") == pytest.approx(10, abs=1e-4)
    assert "energy drift" in done.stderr


@pytest.mark.parametrize("field, force", [
    ('style = "uniform", acceleration = ["time", 0]', lambda t, x: 2 * t),
    ('style = "uniform", acceleration = ["time*x", 0]', lambda t, x: 2 * t * x),
    ('style = "set-force", force = ["step - x", 0]', lambda t, x: 100 * t - x),
    ('style = "average-force", force = ["progress", 0]', lambda t, x: t),
    ('style = "central", gm = "1+time", centre = ["-time", 0]',
     lambda t, x: -2 * (1 + t) / (x + t)**2),
])
def test_each_field_takes_formulas(loup, field, force):
    run(loup, f"""
system = {{ positions = [[3, 0]], boundary = "open", masses = [2] }}
field = [{{ {field} }}]
stage = [{{ steps = 100, dt = 0.01 }}]""")
    assert frames("force")[:, 0, 0] == pytest.approx(force(times(), frames("position")[:, 0, 0]))


def test_progress_starts_anew_in_each_stage(loup):
    run(loup, """
system = { positions = [[0, 0]], boundary = "open" }
field = [{ style = "force", force = ["progress", 0] }]
stage = [{ steps = 10, dt = 0.1 }, { steps = 20, dt = 0.1 }]""")
    # The kicks integrate a straight line exactly, if the second stage's first force is 0.
    assert frames("velocity")[[1, 3], 0, 0] == pytest.approx([0.5, 1.5], abs=1e-13)


LIQUID = """
system = { lattice = "fcc", density = 0.8, cells = [4, 4, 4], temperature = 1 }
pair = { cutoff = 2.5 }
"""


def test_setpoints_follow_formulas(loup):
    run(loup, LIQUID + """[[stage]]
steps = 50
dt = 0.005
thermostat = { style = "rescale", temperature = "1 + 0.3*sin(20*time)" }""")
    assert thermo("temperature") == pytest.approx(1 + 0.3 * np.sin(20 * times()))
    stage = LIQUID + """[[stage]]
steps = 50
dt = 0.005
thermostat = { style = "nose-hoover", temperature = %s, tau = 0.2 }
barostat = { pressure = %s, tau = 0.5 }"""
    run(loup, stage % ("[1, 2]", "[0, 4]"))
    volumes = thermo("volume")
    run(loup, stage % ('"1 + progress"', '"4 * progress"'))
    assert (thermo("volume") == volumes).all() and volumes[-1] != volumes[0]


@pytest.mark.parametrize("path", ['displacement = ["0.5*sin(3*time)", 0]',
                                  'velocity = ["1.5*cos(3*time)", 0]'])
def test_moved_groups_follow_their_formula(loup, path):
    run(loup, f"""
system = {{ positions = [[0, 0], [0, 2], [0, 4], [0, 6]], boundary = "open", pinned = ["b"] }}
group = [{{ name = "a", ids = [[1, 2]] }}, {{ name = "b", ids = [[3, 3]] }}]
field = [{{ style = "uniform", acceleration = [0, -1] }}]
move = [{{ group = "a", {path} }}]
stage = [{{ steps = 100, dt = 0.01, thermostat = {{ style = "langevin", temperature = 1, tau = 1 }}\
}}, {{ steps = 100, dt = 0.005 }}]""")
    position, t = frames("position"), times()
    assert position[:, 1, 0] == pytest.approx(0.5 * np.sin(3 * t), abs=1e-9)
    assert frames("velocity")[:, 0, 0] == pytest.approx(1.5 * np.cos(3 * t), abs=2e-4)
    assert (position[:, :3, 1] == [0, 2, 4]).all() and position[-1, 3, 1] != 6


@pytest.mark.parametrize("bath", ["", ', thermostat = { style = "langevin", temperature = 0, '
                                      'tau = 1e20 }'])
def test_a_moving_mirror_reflects_in_its_own_frame(loup, bath):
    run(loup, f"""
system = {{ positions = [[1, 0]], velocities = [[-1, 0]], boundary = "open", masses = [2] }}
wall = [{{ style = "reflect", axis = "x", low = "time/2", name = "bat", record_force = true }}]
stage = [{{ steps = 200, dt = 0.01{bath} }}]""", 50)
    assert frames("velocity")[-1, 0, 0] == pytest.approx(2)
    assert frames("position")[-1, 0, 0] == pytest.approx(1 / 3 + 2 * (2 - 2 / 3))
    assert thermo("force_bat_low") == pytest.approx([0, 0, -2 * 3 / 0.5, 0, 0])


def test_a_moving_wall_and_a_field_do_as_in_a_script(loup):
    Path("in.wall").write_text("""
boundary f p p
region box block -5 5 0 10 0 10
create_box 1 box
create_atoms 1 single 1.2 1 1
mass 1 1
variable place equal 0.3*time
variable strength equal 1+time
variable push atom -x*time
fix 1 all nve
fix 2 all wall/lj93 xlo v_place v_strength 1 2.5 units box
fix 3 all addforce v_push 0 0
run 300
write_dump all custom last.dump x vx modify format float %.15g
""")
    loup("-in", "in.wall")
    run(loup, """
system = { positions = [[1.2, 1, 1]], boundary = "open" }
wall = [{ style = "lj93", axis = "x", low = "0.3*time", epsilon = "1+time", cutoff = 2.5 }]
field = [{ style = "force", force = ["-x*time", 0, 0] }]
stage = [{ steps = 300, dt = 0.005 }]""")
    assert [frames(name)[-1, 0, 0] for name in ("position", "velocity")] == pytest.approx(
        np.loadtxt("last.dump", skiprows=9), rel=1e-10)


@pytest.mark.parametrize("key, message", [
    ('thermostat = { style = "langevin", temperature = "abs(step - 20) - 5", tau = 1 }',
     ["step 16: run.toml:2: stage.1.thermostat.temperature", "gives -1", "at least 0"]),
    ('field = [{ style = "force", force = ["x / (step - 7)", 0] }]',
     ["step 7: run.toml:2: stage.1.field.1.force", "no finite value"]),
    ('wall = [{ style = "reflect", axis = "y", low = "step/10 - 0.25" }]',
     ["step 3: particle 2", "must be above the wall"]),
])
def test_a_run_stops_with_the_step_and_the_cause(loup, key, message):
    done = run(loup, 'system = { positions = [[1, 9], [2, 0]], boundary = "open", pinned = [2] }\n'
               f"stage = [{{ steps = 40, dt = 0.01, {key} }}]", status=None)
    assert done.returncode != 0 and all(part in done.stderr for part in message), done.stderr


SLAB = """[[group]]
name = "slab"
region = { shape = "slab", axis = "x", low = 0.1, high = 2 }
follow_region = true
"""


def test_a_thermostat_holds_whoever_is_in_its_region(loup):
    run(loup, LIQUID + SLAB + """[[stage]]
steps = 200
dt = 0.005
thermostat = { style = "rescale", temperature = 2, group = "slab" }""")
    x = frames("position")[1:, :, 0]
    inside = (x >= 0.1) & (x <= 2)
    assert len(set(inside.sum(axis=1))) > 3
    for velocity, members in zip(frames("velocity")[1:], inside):
        assert (velocity[members]**2).mean() == pytest.approx(2)


def test_a_field_acts_on_whoever_is_in_its_region(loup):
    run(loup, """
system = { positions = [[3, 0]], velocities = [[2, 0]], box = [4, 4] }
field = [{ style = "force", force = [0, 1], group = "slab" }]
stage = [{ steps = 500, dt = 0.01 }]
""" + SLAB + "record_force = true", 7)
    x = frames("position")[:, 0, 0]
    assert (thermo("force_slab_y") == ((x >= 0.1) & (x <= 2))).all()
    assert frames("velocity")[-1, 0, 1] == pytest.approx(2 * 0.95 + 0.45, abs=0.04)


COLUMN = """
[system]
lattice = "fcc"
density = 0.8
cells = [3, 3, 3]
temperature = 1
boundary = ["periodic", "periodic", "open"]
[pair]
cutoff = 2.5
[[field]]
style = "uniform"
acceleration = [0, 0, -0.5]
[[wall]]
name = "floor"
record_force = true
axis = "z"
low = -0.8
%s
[[stage]]
steps = 1000
dt = 0.005
thermostat = { style = "langevin", temperature = 0.8, tau = 0.3 }
[[stage]]
steps = 4000
dt = 0.005
"""


@pytest.mark.parametrize("style", ['style = "reflect"', 'style = "lj93"\ncutoff = 2.5'])
def test_a_floor_carries_the_weight_of_the_liquid(loup, style):
    run(loup, COLUMN % style, 5)
    gained = (thermo("momentum_z")[-1] - thermo("momentum_z")[200]) / 20
    assert thermo("force_floor_low")[201:].mean() == pytest.approx(
        -0.5 * 108 - gained, rel=1e-6 if "reflect" in style else 5e-3)
    assert "force_floor_low" in loup("info", "run.h5md").stdout


def test_recorded_forces_obey_the_third_law_and_reach_a_sweep(loup):
    run(loup, LIQUID.replace("temperature = 1", 'temperature = 1, pinned = "held"') + """
group = [{ name = "held", ids = [[1, 50]], record_force = true },
         { name = "rest", ids = [[51, 256]], record_force = true }]
stage = [{ steps = 50, dt = 0.005 }]""")
    held = thermo("force_held_y")
    assert abs(held).max() > 1 and held == pytest.approx(-thermo("force_rest_y"), abs=1e-3)
    assert held == pytest.approx(frames("force")[:, :50, 1].sum(axis=1), abs=1e-9)
    loup("sweep", "run.toml", "--vary", "seed=1,2")
    table = next(Path().rglob("averages.csv")).read_text()
    assert all(row["force_held_y"] for row in csv.DictReader(io.StringIO(table)))


EVERYTHING = """
[system]
lattice = "fcc"
density = 0.8
cells = [6, 6, 6]
temperature = 1
boundary = ["periodic", "periodic", "open"]
[pair]
cutoff = 2.5
[neighbors]
block_size = 64
[[group]]
name = "probe"
region = { shape = "sphere", centre = [5, 5, 5], radius = 1.5 }
record_force = true
[[move]]
group = "probe"
displacement = ["0.2*sin(5*time)", 0, 0]
[[wall]]
style = "reflect"
axis = "z"
low = "time - 0.1"
name = "piston"
record_force = true
[[wall]]
style = "lj126"
axis = "z"
high = "10.6 - time"
cutoff = 1.12
[[field]]
style = "force"
force = ["sin(y + time)", 0, 0]
[[field]]
style = "drag"
rate = "time"
group = "slab"
[[stage]]
steps = 20
dt = 0.005
field = [{ style = "uniform", acceleration = [0, "progress", 0] }]
thermostat = { style = "langevin", temperature = "1 + progress", tau = 1, group = "slab" }
[[stage]]
steps = 60
dt = 0.004
thermostat = { style = "nose-hoover", temperature = "2 + time", tau = 0.2, group = "slab" }
barostat = { pressure = "time", tau = 1, axes = ["x", "y"] }
""" + SLAB


def test_threads_output_and_resumes_change_no_bit(loup):
    run(loup, EVERYTHING, 10, "--threads", 1)
    last = frames("position")[-1]
    assert thermo("force_piston_low").any()
    Path("run.h5md").rename("whole.h5md")
    run(loup, EVERYTHING, 10, "--threads", 2, "--set", "stage.2.steps=30")
    loup("run", "run.toml", "--resume", "--threads", 2)
    assert_same_run("run.h5md", "whole.h5md")
    run(loup, EVERYTHING, 1)
    assert (frames("position")[-1] == last).all()


def test_a_mirror_keeps_its_momentum_over_a_checkpoint_between_rows(loup):
    run(loup, EVERYTHING, 10, "--set", "output.checkpoint_every=45")
    whole = thermo("force_piston_low")[-4:]
    run(loup, EVERYTHING, 10, "--set", "output.checkpoint_every=45", "--set", "stage.2.steps=30")
    Path("run.h5md.checkpoint.previous").replace("run.h5md.checkpoint")
    assert "resuming from step 45" in loup("run", "run.toml", "--resume").stderr
    assert (thermo("force_piston_low")[-4:] == whole).all()


def test_a_resume_refuses_what_would_change_the_past(loup):
    deck = """system = { positions = [[0, 0]], boundary = "open" }
field = [{ style = "force", force = ["progress", 0] }]
stage = [{ steps = 10, dt = 0.1 }]"""
    run(loup, deck)
    assert "ramp_steps" in loup("run", "run.toml", "--resume", "--set", "stage.1.steps=20",
                                status=2).stderr
    Path("run.toml").write_text(
        deck + '\ngroup = [{ name = "new", record_force = true }]\n' + FRAMES.format(10))
    assert "recorded_forces" in loup("run", "run.toml", "--resume", status=2).stderr


def test_analyze_sets_the_variables_of_a_deck(loup):
    run(loup, LIQUID + """variables = { n = 10 }
analysis = [{ style = "rdf", bins = "n", every = 10 }]
stage = [{ steps = 10, dt = 0.005 }]""")
    table = loup("analyze", "run.h5md", "run.toml", "--set", "n=7", "--csv", "rdf").stdout
    assert len(table.splitlines()) == 8
    loup("analyze", "run.h5md", "--set", "n=7", status=2)
