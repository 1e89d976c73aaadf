"""Draws the results of a sweep, with the seeds combined: values against what was varied, an
analysis for all points, or the phase diagram of slabs."""

import argparse
import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import InputError
from .coexistence import draw_phase_diagram
from .figure import StyledFigure
from .palette import MOST_IN_LEGEND, Palette, label_log_axis, plain, spelled
from .panels import DASHES, Curve, Panel, draw_curve, plus_minus
from .request import FORMATS, PHASE_DIAGRAM, Request, check_names, parse_request
from .run import Source, blaming, path_of, plain_errors
from .series import Results, Series, Values, fit_power_law

PANEL_INCHES = 3.6, 2.9  # about one column of a journal
KEY_INCHES = 1.1
MOST_INSIDE = 4  # entries of a legend that may stand among the curves
MARKERS = "os^Dv*"
STYLE = {"font.size": 9, "legend.fontsize": 8, "legend.frameon": False, "pdf.fonttype": 42,
         "axes.formatter.limits": (-3, 5), "axes.formatter.use_mathtext": True,
         "axes.formatter.useoffset": False, "xtick.direction": "in", "ytick.direction": "in",
         "xtick.top": True, "ytick.right": True, "xtick.major.pad": 5}


def in_words(values: Values, legend: str = "") -> str:
    parts = [f"{key} = {spelled(value)}" for key, value in values]
    return ", ".join([*parts, legend] if legend else parts)


class Styles:
    """Colours go to the key with the most values, and dashes and markers to all else."""

    def __init__(self, all_series: Sequence[Series], has_markers: bool) -> None:
        self.has_markers = has_markers
        columns = list(zip(*(series.values for series in all_series)))
        self.key = max(range(len(columns)), key=lambda key: len(set(columns[key])), default=None)
        if len({self.parts(series)[1] for series in all_series}) > len(DASHES):
            self.key = None
        shades, kinds = zip(*map(self.parts, all_series))
        name = "" if self.key is None else all_series[0].values[self.key][0]
        self.palette = Palette(name, shades)
        self.kinds = list(dict.fromkeys(kinds))

    def parts(self, series: Series) -> tuple[Any, str]:
        """What its colour stands for, and what its dashes do."""
        if self.key is None:
            return in_words(series.values, series.legend), ""
        others = series.values[:self.key] + series.values[self.key + 1:]
        return series.values[self.key][1], in_words(others, series.legend)

    def style(self, shade: Any, kind: str) -> dict[str, Any]:
        """A `shade` of None is grey, for the legend."""
        place = self.kinds.index(kind)
        style = {"color": "0.25" if shade is None else self.palette.colour(shade),
                 "linestyle": DASHES[place], "linewidth": 1.1}
        if shade is not None and len(self.kinds) == 1 and not self.palette.needs_bar:
            place = self.palette.values.index(shade)  # so that a print in grey can be read too
        return style | ({"marker": MARKERS[place % len(MARKERS)], "markersize": 4}
                        if self.has_markers else {})

    def entries(self) -> list[tuple[str, dict[str, Any]]]:
        """Of the legend."""
        shades = self.palette.values
        entries = []
        if len(shades) > 1 and not self.palette.needs_bar:
            entries += [(self.palette.label(shade), self.style(shade, self.kinds[0]))
                        for shade in shades]
        if len(self.kinds) > 1:
            entries += [(kind, self.style(None, kind)) for kind in self.kinds]
        return [(label, style) for label, style in entries if label]


def draw_values(axes: Axes, series: Series, style: dict[str, Any]) -> None:
    x = series.x
    if x.dtype.kind == "U":
        x, style = np.array([plain(name) for name in x]), style | {"linestyle": ""}
        axes.margins(x=0.5 / len(x))
    x_error = None if series.x_error is None else np.nan_to_num(series.x_error)
    axes.errorbar(x, np.where(is_drawable(series), series.y, np.nan), np.nan_to_num(series.error),
                  x_error, elinewidth=0.8, capsize=2, **style)


