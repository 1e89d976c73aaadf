"""Animates a small run as a GIF, with its bonds."""

import argparse
import base64
import io
import math
import sys
from pathlib import Path
from typing import BinaryIO

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from ..errors import InputError
from ..paths import PathLike, to_path
from .options import Options, from_command
from .run import Array, Run, Source, blaming, path_of, plain_errors
from .scene import MOST_PARTICLES, Scene, add_view_options

USUAL_FRAMES = 150
MOST_FRAMES = 1000
MOST_PIXELS = 1e9
FEW_PARTICLES = 8  # these get trails
MOST_TRAILS = 100
MOST_TRAIL_POINTS = 200_000
INCHES = 6.4


def choose_frames(run: Run, options: Options) -> range:
    dashes = options.dashes
    if run.count > MOST_PARTICLES:
        raise InputError(f"{run.path} has {run.count:,} particles, and the limit is "
                         f"{MOST_PARTICLES:,}; use `loup export` and a viewer such as OVITO")
    if run.frames < 2:
        raise InputError(f"{run.path} has only one frame; "
                         f"`{'loup-plot summary' if dashes else 'loup.plot.snapshot'}` draws it")
    for name in "first", "last":
        if not -run.frames <= getattr(options, name) < run.frames:
            raise InputError(f"{dashes}{name}: {run.path} has {run.frames} frames, numbered from "
                             "0, or back from -1")
    chosen = range(options.first % run.frames, options.last % run.frames + 1)
    if not chosen:
        raise InputError(f"{dashes}first is after {dashes}last")
    chosen = chosen[::options.stride or math.ceil(len(chosen) / USUAL_FRAMES)]
    most = min(MOST_FRAMES, int(MOST_PIXELS / options.size ** 2))
    if len(chosen) > most:
        raise InputError(f"that makes {len(chosen):,} frames, and the limit at this size is "
                         f"{most:,}; raise {dashes}stride")
    if run.frames == 2:
        print(f"{run.path} has only a first and a last frame; set output.frames_every for more",
              file=sys.stderr)
    return chosen


class Trails:
    """The paths of all particles, also through the frames that the animation skips."""

    def __init__(self, scene: Scene, chosen: range, length: int) -> None:
        run = scene.run
        self.length = length * chosen.step
        every = math.ceil((chosen[-1] + 1 - chosen[0]) * run.count / MOST_TRAIL_POINTS)
        rows = slice(chosen[0], chosen[-1] + 1, every)
        self.frames = np.arange(run.frames)[rows]
        self.points: Array = run.particles["position/value"][rows] @ scene.camera
        # A gap keeps a path through a periodic face from crossing the box.
        images = run.particles["image/value"][rows]
        self.points[1:][(images[1:] != images[:-1]).any(axis=2)] = np.nan
        # Lines between frames that are far apart would show a path that was never taken.
        jumps = np.linalg.norm(np.diff(self.points, axis=0), axis=2) > scene.size / 6
        style = "." if jumps.sum() > jumps.size / 10 else "-"
        self.lines = [scene.axes.plot([], [], style, color=colour, alpha=0.55, linewidth=1,
                                      markersize=2, zorder=2)[0] for colour in scene.colours]

    def show(self, index: int) -> None:
        recent = self.points[(self.frames <= index) & (self.frames >= index - self.length)]
        for particle, line in enumerate(self.lines):
            line.set_data(recent[:, particle, 0], recent[:, particle, 1])


