"""Draws one page with the thermo series, the analyses and the last frame of a run. Several runs
share their axes."""

import argparse
import math
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import InputError
from . import panels
from .figure import StyledFigure
from .options import Options, from_command
from .palette import Palette, plain
from .run import Run, Source, blaming, path_of, plain_errors
from .scene import MOST_PARTICLES, Scene, add_view_options

MOST_IN_DETAIL = 10  # runs with a colour, a snapshot and a text of their own
PANEL_INCHES = 3.9, 3.0
SNAPSHOT_INCHES = 6.4, 5.4
LINE_INCHES = 0.17
STYLE = {"font.size": 9, "axes.formatter.limits": (-3, 5), "axes.formatter.offset_threshold": 7,
         "figure.constrained_layout.h_pad": 0.08, "figure.constrained_layout.w_pad": 0.08}
Curves = dict[panels.Panel, list[tuple[Any, panels.Curve]]]


def name_runs(paths: Sequence[Path]) -> list[str]:
    names = [path.stem for path in paths]
    return names if len(set(names)) == len(names) else [str(path) for path in paths]


def each_run(paths: Sequence[Path]) -> Iterator[Run]:
    """One at a time, since a process can keep only so many files open."""
    for path in paths:
        with Run(path) as run:
            yield run


def collect_curves(paths: Sequence[Path], colours: Sequence[Any], options: Options) -> Curves:
    usual, known, units, by_time = [], [], "", True
    for run in each_run(paths):
        units = units or run.units
        if run.units != units:
            raise InputError(f"{run.path} is in {run.units} units, but {paths[0]} is in "
                             f"{units} units; draw them apart")
        with blaming(run.path):
            usual += panels.usual_series(run)
            known += panels.thermo_names(run)
            by_time &= panels.time_advances(run)
    names = list(dict.fromkeys(usual if options.thermo is None else options.thermo))
    panels.require_series(list(dict.fromkeys(known)), names, options.dashes)
    curves: Curves = {}
    for read in (lambda run: panels.thermo_curves(run, names, by_time)), panels.analysis_curves:
        for run, colour in zip(each_run(paths), colours):
            with blaming(run.path):
                for curve in read(run):
                    curves.setdefault(curve.panel, []).append((colour, curve))
    return curves


def draw_snapshot(axes: Axes, run: Run, name: str, options: Options) -> None:
    """Draws the frame `options.last`."""
    frame = run.frame(options.last % run.frames)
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


