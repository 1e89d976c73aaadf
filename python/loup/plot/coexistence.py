"""Draws the liquid-vapour phase diagram that a sweep of slabs has fitted."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .. import sweep_files
from ..errors import InputError
from .palette import Palette, plain, spelled
from .panels import plus_minus, with_unit
from .request import PHASE_DIAGRAM
from .series import Results

MOST_IN_LEGEND = 5  # each entry has three lines


def draw_fit(axes: Axes, fit: dict[str, Any], coldest: float, colour: Any) -> None:
    critical, density = fit["critical_temperature"], fit["critical_density"]
    # The curve is flat at the top, so its points must crowd there.
    below = (critical - coldest) * np.linspace(0, 1, 100)**(1 / fit["exponent"])
    diameter = density + fit["diameter_slope"] * below
    half_gap = fit["amplitude"] * below**fit["exponent"] / 2
    for branch in diameter - half_gap, diameter + half_gap:
        axes.plot(branch, critical - below, color=colour, linewidth=1)
    axes.plot(diameter[[0, -1]], critical - below[[0, -1]], ":", color=colour, linewidth=1)
    axes.errorbar(density, critical, fit["critical_temperature_error"],
                  fit["critical_density_error"], "*", color=colour, markersize=8, elinewidth=0.8)


def draw_phase_diagram(axes: Axes, results: Results) -> None:
    """Points that the fit has left out are hollow."""
    diagrams = results.descriptions["phase_diagrams"]
    if not any(diagram["points"] for diagram in diagrams):
        raise InputError(f"{PHASE_DIAGRAM}: {results.folder} needs a profile with slab = true, "
                         "and two phases at several temperatures")
    table, keys = sweep_files.read_critical_points(results.folder)
    keys += ["analysis"] * (len(set(table["analysis"])) > 1)
    fits = [{name: column[row] for name, column in table.items()} for row in range(table.rows)]
    names = [", ".join(f"{key} = {spelled(fit[key])}" for key in keys) for fit in fits]
    palette = Palette("", names, MOST_IN_LEGEND)
    labels = []
    for diagram, fit, name in zip(diagrams, fits, names):
        colour, first = palette.colour(name), diagram["first_fitted"]
        points = np.array(diagram["points"], float).reshape(-1, 5)
        for part, face in (points[:first], "white"), (points[first:], colour):
            temperature, liquid, liquid_error, vapour, vapour_error = part.T
            for density, error in (liquid, liquid_error), (vapour, vapour_error):
                axes.errorbar(density, temperature, None, np.nan_to_num(error), "o", color=colour,
                              markerfacecolor=face, markersize=4, elinewidth=0.8)
            axes.plot((liquid + vapour) / 2, temperature, "+", color=colour, markersize=4)
        lines = [plain(name)] if name else []
        if np.isfinite(fit["critical_temperature"]):
            draw_fit(axes, fit, points[first, 0], colour)
            lines += [f"{symbol} = {plus_minus(fit[column], fit[column + '_error'])}"
                      for symbol, column in ((r"$T_\mathrm{c}$", "critical_temperature"),
                                             (r"$\rho_\mathrm{c}$", "critical_density"))]
        labels.append(lines)
    axes.set(xlabel=with_unit("density", results.unit("density")),
             ylabel=with_unit("temperature", results.unit("temperature")))
    if palette.needs_bar:
        palette.draw_bar([axes])
    elif len(fits) == 1:
        axes.set_title(",   ".join(labels[0]), fontsize="small")
    else:
        axes.legend([Line2D([], [], color=palette.colour(name), marker="o", markersize=4)
                     for name in names], ["\n".join(lines) for lines in labels], loc="upper left",
                    bbox_to_anchor=(1, 1))
