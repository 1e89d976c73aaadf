"""Draws loup's results. `loup-plot COMMAND --help` lists the options of a command."""

import argparse
import importlib
import os
import sys

# For each command, the module that has its `main`, and what it draws.
COMMANDS = {"animate": ("animation", "a small run as a GIF"),
            "summary": ("page", "one page with the thermo series, the analyses and a snapshot"),
            "sweep": ("study", "values, curves or the phase diagram of a sweep"),
            "bench": ("scaling", "the results of `loup bench --json`")}


def main(other_python: str = "") -> None:
    """Runs `loup-plot`, or `loup-plot bench` if the program's name ends in "-bench".

    If a library is missing, the program is started once more with `other_python`.
    """
    parser = argparse.ArgumentParser(prog="loup-plot", description=__doc__)
    parser.add_argument("command", choices=COMMANDS,
                        help="; ".join(f"{name}: {text}" for name, (_, text) in COMMANDS.items()))
    arguments = ["bench", *sys.argv[1:]] if sys.argv[0].endswith("-bench") else sys.argv[1:]
    command = parser.parse_args(arguments[:1]).command
    try:
        importlib.import_module("tomllib")  # a Python without it is too old for the package
        module = importlib.import_module(f".{COMMANDS[command][0]}", __package__)
    except ModuleNotFoundError as error:
        if "LOUP_PLOT_RETRY" not in os.environ and os.path.exists(other_python):
            os.environ["LOUP_PLOT_RETRY"] = "1"
            os.execv(other_python, [other_python, *sys.argv])
        parser.exit(2, f"loup-plot: Python has no {error.name}. Install matplotlib, h5py and "
                       "Pillow with pip or conda, or run `tools/setup plot` in a checkout.\n")
    module.main(argparse.ArgumentParser(prog=f"loup-plot {command}", description=module.__doc__),
                arguments[1:])
