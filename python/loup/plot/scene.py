"""Draws particles and bonds in a parallel projection that stays the same for all frames."""

import argparse
import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from ..errors import InputError
from .options import AXES, COLOUR_RULES, Options
from .run import Array, Frame, Run

MOST_PARTICLES = 50_000
PALETTE = np.array(colormaps["tab10"].colors)
BOND_GREY = 0.4
OBLIQUE = "30,20"
SIDELONG = "70,15"  # for a box that is long along z


def add_view_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--view", help="a plane, such as xy or zx, or AZIMUTH,ELEVATION in "
                        f"degrees; default: the plane of a flat system, else {OBLIQUE}")
    parser.add_argument("--up", choices=list(AXES), default="y",
                        help="the axis that points up in a view by angles; default: %(default)s")
    parser.add_argument("--colour", "--color", choices=COLOUR_RULES,
                        help="default: type, or molecule if there are several of one type")


def camera(view: str, up: str, dashes: str = "") -> Array:
    """The directions to the right, upwards and towards the viewer, as columns."""
    unit = np.eye(3)
    if len(view) == 2 and len(set(view) & set(AXES)) == 2:
        right, top = (unit[AXES.index(name)] for name in view)
    else:
        try:
            azimuth, elevation = np.radians([float(angle) for angle in view.split(",")])
        except ValueError:
            azimuth = elevation = np.nan
        if not np.isfinite(azimuth + elevation):
            raise InputError(f"{dashes}view {view}: give a plane such as xz, or angles such as "
                             f"{OBLIQUE}")
        side, sky, front = np.roll(unit, 1 - AXES.index(up), axis=0)
        right = np.cos(azimuth) * side - np.sin(azimuth) * front
        level = np.sin(azimuth) * side + np.cos(azimuth) * front
        top = np.cos(elevation) * sky - np.sin(elevation) * level
    return np.column_stack([right, top, np.cross(right, top)])


def box_lines(frame: Frame, dimension: int) -> Array:
    """The ends of the box's edges. There are none if an axis has no size."""
    if not frame.edges[:dimension].all():
        return np.empty((0, 2, 3))
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    lines = [(a, b) for a, b in itertools.combinations(corners, 2) if abs(a - b).sum() == 1]
    return np.asarray(frame.origin + np.array(lines) @ (frame.cell * (frame.edges > 0)[:, None]))


def bounds(clouds: Sequence[Array]) -> Array:
    """The lower and upper corner round all points, unless a few have strayed far from the rest."""
    def between(low: float, high: float) -> Array:
        corners = np.concatenate([np.percentile(cloud, [low, high], axis=0) for cloud in clouds])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    whole, most = between(0, 100), between(5, 95)
    size = np.ptp(most, axis=0).max()
    if len(clouds[0]) < 100 or np.ptp(whole, axis=0).max() <= 3 * size:
        return whole
    return np.asarray(whole.clip(most[0] - size / 2, most[1] + size / 2))


