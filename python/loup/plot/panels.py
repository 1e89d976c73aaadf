"""Turns a run's thermo series and analyses into curves, and draws those that share their axes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..errors import InputError
from .run import Array, Run, text

MOST_POINTS = 4000
MOST_LEGENDS = 10
MOST_MARKS = 50
MOST_MINIMISATIONS = 10
OFF_SCALE = 100
DASHES = "-", "--", ":", "-.", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1))
MARKERS = ".x+^sv"


class Panel(NamedTuple):
    """Curves of equal panels are drawn together."""

    title: str
    x_label: str
    y_label: str
    x_scale: str = "linear"
    y_scale: str = "linear"


class Curve(NamedTuple):
    panel: Panel
    x: Array
    y: Array
    error: Array | None = None
    legend: str = ""
    marks: Sequence[float] = ()  # where stages begin


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def read_series(run: Run, name: str) -> Array:
    """A killed run may have more values than steps."""
    rows = min(len(dataset) for dataset in run.file["thermo"][name].values())
    return np.array([run.file["thermo"][name][part][:rows] for part in ("step", "time", "value")])


def thermo_names(run: Run) -> list[str]:
    return [text(name) for name in run.file["parameters/thermo_names"]]


def shear_series(run: Run) -> Iterator[str]:
    """The strain and the pressure of each plane in which the box is sheared."""
    for name in thermo_names(run):
        if name.startswith("strain_") and np.ptp(read_series(run, name)[2]) > 1e-12:
            yield name
            yield name.replace("strain", "pressure")


def usual_series(run: Run) -> list[str]:
    """The scalars that change, without those that only repeat another."""
    kept: dict[str, Array] = {}
    asked = [*run.columns(), *shear_series(run)]
    for name in thermo_names(run):
        if name in asked or not set(name.rpartition("_")[2]) <= set("xyz"):
            values = read_series(run, name)[2]
            repeats = any(np.array_equal(values, other, equal_nan=True) for other in kept.values())
            changes = len(np.unique(values[np.isfinite(values)])) > 1
            if name == "total_energy" or (changes and not repeats):
                kept[name] = values
    return [name for name in kept
            if name != "volume" and not (name == "kinetic_energy" and "temperature" in kept)]


def time_advances(run: Run) -> bool:
    return bool((np.diff(read_series(run, thermo_names(run)[0])[1]) > 0).all())


def thermo_curves(run: Run, names: Sequence[str], by_time: bool) -> Iterator[Curve]:
    x_label = with_unit("time", run.unit("time")) if by_time else "step"
    for name in names:
        if name not in thermo_names(run):
            continue
        steps, times, values = read_series(run, name)
        x = times if by_time else steps
        words = name.replace("_", " ")
        label = "energy per particle" if "energy" in name else words
        scale = "log" if name == "residual_force" else "linear"
        panel = Panel(words.capitalize(), x_label, with_unit(label, run.unit(name)), y_scale=scale)
        if name in run.columns():
            panel = Panel(name, x_label, name)
        starts = [step for step in run.stage_starts() if len(x) and steps[0] < step < steps[-1]]
        # The overlaps of a random start would flatten all that follows.
        if starts and scale == "linear":
            later = np.nanmax(abs(values[steps >= starts[0]]), initial=0)
            values = np.where(abs(values) > (OFF_SCALE * later or np.inf), np.nan, values)
        marks = list(np.interp(starts, steps, x)) if 0 < len(starts) <= MOST_MARKS else []
        yield Curve(panel, x, values, marks=marks)


def attribute(item: Any, name: str) -> str:
    return text(item.attrs.get(name, ""))


def listed(group: Any, name: str) -> list[str]:
    return [text(entry) for entry in group.attrs.get(name, [])]


def analyses(run: Run) -> Iterator[tuple[str, Any]]:
    """Each group with a heading for it."""
    for name, group in run.file.get("analysis", {}).items():
        title = attribute(group, "title") or name
        yield (title if name == attribute(group, "style") else f"{title}: {name}"), group


def analysis_curves(run: Run) -> Iterator[Curve]:
    def axis_label(column: Any) -> str:
        return with_unit(attribute(column, "label"), attribute(column, "units"))

    for title, group in analyses(run):
        names = listed(group, "columns")
        for name in names[1:]:
            x, y, error = group[names[0]], group[name], group.get(f"{name}_error")
            panel = Panel(title, axis_label(x), axis_label(y), attribute(x, "scale"),
                          attribute(y, "scale"))
            yield Curve(panel, x[:], y[:], None if error is None else error[:],
                        attribute(y, "legend"))


def plus_minus(value: float, error: float) -> str:
    """The value, to the second digit of its error."""
    if not math.isfinite(value):
        return "unknown"
    if not 0 < error < math.inf:
        return f"{value:.6g}"
    digits = math.floor(math.log10(max(abs(value), error))) - math.floor(math.log10(error)) + 2
    return f"{value:#.{min(digits, 15)}g}".rstrip(".") + f" ± {error:#.2g}".rstrip(".")


def minimum_lines(run: Run) -> Iterator[str]:
    """Where the last minimisations have ended, and whether that is a minimum."""
    for stage, last_step, tolerance in list(run.minimisations())[-MOST_MINIMISATIONS:]:
        end = {}
        for name in {"potential_energy", "residual_force"} & set(thermo_names(run)):
            steps, _, values = read_series(run, name)
            end.update({name: value for value in values[steps == last_step]})
        if "potential_energy" not in end:
            continue
        yield f"Minimisation in stage {stage}"
        yield f"    potential energy: {end['potential_energy']:.10g} {run.unit('energy')}"
        if end.get("residual_force", 0) > tolerance:
            yield (f"    Note: not converged; a force of {end['residual_force']:.3g} "
                   f"{run.unit('force')} is left")


def value_lines(run: Run) -> Iterator[str]:
    """The analyses' single values, and their cautions."""
    for title, group in analyses(run):
        if listed(group, "values") or attribute(group, "note"):
            yield title
        for name in listed(group, "values"):
            value = group[name]
            legend = attribute(value, "legend")
            number = plus_minus(float(value[()]), float(group[f"{name}_error"][()]))
            doubt = "" if group[f"{name}_settled"][()] else " (not settled)"
            yield (f"    {attribute(value, 'label')}{', ' + legend if legend else ''}: "
                   f"{number} {attribute(value, 'units')}".rstrip() + doubt)
        if attribute(group, "note"):
            yield f"    Note: {attribute(group, 'note')}"


