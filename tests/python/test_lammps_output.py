"""The clock, the log and the dumps of scripts.

Literal values are what LAMMPS of 22 Jul 2025 gave for the same script. They stand here because the
release of 2021, which the other tests run, lays out its log differently and lacks many keywords.
"""

import re
import struct
from pathlib import Path

import pytest

from lammps_support import run_in, table_lines, tables

pytestmark = pytest.mark.usefixtures("loup")


def start(units="lj", dimension=3):
    """A few atoms, shaken without random numbers."""
    epsilon, speed, lattice = {"lj": (1, 0.3, 0.8), "real": (0.2, 0.0003, 1.1)}[units]
    cell, z = ("sc", "0 3") if dimension == 3 else ("sq", "-0.5 0.5")
    return (f"units {units};dimension {dimension};"
            f"lattice {cell} {lattice} origin 0.5 0.5 {0.5 * (dimension - 2)};"
            f"region box block 0 3 0 3 {z};create_box 2 box;create_atoms 1 box;mass * 2;"
            f"set atom 2 type 2;pair_style lj/cut 1.4;pair_coeff * * {epsilon} 1;"
            f"variable a atom 0.05*sin(id*1.7);variable b atom {speed}*cos(id*2.3);"
            "displace_atoms all move v_a v_a 0 units box;velocity all set v_b v_b 0 units box;"
            "group few id 1:3;fix 1 all nve;")


def run(text, **system):
    return run_in("loup", (start(**system) + text).replace(";", "\n") + "\n")


def written(name="out"):
    return Path("loup", name).read_text()


def steps_in(name="out"):
    return [int(step) for step in re.findall(r"TIMESTEP\n(\d+)", written(name))]


def warnings(log):
    return [line for line in log.splitlines() if line.startswith("WARNING")]


MINIMIZE = "minimize 0 0 4 1000;"


@pytest.mark.parametrize("commands, step, time", [
    (MINIMIZE + "run 0", 4, 0),
    ("run 3;" + MINIMIZE + "run 2", 9, 0.025),
    ("run 3;" + MINIMIZE, 7, 0.035),
    ("run 3;" + MINIMIZE + MINIMIZE, 11, 0.055),
    ("run 3;" + MINIMIZE + MINIMIZE + "run 0", 11, 0.015),
    (MINIMIZE + "timestep 0.02;run 1", 5, 0.04),
    (MINIMIZE + "reset_timestep 20;run 0", 20, 0.1),
    ("run 3;" + MINIMIZE + "reset_timestep 5;run 0", 5, 0),
    ("run 4;reset_timestep 2;run 1", 3, 0.005),
    ("run 4;timestep 0.01;reset_timestep 100;run 1", 101, 0.99),
    ("run 3;" + MINIMIZE + "write_restart r;clear;read_restart r;run 0", 7, 0.015),
    ("dump 1 all custom 2 d id type x y z;run 6;undump 1;read_dump d 2 x y z;run 0", 2, 0),
])
def test_the_time(commands, step, time):
    log = run(commands + ';print "clock $(step) $(time)"')
    printed = re.search(r"^clock (\S+) (\S+)", log, re.M).groups()
    assert [float(word) for word in printed] == pytest.approx([step, time])


def test_a_restart_file_from_inside_a_run_has_the_time_of_its_step():
    """LAMMPS gives 0.015, the time at which that run began."""
    log = run("run 3;restart 2 r.*;run 2;clear;read_restart r.4;thermo_style custom time;run 0")
    assert tables(log)[-1]["Time"][0] == pytest.approx(0.02)


@pytest.mark.parametrize("style, temperature", [("cg", 0.062302213), ("fire", 0), ("quickmin", 0)])
def test_damped_minimisers_take_the_velocities(style, temperature):
    """LAMMPS also begins at 0, and ends with the speeds of its search, which die away."""
    log = run(f"min_style {style};min_modify tmax 4 integrator verlet;" + MINIMIZE + "run 0")
    assert [table["Temp"][0] for table in tables(log)] == [temperature] * 2


def test_min_style_forgets_min_modify():
    short, forgotten, plain = (tables(run(settings + MINIMIZE))[0]["E_pair"][-1] for settings in (
        "min_modify dmax 1e-5;", "min_modify dmax 1e-5;min_style cg;", ""))
    assert forgotten == plain < short - 0.1


def test_every_output_gets_the_end_of_a_minimisation():
    run("dump 1 all atom 100 out;restart 100 r.*;minimize 0 1e9 10 100")
    assert steps_in() == [0, 1] and Path("loup/r.1").exists()