def draw_legend(figure: Figure, names: Sequence[str], colours: Sequence[Any]) -> int:
    """At the top, in as many lines as the page's width needs. Returns their number."""
    entry_inches = 0.8 + 0.11 * max(map(len, names))
    lines = math.ceil(len(names) / max(1, figure.get_figwidth() // entry_inches))
    figure.legend([Line2D([], [], color=colour) for colour in colours], names, loc="upper center",
                  ncols=math.ceil(len(names) / lines), frameon=False, borderaxespad=0,
                  fontsize="large")
    return int(lines)


def draw(paths: Sequence[Path], options: Options) -> Figure:
    if len(paths) > MOST_IN_DETAIL:  # on a colour bar, point-9 must come before point-10
        paths = sorted(paths, key=lambda path: re.sub(r"(?<![\d.])\d+", lambda number:
                                                      number[0].zfill(20), str(path)))
    raw_names = name_runs(paths)
    palette = Palette("", raw_names, MOST_IN_DETAIL)
    names = [plain(name) for name in raw_names]
    colours = [palette.colour(name) if len(paths) > 1 else None for name in raw_names]
    curves = collect_curves(paths, colours, options)
    in_detail = [] if palette.needs_bar else paths
    count = max(1, len(curves) + len(in_detail))
    columns = max(2, math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    texts = []
    for run, name in zip(each_run(in_detail), names):
        with blaming(run.path):
            texts.append(describe(run, name))
    blocks = flow(texts, columns)
    heights = [PANEL_INCHES[1]] * rows + [
        LINE_INCHES * (1 + max(len(lines) for _, lines in blocks[first:first + columns]))
        for first in range(0, len(blocks), columns)]

    figure = StyledFigure(STYLE, figsize=(PANEL_INCHES[0] * columns, sum(heights) + 0.4),
                          layout="constrained")
    page = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    grid = figure.add_subfigure(page[:rows], facecolor="none").add_gridspec(rows, columns)
    for place, (title, together) in enumerate(zip(panels.distinct_titles(list(curves)),
                                                  curves.values())):
        panels.draw_panel(grid.figure.add_subplot(grid[place]), title, together)
    for place, (run, name) in enumerate(zip(each_run(in_detail), names), len(curves)):
        with blaming(run.path):
            draw_snapshot(grid.figure.add_subplot(grid[place]), run, name, options)
    for place, (number, lines) in enumerate(blocks):
        if place % columns == 0:
            strip = figure.add_subfigure(page[rows + place // columns])
        strip.text((place % columns + 0.1) / columns, 0.95, "\n".join(lines), va="top",
                   linespacing=1.35, fontsize=8.5, color=colours[number] or "black")
    if len(paths) == 1:
        grid.figure.suptitle(names[0], fontsize="x-large")
    elif in_detail:  # an empty title keeps the panels clear of the legend
        grid.figure.suptitle("\n".join(" " * draw_legend(figure, names, colours)), fontsize=15)
    elif curves:
        palette.draw_bar(grid.figure.axes)
    return figure


def draw_files(paths: Sequence[Path], options: Options) -> Figure:
    with rc_context(STYLE):
        return draw(paths, options)


def summary(*runs: Source, thermo: Sequence[str] | None = None, view: str | None = None,
            up: str = "y", colour: str | None = None) -> Figure:
    """One page with the thermo series, the analyses and the last frame of each run.

    Each run is a path, or comes from `loup.open`. `thermo` lists the series to draw, in place of
    those that change. The other options are those of `snapshot`.
    """
    if not runs:
        raise InputError("a page needs at least one run")
    options = Options(view=view, up=up, colour=colour,
                      thermo=thermo.split(",") if isinstance(thermo, str) else thermo)
    return draw_files([path_of(run) for run in runs], options)


def snapshot(run: Source, frame: int = -1, *, view: str | None = None, up: str = "y",
             colour: str | None = None) -> Figure:
    """The particles and bonds of one frame, which counts from 0 or back from -1.

    `view` is a plane such as "xy", or azimuth and elevation in degrees such as "30,20". `up` is the
    axis that points up in a view by angles. `colour` is "type" or "molecule".
    """
    with Run(path_of(run)) as file, blaming(file.path), rc_context(STYLE):
        if not isinstance(frame, Integral) or not -file.frames <= int(frame) < file.frames:
            raise InputError(f"frame: {file.path} has {file.frames} frames, numbered from 0, "
                             "or back from -1")
        figure = StyledFigure(STYLE, figsize=SNAPSHOT_INCHES, layout="constrained")
        draw_snapshot(figure.add_subplot(), file, plain(file.path.stem),
                      Options(view=view, up=up, colour=colour, last=frame))
    return figure


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Runs `loup-plot summary`."""
    parser.add_argument("files", nargs="+", type=Path, metavar="RUN.h5md")
    parser.add_argument("-o", "--output", type=Path,
                        help="a .png, .pdf or .svg file; default: the first run's name with .png")
    parser.add_argument("--thermo", type=lambda names: names.split(","), metavar="NAME,...",
                        help="the series to draw; default: the scalars that change")
    add_view_options(parser)
    given = parser.parse_args(arguments)
    output = given.output or Path(given.files[0].stem + ".png")
    if output.suffix.lower() not in (".png", ".pdf", ".svg"):
        parser.error(f"{output}: the output must be a .png, .pdf or .svg file")

    with plain_errors(parser):
        figure = draw_files(given.files, from_command(parser, given))
        with blaming(output):
            figure.savefig(output, dpi=130)
    print(f"wrote {output}", file=sys.stderr)
