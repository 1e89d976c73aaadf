"""loup-plot, as a user runs it, and by what it asks matplotlib to draw."""

import argparse
import base64
import io
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence

from loup import InputError
from loup.plot import animate, animation, bench, page, panels, scene, snapshot, summary
from loup.plot.options import Options
from loup.plot.run import Run
from support import ROOT, read, write_deck

FLIGHT = """stage = [{ steps = 40, dt = 0.125 }]
output.frames_every = 1
[system]
box = [10, 10]
"""


def plot(*arguments, status=0):
    done = subprocess.run([sys.executable, ROOT / "tools/plot", *arguments], capture_output=True,
                          text=True)
    assert done.returncode == status and "Warning" not in done.stderr, done.stderr
    return done.stderr


def fly(loup, system):
    Path("run.toml").write_text(FLIGHT + system)
    loup("run", "run.toml", "--threads=1")
    return Run(Path("run.h5md"))


def test_an_animation_follows_the_particle(loup):
    fly(loup, "positions = [[1, 2]]\nvelocities = [[1.5, 0]]")
    plot("animate", "run.h5md", "--stride=10", "--fps=4", "--trail=0", "--size=400")
    centres = []
    with Image.open("run.gif") as gif:
        assert (gif.n_frames, gif.info["duration"], max(gif.size)) == (5, 250, 400)
        for index in range(5):
            gif.seek(index)
            pixels = np.asarray(gif.convert("RGB"), int)
            centres.append(np.argwhere(pixels[..., 2] > pixels[..., 0] + 80).mean(axis=0))
    down, right = np.diff(centres, axis=0).T
    assert_allclose(down, 0, atol=1)
    assert_allclose(right, right.mean(), atol=1)
    assert 50 < right.mean() < 75  # 1.875 of a box of 10, which nearly fills 400 pixels


def test_no_bond_or_trail_crosses_the_box(loup):
    run = fly(loup, "positions = [[9, 5], [0.5, 5], [0.5, 7]]\nbonds = [[1, 2], [2, 3]]\n"
                    "velocities = [[1, 0], [1, 0], [1, 0]]\n[bonds]\nk = 1")
    view = scene.Scene(Figure().add_subplot(), run, [run.frame(0)], Options())
    view.show(run.frame(0))
    boxes = [path.get_extents() for path in view.bodies.get_paths()]
    rods = sorted((box.x0, box.x1, box.y0, box.y1) for box in boxes
                  if abs(box.width - box.height) > 0.1)
    assert_allclose(rods, [(-0.25, 0.5, 5, 5), (0.5, 0.5, 5, 7), (9, 9.75, 5, 5)], atol=0.07)

    trails = animation.Trails(view, range(0, 41, 4), 100)
    trails.show(40)
    x = trails.lines[0].get_xdata()
    assert len(x) == 41 and np.nanmax(abs(np.diff(x))) == 0.125


@pytest.mark.parametrize("view, up, right, top", [
    ("zx", "y", [0, 0, 1], [1, 0, 0]), ("0,0", "y", [1, 0, 0], [0, 1, 0]),
    ("90,0", "y", [0, 0, -1], [0, 1, 0]), ("0,90", "z", [0, 1, 0], [-1, 0, 0])])
def test_views_are_rotations(view, up, right, top):
    camera = scene.camera(view, up)
    assert_allclose(camera.T[:2], [right, top], atol=1e-15)
    assert np.linalg.det(camera) == pytest.approx(1)


def add_analysis(path, scale):
    """A style that the plotting code cannot know."""
    with h5py.File(path, "r+") as file:
        group = file.create_group("analysis/novel")
        group.attrs.update(style="novel", title="A novelty", columns=["t", "a", "b", "c"],
                           values=["rate"], note="Take care")
        for name, data, label, units, legend, axis in [
                ("t", [0, 1, 10], "lag", "τ", "", "log"),
                ("a", [0, scale, 3], "size", "σ", "first", "log"),
                ("b", [1, 2, np.nan], "size", "σ", "second", "log"),
                ("c", [-1, 0, 1], "charm", "", "", "linear"),
                ("rate", 1.23456 * scale, "rate", "1/τ", "", "linear")]:
            group[name] = data
            group[name].attrs.update(label=label, units=units, legend=legend, scale=axis)
            group[name + "_error"] = np.full_like(data, 0.012, float)
        group["rate_settled"] = 0