@pytest.mark.parametrize("commands, lines", [
    ("", ["   Step          Temp          E_pair         E_mol          TotEng         Press     ",
          "         0   0.062302213   -2.3561163      0             -2.2661242"
          "      5.1719868    "]),
    ("thermo_style custom step atoms temp pe ke;"
     'thermo_modify format 4* %.2f colname step S colname pe "A B" colname -1 K',
     ["     S         Atoms         Temp           A B             K       ",
      "         0          27   0.062302213   -2.36 0.09"]),
    ("thermo_style custom step atoms temp pe ke;"
     'thermo_modify format line "%d,  %ld,  %.2f  %g   %e" format -1 %.1f format temp %7.3f',
     ["   Step        Atoms         Temp          PotEng         KinEng    ",
      "0, 27,   0.062 -2.35612 0.1"]),
    ("thermo_style custom angles dihedrals impropers;thermo_modify colname 1 A colname default",
     ["  Angles      Diheds      Impros   ", "         0           0           0 "]),
    ("thermo_style custom step atoms temp c_thermo_temp;thermo_modify line multi",
     ["------------ Step              0 ----- CPU =            0 (sec) -------------",
      "Step     =              0 Atoms    =             27 Temp     =         0.0623 ",
      "c_thermo_temp =         0.0623"]),
])
def test_the_layout_of_thermo(commands, lines):
    assert table_lines(run(commands + ";run 0")) == [lines]


def test_thermo_as_yaml():
    assert table_lines(run("thermo_style yaml;thermo_modify format float %.4g;run 1")) == [[
        "---",
        "keywords: ['Step', 'Temp', 'KinEng', 'PotEng', 'E_bond', 'E_angle', 'E_dihed', "
        "'E_impro', 'E_vdwl', 'E_coul', 'E_long', 'Press', ]",
        "data:",
        "  - [0, 0.0623, 0.08999, -2.356, 0, 0, 0, 0, -2.356, 0, 0, 5.172, ]",
        "  - [1, 0.06231, 0.09, -2.356, 0, 0, 0, 0, -2.356, 0, 0, 5.172, ]",
        "..."]]


def test_the_volume_is_shown_only_while_the_box_can_change():
    log = run("fix 2 all box/relax iso 0;run 0;unfix 2;run 0")
    assert ["Volume" in table for table in tables(log)] == [True, False]


def test_the_summaries():
    log = run("run 4 post no;run 4 post no every 2 NULL;run 0;" + MINIMIZE)
    summaries = log.split("\nLoop time of")[1:]
    assert ["\nOther   |" in text for text in summaries] == [False, False, True, True, True]
    assert re.search(r"\n\nPerformance: \S+ tau/day, \S+ timesteps/s, \S+ [kMG]?atom-step/s\n"
                     r"\S+% CPU use with 1 MPI tasks x 1 OpenMP threads\n\nMPI task", summaries[2])
    stats = summaries[4].split("Minimization stats:\n")[1].split("\n\n")[0].splitlines()
    assert [line.split("=")[0].strip() for line in stats if "=" in line] == [
        "Stopping criterion", "Energy initial, next-to-last, final",
        "Force two-norm initial, final", "Force max component initial, final",
        "Final line search alpha, max atom move", "Iterations, force evaluations"]


@pytest.mark.parametrize("commands, message", [
    ("thermo_modify norm no;thermo_style one;thermo_style one", "forgets what thermo_modify"),
    ("unfix 1;run 4 every 2 NULL", "no atom will move"),
    ("write_dump all atom out.bz2", "the ending .bz2 has no effect"),
])
def test_warnings(commands, message):
    assert [message in line for line in warnings(run(commands))] == [True]


@pytest.mark.parametrize("commands, steps", [
    ("dump_modify 1 first yes delay 7;run 3;run 3;run 2;run 4", [10]),
    ("dump_modify 1 delay -1 pad 0 balance yes;run 5", [0, 5]),
    ("variable k equal step==5;dump_modify 1 skip v_k;run 10", [0, 10]),
    ("dump_modify 1 every/time 0.012;run 10;run 3;timestep 0.001;run 30",
     [0, 3, 5, 8, 10, 12, 20, 32]),
    ("run 1;dump_modify 1 every/time 0.015;run 5;run 6", [0, 3, 6, 9, 12]),
    ("variable t equal 1.5*(time+dt);dump_modify 1 every/time v_t first yes;run 20;run 20",
     [0, 2, 5, 9, 15, 32]),
])
def test_the_steps_of_a_dump(commands, steps):
    run("dump 1 few atom 5 out;" + commands)
    assert steps_in() == steps


@pytest.mark.parametrize("style", ["atom", "dcd", "h5md"])
def test_a_dump_without_frames_leaves_none_of_an_earlier_job(style):
    run(f"dump 1 few {style} 5 out;run 0")
    run(f"dump 1 few {style} 5 out;dump_modify 1 delay 9;run 5")
    assert written() == ""


def test_write_dump_can_be_skipped():
    run("variable k equal 1;write_dump few atom out modify skip v_k")
    assert written() == ""


def test_a_file_for_each_frame():
    run("dump 1 few atom 2 out.*;dump_modify 1 maxfiles 2 units yes;run 8")
    assert sorted(path.name for path in Path("loup").glob("out.*")) == ["out.6", "out.8"]
    assert written("out.8").startswith("ITEM: UNITS\nlj\nITEM: TIMESTEP\n8\n")


