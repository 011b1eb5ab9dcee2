"""A figure drawn in advance at several values, so that a static page can slide between them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.resources import files
from numbers import Integral
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from linmodlib.errors import LinmodError
from linmodlib.plots.images import display_size, encode, render

MOST_FRAMES = 100
# Every frame is part of the page, so frames are coarser than ordinary figures.
FRAME_SCALE = 1.5
FRAME_COLOURS = 64
# Jupyter runs this once the cell has been run, and shows the still until then.
_SHOW = """
const slider = {settings};
slider.frames = slider.frames.map((frame) => "data:image/png;base64," + frame);
const image = Object.assign(new Image({width}), {{ src: slider.frames[slider.start] }});
Object.assign(image, {{ alt: slider.label, style: "max-width: 100%; height: auto" }});
const box = Object.assign(document.createElement("div"), {{ style: "max-width: {width}px" }});
box.append(image);
(typeof element === "undefined" ? document.body : element).append(box);
linmodlibSlider(image, slider);
"""


@dataclass(frozen=True, repr=False)
class Slider:
    """Frames as base64 PNGs. Where no script can run, as on paper, the one at `start` is shown."""

    label: str
    values: list[str]
    start: int
    frames: list[str]
    size: dict[str, int]

    def __repr__(self) -> str:
        return f"<Slider of {len(self.frames)} figures: {self.label} = {self.values[self.start]}>"

    def _repr_mimebundle_(
        self, include: object = None, exclude: object = None
    ) -> tuple[dict[str, str], dict[str, Any]]:
        slides = {name: getattr(self, name) for name in ("label", "values", "start", "frames")}
        control = files(__package__).joinpath("slider.js").read_text("utf-8")
        show = _SHOW.format(settings=json.dumps(slides), width=self.size["width"])
        data = {
            "application/javascript": f"{{{control}{show}}}",
            "image/png": self.frames[self.start],
            "text/plain": repr(self),
        }
        return data, {"image/png": self.size, "linmodlib_slider": slides}


def slider(
    draw: Callable[[Any], Figure], values: Iterable[Any], label: str, start: int = 0
) -> Slider:
    """Make a figure that the reader moves.

    Args:
        draw: A function that takes one value and returns a Figure.
        values: A value for each frame.
        label: What the values are. Each frame is marked with this and its value, as plain text.
        start: The position, from 0, of the value that is shown first.

    Returns:
        A slider, which shows itself when it ends a notebook cell.

    Example:
        >>> def draw(df):
        ...     return lml.plots.f_test(4, df, 20).figure
        >>> figure = lml.plots.slider(draw, [2, 5], "Numerator df")

    See "Least squares" in lectures/straight_line.ipynb.
    """
    values = list(values)
    if not 1 <= len(values) <= MOST_FRAMES:
        raise LinmodError(f"A slider needs 1 to {MOST_FRAMES} values, not {len(values):,}.")
    if not (isinstance(start, Integral) and 0 <= start < len(values)):
        hint = f" That value is at position {values.index(start)}." if start in values else ""
        raise LinmodError(
            f"start is a position in values, 0 to {len(values) - 1}, not {start!r}.{hint}"
        )
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    images = [_frame(draw, v, f"{label}: {name}") for v, name in zip(values, names, strict=True)]
    if len({image.size for image in images}) > 1:
        raise LinmodError("The slider's figures differ in size. Give them all the same figsize.")
    return Slider(
        label=label,
        values=names,
        start=int(start),
        frames=[encode(image, FRAME_COLOURS) for image in images],
        size=display_size(images[0], FRAME_SCALE),
    )


def _frame(draw: Callable[[Any], Figure], value: object, name: str) -> Image.Image:
    already_open = set(plt.get_fignums())
    try:
        figure = draw(value)
        if not isinstance(figure, Figure):
            raise LinmodError(
                f"draw must return a Figure, not {type(figure).__name__}. "
                "End it with `return ax.figure`."
            )
        stamp = figure.supxlabel if figure.get_suptitle() else figure.suptitle
        stamp(name, x=0.99, ha="right", fontsize="medium", color="#555555", parse_math=False)
        return render(figure, FRAME_SCALE, crop=False)
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)
