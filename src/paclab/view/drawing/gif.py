"""Writing a GIF frame by frame, so that memory does not grow with its length.

Pillow's own writer holds every frame until the end and finds a palette for each. Here the palette
is fixed, and only the pixels that changed are looked up in it.
"""

from collections.abc import Iterable
from itertools import product
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

from paclab.view.drawing import art

UNCHANGED = 0
"""The palette's transparent entry."""
UNKNOWN = 0
KEEP_PREVIOUS_FRAME = 1
MOST_COLOURS = 256
TRAILER = b";"

Frame = tuple[Image.Image, int]
"""A picture, and the hundredths of a second for which it is shown."""


def _palette() -> np.ndarray:
    """The art's colours, and the shades in which their edges meet the background."""
    inks = [art.WHITE, art.GREY, art.YELLOW, art.GREEN, art.PILL, art.DOOR, art.SCARED, art.PUPIL]
    inks += art.Cast().ghosts
    walls = dict.fromkeys([art.USUAL_WALL, *art.WALLS.values()])
    colours = [art.BACKGROUND, art.BACKGROUND, art.PANEL]
    for ink, share in product(inks, (0.3, 0.65, 1)):
        colours.append(art.mix(art.BACKGROUND, ink, share))
    for wall, share in product(walls, (0.06, 0.13, 0.2, 0.35, 0.55, 0.8, 1)):
        colours.append(art.mix(art.BACKGROUND, wall, share))
    colours += [art.mix(art.PANEL, ink, 0.22) for ink in (art.WHITE, art.GREEN)]
    return np.array(colours, np.uint8)


PALETTE = _palette()


def write_gif(file: IO[bytes], frames: Iterable[Frame], own_colours: bool = False) -> None:
    """With `own_colours`, for pictures that are not of paclab's art, the first 255 are exact."""
    palette = PALETTE[:1] if own_colours else PALETTE
    entries = np.zeros(1 << 24, np.uint8)  # by colour, UNKNOWN at first
    pixels: np.ndarray | None = None
    shown = None
    for picture, delay in frames:
        previous, pixels = pixels, np.frombuffer(picture.tobytes("raw", "RGBX"), "<u4")
        if shown is None:
            shown = np.full(len(pixels), UNCHANGED, np.uint8)
            file.writelines(_header(picture.size))
        places = np.arange(len(pixels)) if previous is None else np.flatnonzero(pixels != previous)
        colours = pixels[places] & 0xFFFFFF
        if len(unknown := np.unique(colours[entries[colours] == UNKNOWN])):
            channels = unknown.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
            if own_colours:
                palette = np.concatenate([palette, channels])[:MOST_COLOURS]
            entries[unknown] = _nearest(channels, palette)
        new = entries[colours]
        differs = new != shown[places]
        shown[places] = new
        patch, corner = _patch(places[differs], new[differs], picture.width)
        options = {"transparency": UNCHANGED, "disposal": KEEP_PREVIOUS_FRAME}
        if own_colours:
            patch.putpalette(palette.tobytes())
            options["include_color_table"] = True
        file.writelines(GifImagePlugin.getdata(patch, corner, duration=10 * delay, **options))
    file.write(TRAILER)


def _header(size: tuple[int, int]) -> list[bytes]:
    canvas = Image.new("P", size)
    canvas.putpalette(PALETTE.tobytes())
    return GifImagePlugin.getheader(canvas, info={"loop": 0, "optimize": False})[0]


def _nearest(colours: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """The entry for each colour; never the transparent one."""
    return 1 + np.square(colours[:, None].astype(np.int32) - palette[1:]).sum(axis=2).argmin(axis=1)


def _patch(places: np.ndarray, new: np.ndarray, width: int) -> tuple[Image.Image, tuple[int, int]]:
    """The smallest picture that holds the changed pixels, and where it goes."""
    if not len(places):
        return Image.new("P", (1, 1), UNCHANGED), (0, 0)
    rows, columns = np.divmod(places, width)
    left, top = int(columns.min()), int(rows[0])
    patch = np.full((rows[-1] - top + 1, columns.max() - left + 1), UNCHANGED, np.uint8)
    patch[rows - top, columns - left] = new
    return Image.fromarray(patch), (left, top)