def thinned(values: Array) -> Array:
    """The rows worth drawing of a long series: the extremes of each stretch, and the ends."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    width = math.ceil(2 * len(values) / MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = np.arange(0, len(values), width)
    rows = starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)
    return np.asarray(np.unique(np.concatenate([*rows, [0, len(values) - 1]])))


def style_of(panel: Panel, kind: int, colour: Any) -> dict[str, Any]:
    """In an overlay each run has a `colour`, so the kinds of column need dashes or marks."""
    pattern = 0 if colour is None else kind % len(DASHES)
    style: dict[str, Any] = {"color": f"C{kind}" if colour is None else colour}
    if panel.x_scale == "index":
        return style | {"linestyle": "", "marker": MARKERS[pattern], "markersize": 3}
    return style | {"linestyle": DASHES[pattern], "linewidth": 1.1}


def draw_curve(axes: Axes, curve: Curve, style: dict[str, Any]) -> None:
    panel = curve.panel
    y = curve.y.astype(float)
    for scale, values in (panel.x_scale, curve.x), (panel.y_scale, curve.y):
        if scale == "log":
            y[~(values > 0)] = np.nan
    is_cloud = panel.x_scale == "index"  # of which the extremes would give a false picture
    rows = np.arange(0, len(y), len(y) // MOST_POINTS + 1) if is_cloud else thinned(y)
    x, y = curve.x[rows], y[rows]
    if np.isfinite(y).sum() == 1:
        style = style | {"marker": "o"}
    if not is_cloud and curve.error is not None and np.isfinite(curve.error).any():
        error = curve.error[rows]
        low = np.maximum(y - error, y / 10) if panel.y_scale == "log" else y - error
        axes.fill_between(x, low, y + error, color=style["color"], alpha=0.25, linewidth=0)
        if np.isnan(error[np.isfinite(y)]).any():  # such rows must not look the most certain
            axes.plot(x, y, alpha=0.3, **style)
            y = np.where(np.isnan(error), np.nan, y)
    axes.plot(x, y, rasterized=is_cloud, **style)
    for mark in curve.marks:
        axes.axvline(mark, color="0.6", linewidth=0.8, linestyle=":")


def distinct_titles(panels: Sequence[Panel]) -> list[str]:
    """Where panels share a title, each gets the label of the axis in which they differ."""
    titles = []
    for panel in panels:
        alike = [other for other in panels if other.title == panel.title]
        parts = [getattr(panel, label) for label in ("y_label", "x_label")
                 if len({getattr(other, label) for other in alike}) > 1]
        titles.append("\n".join([panel.title, *parts]))
    return titles


def draw_panel(axes: Axes, title: str, curves: Sequence[tuple[Any, Curve]]) -> None:
    """Each curve comes with the colour of its run, which is None if there is only one."""
    first_colour, panel = curves[0][0], curves[0][1].panel
    legends = list(dict.fromkeys(curve.legend for _, curve in curves))
    for colour, curve in curves:
        draw_curve(axes, curve, style_of(panel, legends.index(curve.legend), colour))
    if any(np.isfinite(line.get_ydata()).any() for line in axes.lines):
        axes.set(xscale="log" if panel.x_scale == "log" else "linear",
                 yscale="log" if panel.y_scale == "log" else "linear")
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axes.set_title(title, fontsize="medium")
    axes.grid(alpha=0.25)
    if len(legends) > 1:
        shown = [legend or "all" for legend in legends[:MOST_LEGENDS]]
        neutral = None if first_colour is None else "0.2"
        axes.legend([Line2D([], [], **style_of(panel, kind, neutral))
                     for kind in range(len(shown))], shown, fontsize="small",
                    ncols=math.ceil(len(shown) / 4), handlelength=2.6,
                    title=f"the first of {len(legends)}" if len(legends) > len(shown) else None)


def require_series(known: Sequence[str], names: Sequence[str], dashes: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{dashes}thermo: there is no series {name}; there are "
                             + ", ".join(known))
