"""Draws one page with the thermo series, the analyses and the last frame of a run. Several runs
share their axes."""

import argparse
import math
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from . import panels
from .run import PlotError, Run, blaming, plain_errors
from .scene import MOST_PARTICLES, Scene, add_view_options

MOST_RUNS = 10  # as many as there are colours
PANEL_INCHES = 3.9, 3.0
LINE_INCHES = 0.17
STYLE = {"font.size": 9, "axes.formatter.limits": (-3, 5), "axes.formatter.offset_threshold": 7,
         "figure.constrained_layout.h_pad": 0.08, "figure.constrained_layout.w_pad": 0.08}
Curves = dict[panels.Panel, list[tuple[int, panels.Curve]]]


def name_runs(runs: Sequence[Run]) -> list[str]:
    names = [run.path.stem for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.path) for run in runs]
    return [name.replace("$", r"\$") for name in names]


def collect_curves(runs: Sequence[Run], series: list[str] | None) -> Curves:
    usual, by_time = [], True
    for run in runs:
        if run.units != runs[0].units:
            raise PlotError(f"{run.path} is in {run.units} units, but {runs[0].path} is in "
                            f"{runs[0].units} units; draw them apart")
        with blaming(run.path):
            usual += panels.usual_series(run)
            by_time &= panels.time_advances(run)
    names = list(dict.fromkeys(usual if series is None else series))
    panels.require_series(runs, names)
    curves: Curves = {}
    for read in (lambda run: panels.thermo_curves(run, names, by_time)), panels.analysis_curves:
        for number, run in enumerate(runs):
            with blaming(run.path):
                for curve in read(run):
                    curves.setdefault(curve.panel, []).append((number, curve))
    return curves


def draw_snapshot(axes: Axes, run: Run, name: str, options: argparse.Namespace) -> None:
    frame = run.frame(run.frames - 1)
    scene = Scene(axes, run, [frame], options)
    scene.show(frame)
    part = "" if scene.is_whole else f"\na corner with {MOST_PARTICLES:,} particles"
    axes.set_title(f"{name} at step {frame.step:,}{part}", fontsize="medium")


def describe(run: Run, name: str) -> list[str]:
    size = int(run.file["parameters/system_size"][()])
    lines = [name, f"{size:,} particle{'s' * (size > 1)}, {run.units} units, "
                   f"steps {run.steps[0]:,} to {run.steps[run.frames - 1]:,}",
             *panels.minimum_lines(run), *panels.value_lines(run)]
    return [part for line in lines for part in textwrap.wrap(line, 62, subsequent_indent=" " * 8)]


def flow(texts: Sequence[list[str]], columns: int) -> list[tuple[int, list[str]]]:
    """Cuts the text of each run into blocks at its headings, to fill the columns of the page."""
    blocks: list[tuple[int, list[str]]] = []
    for number, lines in enumerate(texts):
        share = len(lines) / max(1, columns // len(texts))
        blocks.append((number, []))
        for line in lines:
            if len(blocks[-1][1]) >= max(share, 4) and not line.startswith(" "):
                blocks.append((number, []))
            blocks[-1][1].append(line)
    return blocks


def draw(runs: Sequence[Run], options: argparse.Namespace) -> Figure:
    names, overlay = name_runs(runs), len(runs) > 1
    curves = collect_curves(runs, options.thermo)
    count = len(curves) + len(runs)
    columns = max(2, math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    texts = []
    for run, name in zip(runs, names):
        with blaming(run.path):
            texts.append(describe(run, name))
    blocks = flow(texts, columns)
    heights = [PANEL_INCHES[1]] * rows + [
        LINE_INCHES * (1 + max(len(lines) for _, lines in blocks[first:first + columns]))
        for first in range(0, len(blocks), columns)]

    figure = Figure(figsize=(PANEL_INCHES[0] * columns, sum(heights) + 0.4), layout="constrained")
    page = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    grid = figure.add_subfigure(page[:rows], facecolor="none").add_gridspec(rows, columns)
    for place, together in enumerate(curves.values()):
        panels.draw_panel(grid.figure.add_subplot(grid[place]), together, overlay)
    for place, (run, name) in enumerate(zip(runs, names), len(curves)):
        with blaming(run.path):
            draw_snapshot(grid.figure.add_subplot(grid[place]), run, name, options)
    for place, (number, lines) in enumerate(blocks):
        if place % columns == 0:
            strip = figure.add_subfigure(page[rows + place // columns])
        strip.text((place % columns + 0.1) / columns, 0.95, "\n".join(lines), va="top",
                   linespacing=1.35, fontsize=8.5, color=f"C{number}" if overlay else "black")
    grid.figure.suptitle(" " if overlay else names[0], fontsize="x-large")
    if overlay:
        figure.legend([Line2D([], [], color=f"C{number}") for number in range(len(runs))], names,
                      loc="upper center", ncols=len(runs), frameon=False, borderaxespad=0,
                      fontsize="large")
    return figure


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="RUN.h5md")
    parser.add_argument("-o", "--output", type=Path,
                        help="a .png, .pdf or .svg file; default: the first run's name with .png")
    parser.add_argument("--thermo", type=lambda names: names.split(","), metavar="NAME,...",
                        help="the series to draw; default: the scalars that change")
    add_view_options(parser)
    options = parser.parse_args(arguments)
    output = options.output or Path(options.files[0].stem + ".png")
    if output.suffix.lower() not in (".png", ".pdf", ".svg"):
        parser.error(f"{output}: the output must be a .png, .pdf or .svg file")
    if len(options.files) > MOST_RUNS:
        parser.error(f"a page has room for {MOST_RUNS} runs")

    with plain_errors(parser), rc_context(STYLE):
        figure = draw([Run(path) for path in options.files], options)
        with blaming(output):
            figure.savefig(output, dpi=130)
    print(f"wrote {output}", file=sys.stderr)