def is_drawable(series: Series) -> Any:
    drawable = series.y > 0 if series.panel.y_scale == "log" else np.isfinite(series.y)
    return drawable & (series.x > 0) if series.panel.x_scale == "log" else drawable


def with_scales(series: Series, request: Request) -> Series:
    """The request's scales go before those that the file suggests."""
    panel = series.panel
    x_scale = request.xscale or ("log" if request.fit else panel.x_scale)
    if series.x.dtype.kind == "U" and x_scale == "log":
        raise InputError(f"{panel.x_label} is not a number, so it has no log axis and no fit")
    return series._replace(panel=panel._replace(
        x_scale=x_scale, y_scale=request.yscale or ("log" if request.fit else panel.y_scale)))


class Drawing:
    """A figure, and the remarks that a command prints about it."""

    def __init__(self, results: Results, request: Request) -> None:
        self.notes: list[str] = []
        self.figure = StyledFigure(STYLE, layout="constrained")
        with rc_context(STYLE):
            if PHASE_DIAGRAM in request.names:
                is_wide = len(results.descriptions["phase_diagrams"]) > 1
                axes, = self.add_panels(1, 1.5 * KEY_INCHES * is_wide)
                draw_phase_diagram(axes, results)
                axes.set(xscale=request.xscale or "linear", yscale=request.yscale or "linear")
            else:
                all_series, are_curves = results.series(request)
                self.draw([with_scales(series, request) for series in all_series], are_curves,
                          request.fit)

    def add_panels(self, count: int, key_inches: float) -> list[Axes]:
        self.columns = count if count <= 3 else math.ceil(math.sqrt(count))
        rows = math.ceil(count / self.columns)
        self.figure.set_size_inches(PANEL_INCHES[0] * self.columns + key_inches,
                                    PANEL_INCHES[1] * rows)
        grid = self.figure.add_gridspec(rows, self.columns)
        return [self.figure.add_subplot(grid[place]) for place in range(count)]

    def draw(self, all_series: Sequence[Series], are_curves: bool, fit: bool) -> None:
        if not any(is_drawable(series).any() for series in all_series):
            raise InputError(f"no run has a value of {all_series[0].panel.y_label} that these axes "
                             "can show; see the warnings in summary.csv")
        styles = Styles(all_series, not are_curves)
        names_each = fit and len(all_series) <= MOST_IN_LEGEND
        entries = [] if names_each else styles.entries()
        has_bar = styles.palette.needs_bar
        is_outside = not has_bar and len(all_series if names_each else entries) > MOST_INSIDE
        panels = list(dict.fromkeys(series.panel for series in all_series))
        all_axes = self.add_panels(len(panels), KEY_INCHES * (has_bar or is_outside) * (1 + fit))
        for series in all_series:
            axes, style = all_axes[panels.index(series.panel)], styles.style(*styles.parts(series))
            if are_curves:
                dots = {"linestyle": "", "marker": "."} if series.panel.x_scale == "index" else {}
                curve = Curve(series.panel, series.x, series.y, series.error)
                draw_curve(axes, curve, style | dots)
                continue
            name = in_words(series.values, series.legend)
            draw_values(axes, series, style | ({"linestyle": ""} if fit else {}))
            if missing := np.sum(~is_drawable(series)):
                self.notes.append(f"{series.panel.y_label}{name and ', ' + name}: {missing} of "
                                  f"{len(series.y)} values are unknown or off the log axis")
            if fit:
                label = self.draw_fit(axes, series, name, style)
                entries += [(label, style)] * names_each
        for axes, panel in zip(all_axes, panels):
            self.label_axes(axes, panel, any(is_drawable(series).any() for series in all_series
                                             if series.panel == panel))
        if has_bar:
            styles.palette.draw_bar(all_axes)
        if entries:
            place = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if is_outside else {}
            all_axes[(self.columns - 1) * is_outside].legend(
                [Line2D([], [], **style) for _, style in entries],
                [plain(label) for label, _ in entries], handlelength=2.4, **place)

    def draw_fit(self, axes: Axes, series: Series, name: str, style: dict[str, Any]) -> str:
        """Returns the series's entry in the legend."""
        found, result = fit_power_law(series), "no fit"
        if found:
            prefactor, exponent, error = found
            x = np.geomspace(*series.x[(series.x > 0) & (series.y > 0)][[0, -1]])
            axes.plot(x, prefactor * x**exponent, **style | {"marker": ""})
            result = f"exponent {plus_minus(exponent, error)}"
        label = f"{name}: {result}" if name else result
        self.notes.append(f"{series.panel.y_label}, {label}")
        return label

    @staticmethod
    def label_axes(axes: Axes, panel: Panel, has_points: bool) -> None:
        axes.set(xlabel=plain(panel.x_label), ylabel=plain(panel.y_label))
        axes.set_title(plain(panel.title), fontsize="medium")
        for name, scale in ("x", panel.x_scale), ("y", panel.y_scale):
            if scale == "log" and has_points:
                axes.set(**{f"{name}scale": "log"})
                label_log_axis(getattr(axes, f"{name}axis"))


