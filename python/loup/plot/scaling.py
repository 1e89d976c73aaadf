"""Draws the results of `loup bench --json FILE`: speed, parallel efficiency and time by phase.

Files of one mode share their axes. Error bars span the repeats, and a dashed line with open
marks is a projection.
"""

import argparse
import json
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..paths import PathLike, to_path
from .figure import StyledFigure

TITLES = {"strong": "Strong scaling", "weak": "Weak scaling", "sizes": "System size"}
Row = dict[str, Any]


class Curve(NamedTuple):
    """Results of one file that differ only in the quantity that its mode varies."""

    mode: str
    label: str
    machine: str
    rows: list[Row]
    projection: list[Row]

    @property
    def varied(self) -> str:
        return "particles" if self.mode == "sizes" else "threads"


def held_fixed(mode: str, row: Row) -> str:
    if mode == "strong":
        return f"{row['particles']:,} particles"
    if mode == "weak":
        return f"{row['particles'] / row['threads']:,.0f} particles per thread"
    return f"{row['threads']} thread" + ("s" if row["threads"] > 1 else "")


def read_curves(path: Path, prefix: str) -> list[Curve]:
    report = json.loads(path.read_text())
    if not isinstance(report, dict) or report.get("format_version") != 1:
        raise ValueError("expected the output of `loup bench --json`, with format_version 1")
    mode = report["mode"]
    if mode not in TITLES or not (report["results"] or report["projection"]):
        raise ValueError(f"expected results in one of the modes {', '.join(TITLES)}")
    machine = prefix + ("{cpu}, {cores} cores, binding {binding}; "
                        "loup {version} ({commit}), {compiler}; {deck}").format(**report)

    # Weak scaling holds the load of a thread only as well as whole lattice cells allow.
    def group(row: Row) -> str:
        return held_fixed(mode, (report["results"] or [row])[0] if mode == "weak" else row)

    curves: dict[str, Curve] = {}
    for row in sorted(report["results"], key=itemgetter("threads", "particles")):
        label = f"{prefix}{group(row)}, {row['precision']}, {row['simd']}"
        curves.setdefault(label, Curve(mode, label, machine, [], [])).rows.append(row)
    # A projection names no precision or target, so it is not tied to a measured curve.
    for row in sorted(report.get("projection", []), key=itemgetter("threads")):
        label = f"{prefix}{group(row)}: projection, not measured"
        curves.setdefault(label, Curve(mode, label, machine, [], [])).projection.append(row)
    return list(curves.values())


def column(rows: Sequence[Row], key: str, scale: float = 1) -> list[float]:
    return [row[key] * scale for row in rows]


def finish(axes: Axes, varied: str, rows: Sequence[Row], quantity: str) -> None:
    axes.set(xscale="log", xlabel=varied.capitalize(), ylabel=quantity)
    if varied == "threads":
        ticks = sorted({row["threads"] for row in rows})
        axes.set_xticks(ticks, [str(tick) for tick in ticks])
        axes.minorticks_off()
    axes.set_ylim(0, 1.08 * axes.dataLim.ymax)
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def draw_speed(axes: Axes, curves: list[Curve]) -> None:
    for curve in curves:
        spread = [[abs(row[end] - row["median"]) / 1e6 for row in curve.rows]
                  for end in ("low", "high")]
        axes.errorbar(column(curve.rows, curve.varied), column(curve.rows, "median", 1e-6),
                      yerr=spread, marker="o", capsize=3, label=curve.label)
    rows = [row for curve in curves for row in curve.rows]
    finish(axes, curves[0].varied, rows, "Million particle-steps per second")


def draw_efficiency(axes: Axes, curves: list[Curve]) -> None:
    for curve in curves:
        rows = sorted(curve.rows or curve.projection, key=itemgetter(curve.varied))
        axes.plot(column(rows, curve.varied), column(rows, "efficiency", 100),
                  "o-" if curve.rows else "o--", fillstyle="full" if curve.rows else "none",
                  label=curve.label)
    axes.axhline(100, color="grey", linewidth=0.8)
    rows = [row for curve in curves for row in curve.rows + curve.projection]
    finish(axes, curves[0].varied, rows, "Parallel efficiency (%)")


def draw_phases(axes: Axes, curve: Curve) -> None:
    names = [f"{row[curve.varied]:,}" for row in curve.rows]
    below = [0.0] * len(names)
    for phase in curve.rows[0]["phases"]:
        shares = [100 * row["phases"].get(phase, 0) for row in curve.rows]
        axes.bar(names, shares, bottom=below, label=phase)
        below = [sum(pair) for pair in zip(below, shares)]
    axes.set(xlabel=curve.varied.capitalize(), ylabel="Share of the time (%)", ylim=(0, 100))
    axes.set_title(curve.label, fontsize="medium")
    axes.tick_params(axis="x", labelrotation=45 if curve.varied == "particles" else 0)
    axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def draw(curves: list[Curve]) -> Figure:
    """One row of panels for each mode; the phases are those of its first curve."""
    modes = list(dict.fromkeys(curve.mode for curve in curves))
    figure = StyledFigure(figsize=(15, 4.5 * len(modes)), layout="constrained")
    grid = len(modes), 3
    for index, mode in enumerate(modes):
        measured = [curve for curve in curves if curve.mode == mode and curve.rows]
        projected = [curve for curve in curves if curve.mode == mode and curve.projection]
        title, first = TITLES[mode], 3 * index + 1
        place = first + 1 if measured else (first, first + 2)
        if measured:
            draw_speed(figure.add_subplot(*grid, first, title=f"{title}: speed"), measured)
        draw_efficiency(figure.add_subplot(*grid, place, title=f"{title}: efficiency"),
                        measured + projected)
        if measured:
            draw_phases(figure.add_subplot(*grid, first + 2), measured[0])
    figure.supxlabel("\n".join(dict.fromkeys(curve.machine for curve in curves)), fontsize="small")
    return figure


def bench(*files: PathLike) -> Figure:
    """Speed, parallel efficiency and time by phase, from the files of `loup bench --json`."""
    if not files:
        raise InputError("give at least one file of `loup bench --json`")
    curves = []
    for path in map(to_path, files):
        try:
            curves += read_curves(path, f"{path.with_suffix('')}: " if len(files) > 1 else "")
        except (OSError, ValueError, TypeError, ZeroDivisionError) as error:
            raise InputError(f"{path}: {error}") from error
        except KeyError as error:
            raise InputError(f"{path}: the key {error} is missing") from error
    try:
        return draw(curves)
    except KeyError as error:
        raise InputError(f"a result lacks the key {error}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"a result cannot be drawn: {error}") from error


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Runs `loup-plot bench`."""
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("-o", "--output", default="bench.png",
                        help="a .png, .pdf or .svg file; default: %(default)s")
    args = parser.parse_args(arguments)
    try:
        bench(*args.files).savefig(args.output, dpi=150)
    except InputError as error:
        parser.error(str(error))
    except (OSError, ValueError) as error:
        parser.error(f"{args.output}: {error}")
