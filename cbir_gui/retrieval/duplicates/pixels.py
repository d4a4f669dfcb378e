"""Whether two decoded pictures are one, at a resolution that shows a changed digit.

The larger is turned and resized onto the smaller, and any edit of tone is undone. No window of
4×4 pixels may then differ by much more than those typically do, and what they typically do must
be within what saving and resizing explain.
"""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageChops

from cbir_gui.arrays import Array, Floats, Mask
from cbir_gui.images.inventory import Inventory
from cbir_gui.retrieval.duplicates.found import Change
from cbir_gui.retrieval.duplicates.quantization import Blocks, noise_of
from cbir_gui.retrieval.duplicates.residual import Residual, residual
from cbir_gui.retrieval.duplicates.resizing import best_way, resized_like
from cbir_gui.retrieval.duplicates.tone import tone_change, toned_like

#: In the order of ``fingerprint.orientations``, with the turn that undoes each.
_T = Image.Transpose
TURNS = (None, _T.FLIP_LEFT_RIGHT, _T.FLIP_TOP_BOTTOM, _T.ROTATE_180)
TURNS += (_T.TRANSPOSE, _T.ROTATE_270, _T.ROTATE_90, _T.TRANSVERSE)  # type: ignore[assignment]
UNDONE = (0, 1, 2, 3, 4, 6, 5, 7)

#: In gray levels, as are the rest. WebP, HEIC and palettes do not say how much they lose.
UNKNOWN_NOISE = 1.8
ROUNDING = 0.15
#: A window with a steeper slope than this is busy. Calm ones would make any error seem rare.
BUSY = 2.0
#: A file may have been through other compression before, which is all that it can show.
EARLIER_LOSS = 3.0
MOST_OVERSHOOT = 0.09
LEAST_NEARNESS = 0.02
SIGNATURE_LENGTH = 256
_SIGNATURE_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Appearance:
    """A file's pixels in RGB, made smaller by the factor ``shrunk_by``."""

    image: Image.Image
    shrunk_by: float
    inventory: Inventory

    def noise(self, size: tuple[int, int]) -> float:
        """What saving it lost, as far as that shows in a comparison at ``size``."""
        factor = self.shrunk_by * max(self.image.size) / max(size)
        if self.inventory.steps is not None:
            return noise_of(self.inventory.steps, factor) + ROUNDING
        return ROUNDING if self.inventory.lossless else UNKNOWN_NOISE / max(factor, 1)

    @property
    def rounding(self) -> float:
        """How far saving it may have moved the mean of a block."""
        if self.inventory.steps is not None:
            return float(self.inventory.steps[0, 0] / 16)
        return ROUNDING if self.inventory.lossless else UNKNOWN_NOISE


@dataclass(frozen=True, eq=False)
class Verdict:
    """``change`` is None if they are two pictures.

    ``signature`` then says where and how the second differs from the first, so that others which
    differ in the same way can be found without trying every pair.
    """

    change: Change | None
    #: Whether the pixels show that the first was made from the second.
    first_is_derived: bool = False
    signature: Floats | None = None


def compare(first: Appearance, second: Appearance, turn: int) -> Verdict:
    """Bring ``first`` onto ``second``, by the orientation ``turn`` and by resizing."""
    target, turned = second.image, _turned(first.image, turn)
    source = unedited = resized_like(turned, target)
    is_resized = turned.size != target.size or first.shrunk_by != second.shrunk_by
    noise = float(np.hypot(first.noise(target.size), second.noise(target.size)))

    is_toned = _is_toned(source, target, first, second)
    if is_toned:
        source = toned_like(unedited, target)
    allowance = _Allowance(noise, is_resized, is_toned)
    luma, outliers = _outliers(source, target, allowance)
    if not is_toned and outliers.any() and (first.inventory.palette or second.inventory.palette):
        # A palette is far off for rare colors, as if they had been edited.
        is_toned, allowance = True, replace(allowance, is_toned=True)
    if is_toned and outliers.any():
        # Clipped highlights can be predicted from the original, but not the other way around.
        luma, outliers = _outliers(toned_like(target, unedited), unedited, allowance)
    if outliers.any() or luma.shift > (0.75 if is_resized else 0.35):
        return Verdict(None, signature=_signature(source, target, outliers, turn))

    blocks = None
    if second.inventory.steps is not None and second.shrunk_by == 1 and min(target.size) >= 8:
        steps, orientation = second.inventory.steps, second.inventory.orientation
        blocks = Blocks.of(target, source, unedited, steps, orientation)
    is_derived = _is_derived(first, second, turned, blocks, bool(turn or is_toned))
    if turn or is_toned:
        return Verdict(Change.TURNED if turn else Change.TONED, is_derived)
    if _is_stretched(turned.size, target.size):
        return Verdict(Change.STRETCHED, is_derived)
    is_explained = (
        luma.shift < 0.3
        and _is_explained(first, second, luma, blocks, is_resized)
        and not _is_retouched(source, target, luma)
    )
    # Coarse steps soften or sharpen a little by themselves, and then they say so.
    is_by_steps = is_explained and blocks and not is_resized and abs(luma.softening) < 0.1
    if not is_by_steps and _is_filtered(luma, is_resized):
        return Verdict(Change.FILTERED, is_derived)
    is_plain = is_explained and not _is_marked(source, target, first, second)
    return Verdict(Change.RESAVED if is_plain else Change.NOISY, is_derived)