def test_a_summary_overlays_runs_and_draws_any_analysis(loup):
    for scale, name in enumerate(["cold", "warm"], 1):
        loup("run", write_deck(cells=3, output="thermo_every = 10", name=f"{name}.toml"),
             f"--set=system.temperature={scale}", "--threads=1")
        add_analysis(f"{name}.h5md", scale)
    figure = summary("cold.h5md", Path("warm.h5md"))
    axes = {(one.get_title(), one.get_ylabel()): one for one in figure.axes}

    pressure = axes["Pressure", "pressure (ε/σ³)"]
    assert pressure.get_xlabel() == "time (τ)"
    _, first_stage, warm, _ = pressure.lines
    assert_allclose(first_stage.get_xdata(), 30 * 0.002)
    assert_allclose(warm.get_ydata(), read("warm.h5md", "thermo/pressure/value"))
    size = axes["A novelty\nsize (σ)", "size (σ)"]
    assert (size.get_xlabel(), size.get_xscale(), size.get_yscale()) == ("lag (τ)", "log", "log")
    assert [text.get_text() for text in size.get_legend().get_texts()] == ["first", "second"]
    assert_allclose(size.lines[2].get_ydata(), [np.nan, 2, 3])
    assert axes["A novelty\ncharm", "charm"].get_yscale() == "linear"
    assert len(axes["warm at step 100", ""].collections[1].get_paths()) == 108
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["cold", "warm"]
    notes = "\n".join(text.get_text() for part in figure.subfigs for text in part.texts)
    assert "rate: 2.469 ± 0.012 1/τ (not settled)\n    Note: Take care" in notes

    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    legend = np.asarray(canvas.copy_from_bbox(figure.legends[0].get_window_extent()))
    assert (legend[..., :3] == (255, 127, 14)).all(axis=-1).any()  # nothing covers it

    plot("summary", "cold.h5md", "warm.h5md", "-o", "both.pdf")
    assert b"/Count 1 " in Path("both.pdf").read_bytes()  # one page


@pytest.mark.parametrize("count", [9, 30])
def test_a_summary_names_any_number_of_runs_within_the_page(loup, count):
    fly(loup, "positions = [[1, 2]]").close()
    paths = [Path(f"a-run-with-a-long-name-$-{number}-$.h5md") for number in range(count)]
    for path in paths:
        path.symlink_to("run.h5md")
    figure = summary(*paths, thermo=["total_energy"])
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    assert len({str(line.get_color()) for line in figure.axes[0].lines}) == count
    key = (figure.legends or figure.axes)[-1].get_tightbbox(renderer)
    assert all(figure.bbox.contains(*corner) for corner in key.corners())
    assert not key.overlaps(figure.axes[0].get_tightbbox(renderer))


def test_a_summary_shows_the_results_of_real_analyses(loup):
    tables = "".join(f'[[analysis]]\nstyle = "{style}"\nevery = 10\n'
                     for style in ("rdf", "steinhardt"))
    loup("run", write_deck(output=tables), "--threads=1")
    figure = summary("run.h5md")
    rdf = next(axes for axes in figure.axes if axes.get_ylabel() == "g(r)")
    assert rdf.get_xlabel() == "r (σ)"
    assert_allclose(rdf.lines[0].get_ydata(), read("run.h5md", "analysis/rdf/g"))
    notes = "\n".join(text.get_text() for part in figure.subfigs for text in part.texts)
    assert float(notes.split("global Q6: ")[1].split()[0]) == pytest.approx(
        read("run.h5md", "analysis/steinhardt/global_q6"), abs=0.005)


def test_a_summary_shows_the_stress_in_the_plane_of_a_shear(loup):
    loup("run", ROOT / "inputs/shear.toml", "--set=stage.measure.steps=1000")
    figure = summary("shear.h5md")
    titles = {axes.get_title() for axes in figure.axes}
    assert {"Pressure xy", "Strain xy"} <= titles and not {"Pressure xz", "Strain yz"} & titles


def test_a_long_series_keeps_its_spikes():
    values = np.sin(np.arange(100_003) / 50)
    values[[777, 100_001]] = 5, -7
    kept = panels.thinned(values)
    assert len(kept) <= 4002 and {0, 777, 100_001, 100_002} <= set(kept)


def test_a_killed_run_with_ragged_series_is_drawn(loup):
    loup("run", write_deck(cells=3, output="thermo_every = 10\nframes_every = 50"), "--threads=1")
    with h5py.File("run.h5md", "r+") as file:
        file["thermo/pressure/step"].resize((4,))
        file["particles/trajectory/position/step"].resize((2,))
    figure = summary("run.h5md")
    assert len(figure.axes[0].lines[0].get_xdata()) == 4
    assert figure.axes[-1].get_title() == "run at step 50"


