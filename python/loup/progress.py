"""The progress of a long run, as a bar in a terminal or in a notebook."""

import sys
import time
from typing import Any

QUIET_SECONDS = 2.0
BAR_WIDTH = 28


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    """Follows one run. It shows nothing for the first seconds, and leaves nothing behind."""

    def __init__(self, step: int, is_wanted: bool | None) -> None:
        self.first_step = self.last_step = step
        self.began = time.monotonic()
        self.is_wanted = is_wanted
        self.width = 0  # of the line that the terminal shows
        self.display: Any = None

    def update(self, step: int, last_step: int) -> None:
        self.last_step = last_step
        seconds = time.monotonic() - self.began
        if self.is_wanted is False or seconds < QUIET_SECONDS:
            return
        if not self.first_step < step <= last_step:
            return
        done = (step - self.first_step) / (last_step - self.first_step)
        left = round(seconds * (1 - done) / done)
        text = (f"{int(100 * done):3}%  step {step} of {last_step}, "
                f"{left // 3600}:{left // 60 % 60:02}:{left % 60:02} left")
        if in_notebook():
            self.show_in_notebook({"text/plain": text,
                                   "text/html": f'<progress value="{done:.3f}"></progress> {text}'})
        elif sys.stderr is not None and (self.is_wanted or sys.stderr.isatty()):
            line = f"[{'#' * int(done * BAR_WIDTH):-<{BAR_WIDTH}}] {text}"
            # The cursor goes back, so that whatever a callback prints takes the place of the bar.
            print(line.ljust(self.width), end="\r", file=sys.stderr, flush=True)
            self.width = len(line)

    def show_in_notebook(self, forms: dict[str, str]) -> None:
        if self.display is None:
            self.display = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)
        else:
            self.display.update(forms, raw=True)

    def make_room(self) -> None:
        """Clears the line in a terminal, for others to print on. The next update restores it."""
        if self.width:
            print(" " * self.width, end="\r", file=sys.stderr, flush=True)
            self.width = 0

    def end(self) -> None:
        self.make_room()
        if self.display is not None:
            self.show_in_notebook({"text/plain": "", "text/html": ""})
