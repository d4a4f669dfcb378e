"""The Inspect views of keypoints: where they lie, and which of them match."""

import colorsys
import math

import numpy as np
from PIL import Image, ImageDraw

from cbir_gui.arrays import Array, Bytes
from cbir_gui.features.keypoints.matching import inlier_pairs
from cbir_gui.features.keypoints.outlines import fitted_outline
from cbir_gui.features.keypoints.points import places, records, size
from cbir_gui.features.keypoints.scale_space import SIGMA
from cbir_gui.features.keypoints.sift import SCALE_STEPS, TURN
from cbir_gui.features.panels.kinds import ImagePanel, PanelPair
from cbir_gui.features.panels.sketch import CANVAS_SIDE
from cbir_gui.features.picture import Picture

#: This many matches, spread over the query, have their number on both sides.
NUMBERED = 8

_PLAIN = 255, 214, 64


class _Canvas:
    """A dimmed picture to draw on. Places are in the pixels that were described."""

    def __init__(self, picture: Picture, row: Bytes) -> None:
        width, height = size(row)
        self._zoom = CANVAS_SIDE / max(width, height)
        large = math.ceil(width * self._zoom), math.ceil(height * self._zoom)
        gray = Image.fromarray(picture.detail()).convert("L").point(lambda level: 12 + level * 0.55)
        self._image = gray.resize(large, Image.Resampling.BILINEAR).convert("RGB")
        self._draw = ImageDraw.Draw(self._image)

    def ring(self, place: Array, radius: float, angle: float) -> None:
        center, radius = place * self._zoom, radius * self._zoom
        tip = center + radius * np.array([math.cos(angle), math.sin(angle)])
        self._draw.circle(center.tolist(), radius, outline=_PLAIN, width=3)
        self._draw.line([*center, *tip], _PLAIN, 3)

    def dot(self, place: Array, color: tuple[int, ...], label: str = "") -> None:
        center = (place * self._zoom).tolist()
        self._draw.circle(center, 34 if label else 12, color, "black", 3)
        if label:
            self._draw.text(center, label, "black", anchor="mm", font_size=52, stroke_width=1)

    def frame(self, corners: Array) -> None:
        self._draw.line(
            (corners[[0, 1, 2, 3, 0, 1]] * self._zoom).ravel().tolist(), "white", 7, "curve"
        )

    def panel(self, title: str) -> ImagePanel:
        return ImagePanel(title, np.asarray(self._image.reduce(2)))


def points_panel(picture: Picture, row: Bytes) -> ImagePanel:
    """Each point as a ring of its size, with its direction."""
    canvas, record, points = _Canvas(picture, row), records(row)[0], places(row)
    radii = SIGMA * 2 ** (record["scales"] / SCALE_STEPS)
    for place, radius, angle in zip(points, radii, record["angles"] / TURN, strict=False):
        canvas.ring(place, radius, math.tau * angle)
    return canvas.panel(f"{len(points)} keypoints" if len(points) else "No keypoints")


def matches_pair(query: Picture, ours: Bytes, hit: Picture, theirs: Bytes) -> PanelPair:
    """The two ends of a match have one color, which goes by its place in the query."""
    alignment, pairs = inlier_pairs(ours, theirs)
    left, right = _Canvas(query, ours), _Canvas(hit, theirs)
    if not alignment.verified[0]:
        title = "No match: too few points agree"
        return PanelPair(left.panel(title), right.panel(title))
    right.frame(fitted_outline(ours, theirs, alignment))
    starts, ends = places(ours)[pairs[:, 0]], places(theirs)[pairs[:, 1]]
    hues = np.arctan2(*(starts - starts.mean(axis=0)).T) / math.tau % 1
    labels = {at: str(number + 1) for number, at in enumerate(_spread(starts))}
    for at in sorted(range(len(pairs)), key=labels.__contains__):
        color = tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hues[at], 0.6, 1))
        left.dot(starts[at], color, labels.get(at, ""))
        right.dot(ends[at], color, labels.get(at, ""))
    mirrored = ", mirrored" if np.linalg.det(alignment.transforms[0, :, :2]) < 0 else ""
    return PanelPair(
        left.panel(f"{len(pairs)} matching points"), right.panel(f"The same in the hit{mirrored}")
    )


def _spread(points: Array) -> list[int]:
    """Each next point is the farthest from those before it. They are listed from the top down."""
    chosen, gaps = [], np.linalg.norm(points - points.mean(axis=0), axis=1)
    for _ in range(NUMBERED):
        chosen.append(int(gaps.argmax()))
        gaps = np.linalg.norm(points[:, None] - points[chosen], axis=2).min(axis=1)
    return sorted(chosen, key=lambda at: points[at, 1])