@pytest.mark.parametrize("command, arguments, message", [
    (animation, ["none.h5md"], "there is no file none.h5md"),
    (animation, ["run.toml"], "run.toml is not an H5MD file"),
    (animation, ["cut.h5md"], "cut.h5md: "),
    (animation, ["other.h5md"], "not an output file of loup"),
    (animation, ["run.h5md", "-o", "run.h5md"], "must be a .gif"),
    (animation, ["run.h5md", "--first=41"], "has 41 frames"),
    (animation, ["run.h5md", "--stride=0"], "--stride must be from 1"),
    (animation, ["run.h5md", "--view=xx"], "give a plane such as xz"),
    (animation, ["run.h5md", "--colour=molecule"], "has no molecule ids"),
    (page, ["run.h5md", "--thermo=heat"], "no series heat; there are temperature"),
    (page, ["run.h5md", "-o", "no/such.png"], "no/such.png: No such file")])
def test_bad_input_gets_a_plain_message(loup, capsys, command, arguments, message):
    fly(loup, "positions = [[1, 2]]")
    Path("cut.h5md").write_bytes(Path("run.h5md").read_bytes()[:3000])
    h5py.File("other.h5md", "w").close()
    with pytest.raises(SystemExit) as stop:
        command.main(argparse.ArgumentParser(), arguments)
    assert stop.value.code == 2 and message in capsys.readouterr().err


def test_a_large_run_is_not_animated(loup):
    Path("run.toml").write_text(
        'system = { lattice = "sc", density = 1, cells = [40, 40, 40] }\nstage = [{ steps = 0 }]')
    loup("run", "run.toml", "--threads=1")
    assert "64,000 particles, and the limit is 50,000" in plot("animate", "run.h5md", status=2)


def pictures_in(file):
    with Image.open(file) as picture:
        return np.array([np.asarray(one.convert("RGB")) for one in ImageSequence.Iterator(picture)])


def test_the_functions_draw_what_the_commands_do(loup):
    fly(loup, "positions = [[1, 2]]\nvelocities = [[1.5, 0]]").close()
    plot("summary", "run.h5md", "--thermo=kinetic_energy")
    figure = summary("run.h5md", thermo=["kinetic_energy"])
    figure.savefig("function.png", dpi=130)
    assert_array_equal(pictures_in("function.png"), pictures_in("run.png"))
    assert pictures_in(io.BytesIO(figure._repr_png_())).std() > 0

    plot("animate", "run.h5md", "--first=20", "--stride=10", "--size=200")
    film = animate("run.h5md", first=20, stride=10, size=200)
    film.save("function.gif")
    assert Path("function.gif").read_bytes() == Path("run.gif").read_bytes()
    assert base64.b64encode(Path("run.gif").read_bytes()).decode() in film._repr_html_()
    assert len(pictures_in("function.gif")) == 3
    h5py.File("run.h5md", "r+").close()  # this fails if a plot has kept the file open


def test_a_snapshot_shows_the_chosen_frame(loup):
    fly(loup, "positions = [[1, 2]]\nvelocities = [[1.5, 0]]")
    axes, = snapshot("run.h5md", 8).axes
    disk = axes.collections[1].get_paths()[0].get_extents()
    assert axes.get_title() == "run at step 8"
    assert_allclose(disk.get_points().mean(axis=0), [2.5, 2], atol=0.01)


def test_a_file_of_format_2_is_drawn():
    axes, = snapshot(ROOT / "tests/samples/format-2/run.h5md").axes
    assert len(axes.collections[1].get_paths()) >= 32 + 24  # particles and bonds


@pytest.mark.parametrize("call, message", [
    (lambda: summary(), "a page needs at least one run"),
    (lambda: summary(["run.h5md"]), r"\['run.h5md'\] is not the name of a file"),
    (lambda: summary("run.h5md", thermo="heat"), "thermo: there is no series heat"),
    (lambda: summary("run.h5md", thermo=3), "thermo must be a list of names"),
    (lambda: snapshot("run.h5md", 41), "frame: run.h5md has 41 frames"),
    (lambda: snapshot("run.h5md", view=(30, 20)), "view must be like"),
    (lambda: snapshot("run.h5md", up="xy"), "up must be x, y or z"),
    (lambda: snapshot("run.h5md", colour="red"), "colour must be type or molecule"),
    (lambda: animate("run.h5md", stride=1.5), "stride must be a whole number"),
    (lambda: animate("run.h5md", fps=np.nan), "fps must be from 0.1 to 50"),
    (lambda: animate("run.h5md", first=3, last=2), "first is after last"),
    (lambda: animate("run.h5md", last=1, size=100).save("run.h5md"), "run.h5md: the output must"),
    (lambda: bench("run.toml"), "run.toml: Expecting value")])
def test_the_functions_raise_input_errors(loup, call, message):
    fly(loup, "positions = [[1, 2]]")
    with pytest.raises(InputError, match="^" + message):
        call()