def sweep(folder: Source, *what: str, x: str | None = None, xscale: str | None = None,
          yscale: str | None = None, fit: bool = False) -> Figure:
    """One figure of a sweep, which is a folder or comes from `loup.open`.

    `what` names single values such as "msd.diffusion", analyses such as "rdf" or their columns, or
    is "phase-diagram". `x` is a varied key or a value, or "1/" and one of those. The scales are
    "linear" or "log". `fit` adds a power law to each curve of values.
    """
    if not all(isinstance(name, str) for name in what):
        raise InputError("what to draw must be given as names, as in sweep(folder, 'pressure')")
    request = parse_request(",".join(what))
    request = replace(request, x=request.x if x is None else x, xscale=xscale or request.xscale,
                      yscale=yscale or request.yscale, fit=fit or request.fit)
    return Drawing(Results(path_of(folder)), request).figure


def output_paths(folder: Path, requests: Sequence[Request]) -> list[Path]:
    """Figures that differ only in their options are numbered."""
    names = [(request.file_stem, request.format) for request in requests]
    return [folder / (f"{stem}-{count + 1}.{form}" if (count := names[:place].count((stem, form)))
                      else f"{stem}.{form}") for place, (stem, form) in enumerate(names)]


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Runs `loup-plot sweep`."""
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("what", nargs="+", metavar="WHAT", help=(
        "one figure, as NAME[,NAME...][:OPTION...]. A name is a column of summary.csv, an "
        f"analysis, ANALYSIS.COLUMN or {PHASE_DIAGRAM}. The options are x=NAME, x=1/NAME, log, "
        "logx, logy, linx, liny, fit (a power law), pdf and svg"))
    parser.add_argument("-o", "--output", type=Path,
                        help="a .png, .pdf or .svg file for one figure; default: FOLDER/NAME.png")
    # With these, `loup sweep --plot` finds out before its runs whether it can draw.
    parser.add_argument("--check", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--name", action="append", default=[], help=argparse.SUPPRESS)
    given = parser.parse_args(arguments)
    if given.output and (len(given.what) > 1 or given.output.suffix[1:].lower() not in FORMATS):
        parser.error(f"{given.output}: the output must be a .png, .pdf or .svg file for one figure")

    with plain_errors(parser):
        requests = [parse_request(text) for text in given.what]
        for request in requests if given.name else []:
            check_names(request, given.name)
        if given.check:
            return
        results = Results(given.folder)
        failures = []
        outputs = [given.output] if given.output else output_paths(given.folder, requests)
        for request, output in zip(requests, outputs):
            try:
                with blaming(given.folder):
                    drawing = Drawing(results, request)
                with blaming(output), rc_context(STYLE):
                    drawing.figure.savefig(output, dpi=200)
                print(*drawing.notes, f"wrote {output}", sep="\n", file=sys.stderr)
            except InputError as error:  # the other figures are still drawn
                failures.append(str(error))
        if failures:
            raise InputError("\n".join(failures))