@pytest.mark.parametrize("dump, ending", [
    ("xyz out", "1\n Atoms. Timestep: 0\n2 1.60305 0.525832 0.538609\n"),
    ("xyz out modify time yes element A B",
     "1\n Atoms. Timestep: 0 Time: 0.000000\nB 1.60305 0.525832 0.538609\n"),
    ('xyz out modify format line "%3s  %.2f %.2f"', "\n  2  1.60 0.53\n"),
    ('atom out modify format line "%d,%d,%g,%g,%g"', "\n2,2,0.496046,0.162713,0.166667\n"),
    ('atom out modify format line "%d  %d, %.2f %.2f   %.3f x"', "\n2  2, 0.50 0.16   0.167 x\n"),
    ('custom out id element x modify format line "%d,  %3s,  %.2f," element A B format float %.1f',
     "\n2,   B, 1.6\n"),
    ("custom out id x v_a modify colname v_a A colname -2 X colname 1 I",
     "ATOMS I X A\n2 1.60305 -0.0127771\n"),
    ("atom out modify image yes scale no colname -1 Last colname y Y",
     "ATOMS id type x Y z ix iy Last\n2 2 1.60305 0.525832 0.538609 0 0 0\n"),
])
def test_the_layout_of_a_dump(dump, ending):
    run("group one id 2;write_dump one " + dump)
    assert written().endswith(ending)


@pytest.mark.parametrize("test, ids", [
    ("v_w != LAST", [[], ["2"], ["2"]]),
    ("v_w == LAST", [["1", "2", "3"], ["1", "3"], ["1", "3"]]),
    ("v_w |^ 0", [[], ["2"], ["2"]]),
])
def test_thresholds(test, ids):
    run(f"variable w atom (id==2)*step;dump 1 few custom 2 out id;dump_modify 1 thresh {test};"
        "run 4")
    assert [frame.split("ITEM")[0].split() for frame in written().split("ATOMS id")[1:]] == ids


@pytest.mark.parametrize("system, commands, numbers, dt, edges", [
    ({"units": "real", "dimension": 2}, "timestep 2;dump 1 few dcd 5 out;run 10",
     (3, 0, 5, 10), 2, (3.3, 3.3, 1.1)),
    ({}, "run 20;timestep 0.002;dump 1 few dcd 7 out;run 1", (1, 21, 7, 21), 0.002,
     (3.231652,) * 3),
    ({}, "reset_timestep 2000000000;dump 1 few dcd 5 out;run 5;run 5",
     (3, 2000000000, 5, 2000000010), 0.005, (3.231652,) * 3),
])
def test_the_header_of_a_dcd_file(system, commands, numbers, dt, edges):
    assert warnings(run(commands, **system)) == []
    data = Path("loup/out").read_bytes()
    assert data[:92] == struct.pack("<i4s4i20xfi32x2i", 84, b"CORD", *numbers, dt, 1, 24, 84)
    x, _, y, _, _, z = struct.unpack("<6d", data[280:328])
    assert (x, y, z) == pytest.approx(edges)


@pytest.mark.parametrize("change, message", [
    ("timestep 0.002", "evenly spaced"),
    ("dump_modify 1 every 2", "evenly spaced"),
    ("variable s equal logfreq(10,3,10);dump_modify 1 every v_s", "evenly spaced"),
    ("reset_timestep 0", "evenly spaced"),
    ("dump 2 few dcd 4 more;dump_modify 2 first yes", "evenly spaced"),
    ("undump 1;reset_timestep 2147483640;dump 1 few dcd 5 out", "beyond 2147483647"),
])
def test_what_a_dcd_file_cannot_hold_is_said_before_the_run(change, message):
    log = run(f"dump 1 few dcd 5 out;run 5;{change};run 20")
    assert [message in line for line in warnings(log)] == [True]
    assert log.index("Loop time") < log.index("WARNING") < log.rindex("   Step ")


def test_a_dcd_file_warns_of_the_frame_that_ends_a_minimisation():
    assert "evenly spaced" in warnings(run("dump 1 few dcd 5 out;" + MINIMIZE))[0]


@pytest.mark.parametrize("commands, message", [
    ("thermo_modify colname vol V", 'colname: there is no column "vol"'),
    ("thermo_modify colname 7 V", "from 1 to 6"),
    ("thermo_modify format -7 %g", "from -6 to -1"),
    ("dump 1 all atom 5 out;dump_modify 1 maxfiles 2", "needs a *"),
    ("dump 1 all atom 5 out;dump_modify 1 skip 1", "takes a variable"),
    ("dump 1 all atom 5 out;dump_modify 1 every/time 0", "above 0"),
    ("variable t equal 0;dump 1 all atom 5 out;dump_modify 1 every/time v_t;run 1", "not after 0"),
    ("write_dump all xyz out modify format line none", "a format such as"),
    ("write_dump all xyz out modify format line '%s %s %g %g'", "not a format"),
    ("write_dump all custom out element modify format 1 %s%s", "not a format"),
    ("dump 1 all atom 5 missing/out;dump_modify 1 delay 5;run 9", "missing/out"),
])
def test_bad_output_commands(loup, commands, message):
    Path("in.test").write_text((start() + commands).replace(";", "\n") + "\n")
    assert message in loup("-in", "in.test", "--threads", 1, status=2).stderr