def capsules(starts: Array, ends: Array, radii: Array) -> Array:
    """The outlines of rods with round ends. A rod without length is a disk."""
    corners = 25 if len(radii) < 500 else 10 if len(radii) < 10_000 else 6
    half = np.linspace(-np.pi / 2, np.pi / 2, corners)
    along = ends - starts
    angles = np.arctan2(along[:, 1], along[:, 0])[:, None] + half
    cap = radii[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return np.concatenate([ends[:, None, :2] + cap, starts[:, None, :2] - cap], axis=1)


class Scene:
    """A view that holds all of the given frames. Of a large run it shows one corner."""

    def __init__(self, axes: Axes, run: Run, frames: Sequence[Frame], options: Options) -> None:
        self.axes, self.run = axes, run
        self.shown: Array = np.arange(run.count)
        self.is_whole = run.count <= MOST_PARTICLES
        if not self.is_whole:
            reach = (frames[0].position - frames[0].position.min(axis=0)).max(axis=1)
            self.shown = np.sort(np.argpartition(reach, MOST_PARTICLES)[:MOST_PARTICLES])
        bonds = run.bonds()
        self.bonds = np.searchsorted(self.shown, bonds[np.isin(bonds, self.shown).all(axis=1)])

        clouds = [frame.position[self.shown] for frame in frames]
        spread = np.ptp(bounds(clouds), axis=0)
        flat = [plane for plane, across in (("xy", 2), ("xz", 1), ("zy", 0))
                if spread[across] <= 1e-6 * spread.max()]
        is_deep = frames[0].edges[2] > 1.5 * frames[0].edges[0] > 0
        view = options.view or (flat[0] if flat else SIDELONG if is_deep else OBLIQUE)
        self.camera = camera(view, options.up, options.dashes)
        marks = np.concatenate([bounds([cloud @ self.camera for cloud in clouds]),
                                run.centres() @ self.camera,
                                *(self.box(frame).reshape(-1, 3) for frame in frames)])
        self.low, self.high = marks.min(axis=0), marks.max(axis=0)
        self.size = float((self.high - self.low)[:2].max()) or 1.0

        self.types = run.particles["species/value"][0][self.shown] - 1
        self.radii = self.choose_radii(frames[0])
        self.colours, self.bond_colours = self.choose_colours(options)
        self.outline = axes.add_collection(LineCollection([], colors="0.6", linewidths=0.8,
                                                          zorder=1))
        self.bodies = axes.add_collection(PolyCollection([], zorder=3, rasterized=run.count > 2000))
        if len(run.centres()):
            axes.plot(*(run.centres() @ self.camera)[:, :2].T, "k+", markersize=9)
        self.frame_view(view)

    def box(self, frame: Frame) -> Array:
        lines = box_lines(frame, self.run.dimension) @ self.camera
        return np.asarray(lines if self.is_whole else lines[:0])

    def spans(self, frame: Frame) -> tuple[Array, Array]:
        """For each bond, the way to the nearest image of its second end, and if that is a copy."""
        first, second = frame.position[self.shown[self.bonds.T]]
        images = self.run.nearest_images(frame, second - first)
        return second - first + images @ frame.cell, images.any(axis=1)

    def choose_radii(self, frame: Frame) -> Array:
        sigmas = self.run.sigmas()
        radii = np.full(len(self.types), self.size / 70) if sigmas is None \
            else 0.45 * sigmas[self.types]
        if len(self.bonds):  # they must stay in sight
            lengths = np.linalg.norm(self.spans(frame)[0], axis=1)
            radii[self.bonds] = radii[self.bonds].clip(max=0.27 * np.percentile(lengths, 20))
        return np.asarray(radii.clip(self.size / max(100, 10 * len(radii) ** 0.5), self.size / 8))

    def choose_colours(self, options: Options) -> tuple[Array, Array]:
        rule = options.colour
        molecules = self.run.particles.get("molecule", np.zeros(self.run.count, int))[:][self.shown]
        if rule == "molecule" and not molecules.any():
            raise InputError(f"{options.dashes}colour molecule: {self.run.path} has no "
                             "molecule ids")
        present = np.unique(self.types)
        if rule == "molecule" or (not rule and len(present) == 1 and np.ptp(molecules) > 0):
            colours = PALETTE[(molecules - 1) % len(PALETTE)]
            return colours, 0.8 * colours[self.bonds[:, 0]]
        if 1 < len(present) <= len(PALETTE):
            names = self.run.type_names()
            self.axes.legend([Line2D([], [], marker="o", ls="", color=PALETTE[k % len(PALETTE)])
                              for k in present], [names[k] for k in present], fontsize="small",
                             loc="upper left", bbox_to_anchor=(1, 1), frameon=False,
                             handletextpad=0, borderaxespad=0)
        return PALETTE[self.types % len(PALETTE)], np.full((len(self.bonds), 3), BOND_GREY)

    def frame_view(self, view: str) -> None:
        middle = (self.low + self.high)[:2] / 2
        reach = np.maximum((self.high - self.low)[:2], [self.size / 2, self.size / 4]) / 2
        reach += self.radii.max() + 0.04 * self.size
        self.axes.set(xlim=middle[0] + [-reach[0], reach[0]],
                      ylim=middle[1] + [-reach[1], reach[1]], aspect="equal")
        self.shape = reach / reach.max()
        unit = self.run.unit("length")
        if "," not in view:
            self.axes.set(xlabel=f"{view[0]} ({unit})", ylabel=f"{view[1]} ({unit})")
            return
        # Arrows of a round length take the place of the axes.
        self.axes.set_axis_off()
        length = float(f"{self.size / 9:.1g}")
        foot = middle - reach + [0, -length / 2]
        tips = foot + length * self.camera[:, :2]
        for name, tip in zip(AXES, tips):
            self.axes.plot(*np.transpose([foot, tip]), color="0.2", linewidth=1)
            self.axes.text(*(tip + 0.4 * (tip - foot)), name, ha="center", va="center",
                           fontsize="small")
        self.axes.text(foot[0] + 1.9 * length, foot[1], f"each {length:g} {unit}",
                       fontsize="small", color="0.4", va="center")
        corner = np.minimum(foot, tips.min(axis=0)) - 0.6 * length
        self.axes.set_xlim(left=corner[0])
        self.axes.set_ylim(bottom=corner[1])

    def show(self, frame: Frame) -> None:
        position = frame.position[self.shown]
        first, second = position[self.bonds.T]
        span, crosses = self.spans(frame)
        # A bond through a periodic face is a stub at each of its ends.
        starts = np.concatenate([first, second[crosses], position]) @ self.camera
        ends = np.concatenate([first + span * np.where(crosses, 0.5, 1)[:, None],
                               (second - span / 2)[crosses], position]) @ self.camera
        rods = len(starts) - len(position)
        widths = np.minimum(0.4 * self.radii[self.bonds].min(axis=1), self.size / 150)
        radii = np.concatenate([widths, widths[crosses], self.radii])
        colours = np.concatenate([self.bond_colours, self.bond_colours[crosses], self.colours])

        # Far things are drawn first, and paler. A rod goes behind both of its ends.
        depth = np.minimum(starts[:, 2], ends[:, 2])
        order = np.argsort(depth, kind="stable")
        haze = 0.6 * ((self.high[2] - depth) / max(self.high[2] - self.low[2], self.size / 2))
        haze = haze.clip(0, 0.6)[:, None]
        self.bodies.set_verts(capsules(starts, ends, radii)[order])
        self.bodies.set(facecolor=(colours * (1 - haze) + haze)[order],
                        edgecolor=(0.4 * colours * (1 - haze) + haze)[order],
                        linewidth=np.where(order < rods, 0, min(0.7, 40 * radii.max() / self.size)))
        self.outline.set_segments(self.box(frame)[:, :, :2])