@dataclass(frozen=True)
class _Allowance:
    noise: float
    is_resized: bool
    is_toned: bool

    def limits(self, left: Residual, coarseness: float = 1) -> Array:
        """The most that each window may differ by."""
        most = max(2.5 * self.noise, EARLIER_LOSS) * coarseness + self.is_resized
        typical = min(_typical(left), most)
        floor = 2 + 3 * self.is_toned + 2.5 * typical
        return floor * coarseness + (0.2 if self.is_toned else 0.1) * left.contrasts


def _typical(left: Residual) -> float:
    step = left.errors.size // 100_000 * 2 + 1
    errors, contrasts = left.errors.ravel()[::step], left.contrasts.ravel()[::step]
    busy = errors[contrasts > BUSY]
    some = busy if len(busy) > 20 else errors
    return float(np.partition(some, place := len(some) * 9 // 10)[place])


def _outliers(
    source: Image.Image, target: Image.Image, allowance: _Allowance
) -> tuple[Residual, Mask]:
    """What is left in luma, and the windows that differ by too much in luma or in chroma."""
    luma = residual(*(np.asarray(one.convert("L")) for one in (source, target)))
    excess = luma.errors - allowance.limits(luma)
    ours, theirs = (one.reduce(2).convert("YCbCr").split()[1:] for one in (source, target))
    colors = [residual(np.asarray(a), np.asarray(b)) for a, b in zip(ours, theirs, strict=True)]
    off_color = np.logical_or(*(one.errors > allowance.limits(one, 1.3) for one in colors))
    # Coarse chroma pushes vivid edges out of range, and clipping them moves their luma.
    spill = 0.15 * np.maximum(*(one.contrasts for one in colors)) * min(_typical(luma) / 0.5, 1)
    rows, columns = excess.shape
    tolerated = np.where(off_color, -np.inf, spill).repeat(2, 0).repeat(2, 1)[:rows, :columns]
    return luma, excess > tolerated


def _is_toned(source: Image.Image, target: Image.Image, *both: Appearance) -> bool:
    change, noise = tone_change(source, target), max(one.noise(target.size) for one in both)
    # A flat area is off by up to a sixteenth of the step for its mean.
    steps = [one.inventory.steps for one in both]
    rounding = max(0.35 if one is None else one[0, 0] / 16 for one in steps)
    return (
        change.overall > 0.75 + rounding + noise * change.clipped
        or change.local > 4 + 2.5 * noise
        or not 0.96 - 0.02 * noise < change.saturation < 1.015 + 0.005 * noise
    )


def _is_filtered(luma: Residual, is_resized: bool) -> bool:
    """Compression softens faint texture too, but leaves more error than that explains."""
    if luma.softening > 0:
        return luma.softening > 0.1 + 0.1 * is_resized and luma.prominence > 0.9
    return luma.softening < -0.04 - 0.05 * is_resized and luma.prominence > 0.15 + 0.25 * is_resized


def _is_retouched(source: Image.Image, target: Image.Image, luma: Residual) -> bool:
    """Where both were saved alike and nearly all is the very same, the faintest change counts."""
    if _typical(luma) > ROUNDING or luma.errors.max() < 1:
        return False
    unchanged = np.reshape(ImageChops.difference(source, target).histogram(), (3, 256))[:, 0]
    return bool(unchanged.min() > 0.95 * target.width * target.height)


def _is_marked(source: Image.Image, target: Image.Image, *both: Appearance) -> bool:
    """Saving keeps the mean of each block of 8×8 pixels. A watermark too faint to see does not."""
    if min(target.size) < 16:
        return False

    def means(image: Image.Image) -> Array:
        whole = 0, 0, image.width // 8 * 8, image.height // 8 * 8
        return np.asarray(image.convert("F").reduce(8, whole))

    change = means(target) - means(source)
    change = np.abs(change - np.median(change))
    # Ringing that is clipped moves the mean.
    clipped = means(target.point(([1] + [0] * 254 + [1]) * 3))
    excess = change - np.sqrt(clipped) * means(ImageChops.difference(source, target))
    rounding = max(one.rounding for one in both)
    return bool(excess.max() > 0.6 + rounding + 2 * np.quantile(change, 0.9))


def _is_stretched(large: tuple[int, int], small: tuple[int, int]) -> bool:
    """Whether no one factor gives both sides to within a pixel."""
    (wide, high), (width, height) = sorted((large, small), reverse=True)
    return abs(width * high - height * wide) > wide + high


def _is_explained(
    first: Appearance, second: Appearance, luma: Residual, blocks: Blocks | None, is_resized: bool
) -> bool:
    """Whether saving the second can have lost all that differs. Another exposure's noise cannot.

    Both may come from a third file, so the first's loss counts too, where it is the smaller.
    """
    size = second.image.size
    own, other = second.noise(size), first.noise(size)
    if is_resized:
        return bool(_typical(luma) < 2.5 * np.hypot(own, min(other, 1)) + 0.8)
    if second.inventory.lossless:
        return bool(luma.errors.max() < 1)
    if blocks is not None and blocks.overshoot() > MOST_OVERSHOOT:
        steps = first.inventory.steps
        if steps is None or other > 0.8 * own or blocks.overshoot(steps) > MOST_OVERSHOOT / 3:
            return False
    return bool(_typical(luma) < 2.5 * np.hypot(own, min(other, own)))


def _is_derived(
    first: Appearance,
    second: Appearance,
    turned: Image.Image,
    blocks: Blocks | None,
    is_edited: bool,
) -> bool:
    """Whether the first is an enlargement, an edit or a more wasteful saving of the second."""
    target, is_enlarged = second.image, turned.size != second.image.size
    if first.shrunk_by != 1 and not is_enlarged:
        return False
    ours, theirs = first.inventory, second.inventory
    if blocks is not None and blocks.nearness(is_edited=is_edited) > LEAST_NEARNESS:
        # Coarser steps that are near a multiple of the finer would show the wrong direction.
        is_finer = first.noise(target.size) < 0.9 * second.noise(target.size)
        if is_finer or is_enlarged or ours.steps is None:
            return True
    if is_enlarged:
        is_whole = first.shrunk_by == second.shrunk_by == 1
        return is_whole and best_way(target, turned)[1] < 0.7 * best_way(turned, target)[1] - 0.1
    if ours.lossless:
        return not theirs.lossless and ImageChops.difference(turned, target).getbbox() is None
    if ours.steps is None or theirs.steps is not None or theirs.lossless:
        return False
    if turned is not first.image or min(target.size) < 8:
        return False
    # A WebP or a palette picture may be the source of a JPEG, or may have been made from it.
    own = Blocks.of(first.image, target, target, ours.steps, ours.orientation)
    return own.overshoot() < MOST_OVERSHOOT and own.nearness() <= LEAST_NEARNESS


def _turned(image: Image.Image, turn: int) -> Image.Image:
    how = TURNS[turn]
    return image if how is None else image.transpose(how)


def _signature(source: Image.Image, target: Image.Image, outliers: Mask, turn: int) -> Floats:
    """The differences around the outliers, on a grid of the first, hashed to a unit vector."""
    height, width = outliers.shape
    around = Image.fromarray(outliers).convert("F").reduce(4).resize((width, height), 2)
    change = np.asarray(target.convert("L"), np.float32) - np.asarray(source.convert("L"))
    change *= (np.asarray(around) > 0).repeat(2, 0).repeat(2, 1)[: len(change), : change.shape[1]]
    grid = _turned(Image.fromarray(change), UNDONE[turn]).resize((_SIGNATURE_SIDE,) * 2, 2)
    cells = np.flatnonzero(values := np.asarray(grid).ravel())
    mixed = cells.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(40)
    halves = np.bincount(
        mixed.astype(int) % (2 * SIGNATURE_LENGTH), values[cells], 2 * SIGNATURE_LENGTH
    )
    hashed = (halves[::2] - halves[1::2]).astype(np.float32)
    # A smaller copy shows the same differences more faintly.
    unit: Floats = hashed / (np.linalg.norm(hashed) + 1e-6)
    return unit
