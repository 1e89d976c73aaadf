"""loup sweep --plot and loup.plot.sweep, by what they ask matplotlib to draw."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose

from loup import InputError
from loup.plot import sweep
from support import PROGRAM, ROOT
from sweeps import numbers, printed, saved, set_value, write_sweep_deck

ANALYSES = "".join(f'[[analysis]]\nstyle = "{style}"\nevery = 5\n' for style in ("msd", "rdf"))
SAMPLE = ROOT / "tests/samples/sweep-1"


def legend_of(figure):
    return [text.get_text() for axes in figure.axes if axes.get_legend()
            for text in axes.get_legend().get_texts()]


def assert_within_the_page(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    for axes in figure.axes:
        corners = axes.get_tightbbox(renderer).corners()
        assert all(figure.bbox.contains(*corner) for corner in corners)
    assert figure.axes[0].bbox.width > 2 * figure.dpi


def test_one_command_ends_in_figures(loup):
    loup("sweep", write_sweep_deck(ANALYSES), "--vary=T=1,2", "--vary=rho=0.7,0.8", "--seeds=1,2",
         "--plot=pressure:x=1/T:pdf", "--plot", "rdf.g")
    assert Path("run-sweep/pressure-vs-inverse-T.pdf").read_bytes().startswith(b"%PDF")
    assert Path("run-sweep/rdf.g.png").read_bytes().startswith(b"\x89PNG")

    summary = saved("summary.csv")
    figure = sweep("run-sweep", "pressure", x="1/T")
    axes, = figure.axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("1/T", "pressure (ε/σ³)")
    assert legend_of(figure) == ["rho = 0.7", "rho = 0.8"]
    line, _, (bars,) = axes.containers[1]
    assert_allclose(line.get_xydata(), [[0.5, float(summary[3]["pressure"])],
                                        [1, float(summary[1]["pressure"])]])
    assert_allclose([np.ptp(bar[:, 1]) / 2 for bar in bars.get_segments()],
                    numbers(summary, "pressure_error")[3::-2])

    figure = sweep("run-sweep", "pressure", "kinetic_energy,potential_energy", x="temperature")
    assert [axes.get_ylabel() for axes in figure.axes] == ["pressure (ε/σ³)", "energy (ε)"]
    assert_allclose(figure.axes[0].containers[0][0].get_xdata(),
                    numbers(summary, "temperature")[::2])

    figure = sweep("run-sweep", "rdf")
    assert len(figure.axes) == 2
    assert legend_of(figure) == ["T = 1", "T = 2", "rho = 0.7", "rho = 0.8"]
    assert_allclose(figure.axes[0].lines[-1].get_ydata(),
                    numbers(saved("curves/rdf.csv"), "g")[-200:])


def test_a_power_law_and_the_scale_of_the_file(loup):
    for row in printed(loup("sweep", write_sweep_deck(ANALYSES), "--vary=T=0.5:4:x2",
                            "--with=steps=20,20,30,40", "--vary=rho=0.5,0.8")):
        value = 3 * float(row["T"])**float(row["rho"])
        set_value(row["file"], "msd/diffusion", value, 0.02 * value)
        with h5py.File(row["file"], "r+") as file:
            file["analysis/msd/diffusion"].attrs["scale"] = np.bytes_("log")
    loup("sweep", "run-sweep", "--table")
    for what, scales in [("", "log log"), (":liny", "log linear"), (":linx", "linear log")]:
        axes, = sweep("run-sweep", "msd.diffusion" + what).axes
        assert [axes.get_xscale(), axes.get_yscale()] == scales.split()
    error = 0.02 / (np.log(2) * np.sqrt(5))
    assert legend_of(sweep("run-sweep", "msd.diffusion", fit=True)) == [
        f"rho = {rho}: exponent {rho:.3f} ± {error:.3f}" for rho in (0.5, 0.8)]


@pytest.mark.parametrize("count, axes", [(8, 1), (25, 2)])
def test_any_number_of_runs_fits_the_page(loup, count, axes):
    loup("sweep", write_sweep_deck(ANALYSES, 10), f"--vary=T=1:{count}")
    figure = sweep("run-sweep", "msd")
    assert len(figure.axes) == axes and len(legend_of(figure)) == (count if axes == 1 else 0)
    assert len({line.get_color() for line in figure.axes[0].lines}) == count
    assert_within_the_page(figure)


def test_a_users_text_is_no_formula(loup):
    loup("sweep", write_sweep_deck(ANALYSES, 10), r"--vary=stage.name=$\a$,_b")
    for what in "rdf.g", "pressure":
        assert_within_the_page(sweep("run-sweep", what))
    assert legend_of(sweep("run-sweep", "rdf.g"))[0] == r"stage.name = \$\a\$"


def test_what_cannot_be_drawn_is_found_before_the_runs(loup):
    command = ["sweep", write_sweep_deck(ANALYSES), "--vary=T=1,2"]
    assert "did you mean msd?" in loup(*command, "--plot=mds.diffusion", status=2).stderr
    Path("missing/matplotlib").mkdir(parents=True)
    Path("missing/matplotlib/__init__.py").write_text("import a_library")
    assert "Python has no" in loup(*command, "--plot=rdf", status=2,
                                   env={"PYTHONPATH": os.path.abspath("missing")}).stderr
    alone = subprocess.run([shutil.copy(PROGRAM, "./loup"), *command, "--plot=rdf"], text=True,
                           capture_output=True, env={**os.environ, "PATH": "missing"})
    assert alone.returncode == 2 and "needs loup-plot" in alone.stderr
    assert not Path("run-sweep").exists()


@pytest.mark.parametrize("what, options, message", [
    (["presure"], {}, "did you mean pressure?"), (["rdf,pressure"], {}, "a figure each"),
    (["pressure:lgoy"], {}, "no option lgoy"), (["rdf"], {"fit": True}, "for single values"),
    (["pressure"], {"x": "1/Q"}, "has no Q"), ([], {}, "name what to draw"),
    (["potential_energy:logy"], {}, "no run has a value"), (["phase-diagram"], {}, "slab = true"),
    (["pressure"], {"yscale": "lg"}, "linear or log"), ([["pressure"]], {}, "given as names")])
def test_bad_requests(what, options, message):
    with pytest.raises(InputError, match=message):
        sweep(SAMPLE, *what, **options)


def test_tables_of_format_1_are_drawn_and_newer_ones_refused(tmp_path):
    assert legend_of(sweep(SAMPLE, "rdf.g")) == ["T = 1", "T = 2"]
    folder = shutil.copytree(SAMPLE, tmp_path / "newer")
    (folder / "summary.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="from a newer loup"):
        sweep(folder, "pressure")
