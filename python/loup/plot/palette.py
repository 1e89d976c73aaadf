"""Tells any number of curves apart: by a legend while they are few, and then by a colour bar."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

MOST_IN_LEGEND = 8
MOST_TICKS = 12
# The palest yellow is left out, since it can hardly be seen on white.
SHADES = ListedColormap(colormaps["viridis"](np.linspace(0, 0.9, 256)))


def plain(text: str) -> str:
    """A user's text, of which matplotlib must neither make a formula nor hide a legend entry."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def spelled(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def is_geometric(values: Sequence[Any]) -> bool:
    """Whether numbers lie more evenly on a logarithmic axis than on a linear one."""
    numbers = np.unique(values)
    if numbers.dtype.kind == "U" or len(numbers) < 3 or not 0 < 7 * numbers[0] < numbers[-1]:
        return False
    linear, log = (np.diff(places).max() / np.ptp(places) for places in (numbers, np.log(numbers)))
    return bool(log < linear)


def label_log_axis(axis: Any) -> None:
    """Over a few decades, plain numbers read better than powers of ten, and there must be some."""
    low, high = sorted(axis.get_view_interval())
    if high > 300 * low:
        return
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 5 * low else
                           MaxNLocator(5, steps=(1, 2, 5, 10)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


class Palette:
    """A colour for each value of a key. The values are all numbers, or all texts."""

    def __init__(self, key: str, values: Sequence[Any], most: int = MOST_IN_LEGEND) -> None:
        self.key = key
        self.values = list(dict.fromkeys(values))
        self.is_numeric = not any(isinstance(value, str) for value in self.values)
        if self.is_numeric:
            self.values.sort()
        self.needs_bar = len(self.values) > most
        self._places = {value: place for place, value in enumerate(self.values)}
        self._norm = Normalize(0, len(self.values) - 1)
        if self.needs_bar and self.is_numeric:
            kind = LogNorm if is_geometric(self.values) else Normalize
            self._norm = kind(self.values[0], self.values[-1])

    def colour(self, value: Any) -> Any:
        place = self._places[value]
        if self.needs_bar:
            return SHADES(float(self._norm(value if self.is_numeric else place)))
        is_series = self.is_numeric and len(self.values) > 3
        return SHADES(float(self._norm(place))) if is_series else f"C{place}"

    def label(self, value: Any) -> str:
        return f"{self.key} = {spelled(value)}" if self.key else spelled(value)

    def draw_bar(self, beside: Sequence[Axes]) -> None:
        bar = beside[0].figure.colorbar(ScalarMappable(self._norm, SHADES), ax=list(beside),
                                        label=plain(self.key), aspect=30, pad=0.02)
        if not self.is_numeric:
            places = np.unique(np.linspace(0, len(self.values) - 1, MOST_TICKS).round().astype(int))
            bar.set_ticks(places, labels=[plain(self.values[place]) for place in places])
        elif isinstance(self._norm, LogNorm):
            label_log_axis(bar.ax.yaxis)
