"""The figure that the plots return."""

import io
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure


class StyledFigure(Figure):  # type: ignore[misc]
    """Keeps its style when it is drawn later, and shows in a notebook without pyplot."""

    def __init__(self, style: dict[Any, Any] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._style = style

    def draw(self, renderer: Any) -> None:
        """matplotlib makes the ticks only now, with the settings that hold then."""
        with rc_context(self._style):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()