def render(run: Run, options: Options) -> list[Image.Image]:
    chosen = choose_frames(run, options)
    frames = [run.frame(index) for index in chosen]
    figure = Figure(dpi=options.size / INCHES, layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1))
    canvas = FigureCanvasAgg(figure)
    scene = Scene(figure.add_subplot(), run, frames, options)
    figure.set_size_inches(np.maximum((INCHES - 0.7) * scene.shape + 0.7, [4, 0]))
    length = options.trail
    if length is None:
        length = len(chosen) if run.count <= FEW_PARTICLES else 0
    if length and run.count > MOST_TRAILS:
        raise InputError(f"{options.dashes}trail is for up to {MOST_TRAILS} particles, "
                         f"not {run.count:,}")
    trails = Trails(scene, chosen, length) if length else None

    pictures = []
    for index, frame in zip(chosen, frames):
        scene.show(frame)
        if trails:
            trails.show(index)
        scene.axes.set_title(f"step {frame.step:,}    t = {frame.time:.5g} {run.unit('time')}",
                             loc="left", fontsize="medium")
        canvas.draw()
        figure.set_layout_engine("none")  # or a longer title could move the picture
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pictures.append(picture.quantize(method=Image.Quantize.MAXCOVERAGE))
    return pictures


class Animation:
    """The pictures of an animation. A notebook plays it, and `save` writes it as a GIF."""

    def __init__(self, pictures: list[Image.Image], fps: float) -> None:
        self.pictures, self.fps = pictures, fps

    def save(self, path: PathLike) -> None:
        """Writes a .gif file, which replaces any of that name."""
        output = to_path(path)
        if output.suffix.lower() != ".gif":
            raise InputError(f"{output}: the output must be a .gif file")
        with blaming(output), output.open("wb") as file:
            self._write(file)

    def _write(self, file: BinaryIO) -> None:
        first, *rest = self.pictures
        first.save(file, "GIF", save_all=True, append_images=rest, loop=0,
                   duration=10 * round(100 / self.fps))  # a GIF counts in 10 ms

    def _repr_html_(self) -> str:
        self._write(gif := io.BytesIO())
        return f'<img src="data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode()}">'

    def __repr__(self) -> str:
        return f"<Animation of {len(self.pictures)} pictures>"


def render_file(path: Path, options: Options) -> Animation:
    with Run(path) as run, blaming(path):
        return Animation(render(run, options), options.fps)


def animate(run: Source, *, first: int = 0, last: int = -1, stride: int | None = None,
            fps: float = 20, size: int = 640, trail: int | None = None, view: str | None = None,
            up: str = "y", colour: str | None = None) -> Animation:
    """Draws every `stride`th frame from `first` to `last`, by default at most 150 of them.

    `size` is the longer side in pixels, and `trail` says for how many frames the paths stay. The
    other options are those of `snapshot`.
    """
    return render_file(path_of(run), Options(first=first, last=last, stride=stride, fps=fps,
                                             size=size, trail=trail, view=view, up=up,
                                             colour=colour))


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Runs `loup-plot animate`."""
    parser.add_argument("file", type=Path, metavar="RUN.h5md")
    parser.add_argument("-o", "--output", type=Path, help="default: the run's name with .gif")
    parser.add_argument("--first", type=int, default=0, help="a frame, from 0 or back from -1")
    parser.add_argument("--last", type=int, default=-1, help="likewise")
    parser.add_argument("--stride", type=int, metavar="N",
                        help=f"every Nth frame; default: what leaves at most {USUAL_FRAMES}")
    parser.add_argument("--fps", type=float, default=20, help="default: %(default)s")
    parser.add_argument("--size", type=int, default=640, metavar="PIXELS",
                        help="of the longer side; default: %(default)s")
    parser.add_argument("--trail", type=int, metavar="FRAMES", help="how long paths stay; "
                        f"default: for good with up to {FEW_PARTICLES} particles, else 0")
    add_view_options(parser)
    given = parser.parse_args(arguments)
    options = from_command(parser, given)
    output = given.output or Path(given.file.stem + ".gif")
    if output.suffix.lower() != ".gif" or not output.parent.is_dir():
        parser.error(f"{output}: the output must be a .gif file in a folder that exists")

    with plain_errors(parser):
        animation = render_file(given.file, options)
        animation.save(output)
    print(f"wrote {len(animation.pictures)} frames to {output}", file=sys.stderr)
