"""Signals, progress, forks and nonsense: each in an interpreter of its own, which must survive."""

import os
import pty
import subprocess
import sys

import pytest

from live import LIQUID, python
from support import frame_steps
from test_python_script import MELT

INTERRUPT = """
import os, signal, threading
def interrupted(work, after=0.3):
    threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        work()
    except KeyboardInterrupt:
        return True
"""


def test_ctrl_c_leaves_a_simulation_with_the_bits_of_an_unbroken_one():
    python(INTERRUPT + """
keys = {"dt": 0.005, "thermostat": {"style": "nose-hoover", "temperature": [1, 2], "tau": 0.5}}
sim, unbroken = loup.Simulation(LIQUID), loup.Simulation(LIQUID)
assert interrupted(lambda: sim.run(10**12, **keys)) and sim.step > 0
sim.run(20)
next(unbroken.blocks(10**12, every=sim.step, **keys))
assert (sim.positions == unbroken.positions).all() and sim.thermo == unbroken.thermo
""")


def test_ctrl_c_ends_the_run_or_the_loop_of_a_script():
    python(INTERRUPT + f"""
script, unbroken = loup.Script(screen=False), loup.Script(screen=False)
for one in script, unbroken:
    one.command({MELT!r})
assert interrupted(lambda: script.command("run 1000000000\\nclear")) and script.step > 0
assert interrupted(lambda: script.command("label again\\njump SELF again"))
script.command("run 20")
unbroken.command(f"run {{script.step}}")
assert (script.positions == unbroken.positions).all()
""")


LONG_RUN = """
import loup.progress
loup.progress.QUIET_SECONDS = 0
sim = loup.Simulation(LIQUID, progress=PROGRESS)
assert interrupted(lambda: sim.run(10**9, dt=0.005), after=1)
"""


@pytest.mark.parametrize("progress, shows", [(None, True), (False, False)])
def test_a_terminal_shows_progress(progress, shows):
    reader, terminal = pty.openpty()
    code = f"import loup\nLIQUID, PROGRESS = {LIQUID}, {progress}\n{INTERRUPT}{LONG_RUN}"
    subprocess.run([sys.executable, "-c", code], stderr=terminal, check=True, timeout=60)
    os.write(terminal, b"END")
    shown = ""
    while not shown.endswith("END"):
        shown += os.read(reader, 1 << 16).decode()
    assert ("of 1000000000" in shown) == shows
    assert shown.endswith("  \rEND") == shows
    assert python(f"PROGRESS = {progress}\n{INTERRUPT}{LONG_RUN}").stderr == ""


def test_the_output_is_completed_at_exit_even_under_a_running_thread(loup):
    python("""
import threading
idle = loup.Simulation(LIQUID, output="idle.h5md")
idle.run(7, dt=0.005)
busy = loup.Simulation(LIQUID, output="busy.h5md")
begun = threading.Event()
busy.observe(5, lambda sim: begun.set())
threading.Thread(target=lambda: busy.run(10**12, dt=0.005), daemon=True).start()
begun.wait()
""")
    assert frame_steps("idle.h5md") == [0, 7] and frame_steps("busy.h5md")[-1] >= 5


def test_a_forked_process_can_run_its_own(loup):
    python("""
import multiprocessing
def go_on(sim):
    sim.run(50)
    return sim.thermo
sim = loup.Simulation(LIQUID, threads=2, output="run.h5md")
sim.run(50, dt=0.005)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(go_on, [sim, sim]) == [go_on(sim)] * 2
""")


def test_nonsense_raises_input_errors(loup):
    python(f"""
import numpy as np
loop = {{}}
loop["loop"] = loop
JUNK = [None, -1, 2**70, 0.5, np.nan, -np.inf, "", "\\0", "\\ud800", "a = [", b"\\xff", 1j,
        object(), [], [[1], [1, 2]], {{}}, {{1: 2}}, loop, np.empty((0, 3)), [1e300] * 3,
        np.full((256, 3), np.nan), np.full((256, 3), "a"), np.full(256, 1e300),
        np.zeros((256, 3, 1))]
sim, script = loup.Simulation(LIQUID), loup.Script(screen=False)
sim.run(5, dt=0.005)
script.command({MELT!r})
calls = [loup.Simulation, loup.Simulation.restore, loup.Script, sim.run, sim.analyze, sim.forget,
         sim.add_analysis, sim.set_box, script.command, script.file, script.evaluate,
         script.variable, script.compute, script.fix,
         lambda junk: sim.observe(junk, junk), lambda junk: sim.analyze("rdf", bins=junk),
         lambda junk: list(sim.blocks(5, every=junk))]
calls += [lambda junk, key=key: loup.Simulation(LIQUID, **{{key: junk}})
          for key in ("system", "pair", "stage", "set", "threads", "simd", "seed", "analysis")]
calls += [lambda junk, key=key: loup.Simulation(system={{"positions": np.eye(3), "box": [3] * 3,
                                                        key: junk}})
          for key in ("positions", "velocities", "types", "diameters", "box", "file", "bonds")]
calls += [lambda junk, key=key: sim.copy().run(1, **{{"dt": 0.005, key: junk}})
          for key in ("dt", "thermostat", "field", "name", "pair")]
calls += [lambda junk, key=key: sim.copy(**{{key: junk}}) for key in ("seed", "set", "threads")]
calls += [lambda junk, key=key: loup.Script(screen=False, **{{key: junk}})
          for key in ("variables", "precision")]
calls += [lambda junk, key=key: setattr(sim, key, junk)
          for key in ("positions", "velocities", "types", "diameters", "box", "tilt")]
calls += [lambda junk, key=key: setattr(script, key, junk) for key in ("positions", "velocities")]
refused = 0
for call in calls:
    for junk in JUNK:
        try:
            call(junk)
        except loup.Error:
            refused += 1
assert refused > 0.85 * len(calls) * len(JUNK), refused
sim.run(5)
script.command("run 5")

for closed in sim, script, loup.Simulation.__new__(loup.Simulation):
    closed.close()
    closed.close()
    for use in (lambda: closed.positions, lambda: closed.step,
                lambda: closed.command("run 1") if closed is script else closed.run(1),
                lambda: closed.fix("1") if closed is script else closed.observe(1, print)):
        try:
            use()
            raise SystemExit("a closed object has answered")
        except loup.InputError as error:
            assert "closed" in str(error) and "closed" in repr(closed)
""")
