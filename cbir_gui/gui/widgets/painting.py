"""How a picture is drawn wherever it is a tile: whole, centered and with rounded corners.

PySide lets go of the GIL each time it frees a Qt value such as a rectangle or a color, and while
pictures are being indexed, getting it back can take a millisecond. So code that runs for every
tile makes no such values: it passes plain numbers, and uses the ones here again and again.
"""

from functools import cache, lru_cache

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap, QPixmapCache

from cbir_gui.gui.style.icons import tinted
from cbir_gui.gui.style.theme import scaled_font, theme
from cbir_gui.gui.widgets.text import printable
from cbir_gui.gui.work.thumbnails import Thumbnails

RADIUS = 6.0
#: Badges lie on pictures, so they are the same in both themes.
RIGHT, WRONG, SHADE = "#1a9254", "#dc3d3d", "#c0101216"
SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
TICK_INSET, TICK_SIDE = 6, 20
#: How far from a tile's corner a click is on its box.
TICK_REACH = 2 * TICK_INSET + TICK_SIDE
FINISHED_TILES_KB = 64 << 10


@lru_cache(maxsize=256)
def ink(color: str) -> QColor:
    return QColor(color)


def fill_with(painter: QPainter, color: str) -> None:
    """Shapes drawn from now on are solid, smooth and have no outline."""
    painter.setRenderHints(SMOOTH)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink(color))


def fitted(size: QSizeF, box: QRectF) -> QRectF:
    """The largest rectangle of this shape in the middle of ``box``, on whole pixels."""
    place = _fit(size.width(), size.height(), box.width(), box.height())
    return QRectF(*place).translated(box.topLeft())


def paint_picture(painter: QPainter, box: QRectF, pixmap: QPixmap | None) -> None:
    """None is a picture still to come, and a null pixmap one that cannot be read."""
    colors = theme().colors
    if pixmap is None or pixmap.isNull():
        fill_with(painter, colors.well)
        painter.drawRoundedRect(box, RADIUS, RADIUS)
        if pixmap is not None:
            paint_icon(painter, *middle(box), "warning", colors.muted, 20)
        return
    shape = round(box.width()), round(box.height()), painter.device().devicePixelRatioF()
    key = f"tile {pixmap.cacheKey()} {shape} {colors.well}"
    if not QPixmapCache.find(key, _tile()):
        _draw_tile(pixmap, *shape)
        QPixmapCache.insert(key, _tile())
    painter.drawPixmap(round(box.x()), round(box.y()), _tile())


def paint_thumbnail(painter: QPainter, box: QRectF, thumbnails: Thumbnails, name: str) -> None:
    """A picture of the collection. The widget repaints on ``thumbnails.arrived``."""
    side = max(box.width(), box.height()) * painter.device().devicePixelRatioF()
    paint_picture(painter, box, thumbnails.get(name, side))


def paint_ring(painter: QPainter, box: QRectF, color: str, width: float = 2.0) -> None:
    """A frame that stands just clear of a tile."""
    gap = width / 2 + 1
    painter.setPen(QPen(ink(color), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box.adjusted(-gap, -gap, gap, gap), RADIUS + gap, RADIUS + gap)


def paint_icon(painter: QPainter, x: float, y: float, name: str, color: str, side: int) -> None:
    """An icon centered on a point."""
    pixmap = tinted(name, color, side, painter.device().devicePixelRatioF())
    painter.drawPixmap(round(x - side / 2), round(y - side / 2), pixmap)


def paint_badge(painter: QPainter, x: float, y: float, name: str, fill: str, radius: int) -> None:
    """A white icon on a disk, which reads on any picture."""
    fill_with(painter, fill)
    painter.drawEllipse(round(x - radius), round(y - radius), 2 * radius, 2 * radius)
    paint_icon(painter, x, y, name, "#ffffff", 2 * round(radius * 0.68))


def paint_tag(painter: QPainter, box: QRectF, text: str, fill: str) -> None:
    """A word in the painter's font, white on a pill in the top right corner of a tile."""
    pill = tag_box(painter.fontMetrics(), box, text)
    fill_with(painter, fill)
    painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
    painter.setPen(ink("white"))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)


def paint_tick_box(painter: QPainter, box: QRectF, is_ticked: bool, fill: str, icon: str) -> None:
    """In the top left corner of a tile. A ticked one has this color and icon."""
    left, top = box.left() + TICK_INSET, box.top() + TICK_INSET
    fill_with(painter, fill if is_ticked else SHADE)
    painter.setPen(QPen(ink("white"), 1.5))
    painter.drawRoundedRect(QRectF(left, top, TICK_SIDE, TICK_SIDE), 5, 5)
    if is_ticked:
        paint_icon(painter, left + TICK_SIDE / 2, top + TICK_SIDE / 2, icon, "#ffffff", 14)


def paint_line(painter: QPainter, box: QRectF, text: str, font: QFont, color: str) -> None:
    """One line of a caption, whose middle gives way."""
    painter.setFont(font)
    painter.setPen(ink(color))
    shown = painter.fontMetrics().elidedText(
        printable(text), Qt.TextElideMode.ElideMiddle, int(box.width())
    )
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


def paint_heading(
    painter: QPainter,
    box: QRectF,
    font: QFont,
    title: str,
    remark: str,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle,
) -> None:
    """A section's title, and a muted remark at the right, just above the bottom of ``box``."""
    painter.setFont(font)
    metrics, colors = painter.fontMetrics(), theme().colors
    baseline = int(box.bottom()) - 5 - metrics.descent()
    right = int(box.right()) - metrics.horizontalAdvance(remark)
    painter.setPen(ink(colors.muted))
    painter.drawText(right, baseline, remark)
    room, line = right - int(box.left()) - 12, " ".join(printable(title).splitlines())
    shown = metrics.elidedText(line, elide, room)
    painter.setPen(ink(colors.text))
    painter.drawText(int(box.left()), baseline, shown)
    if (left := int(box.left()) + metrics.horizontalAdvance(shown) + 10) < right - 20:
        y = baseline - metrics.xHeight() // 2 - 1
        painter.fillRect(left, y, right - left - 10 * bool(remark), 1, ink(colors.well))


def paint_words(painter: QPainter, box: QRectF, words: str) -> None:
    """A card that stands for a picture, where the example is words."""
    colors, room = theme().colors, box.adjusted(5, 3, -5, -3)
    fill_with(painter, colors.accent_soft)
    painter.drawRoundedRect(box, RADIUS, RADIUS)
    painter.setFont(scaled_font(min(max(box.width() / 160, 0.8), 1.4)))
    painter.setPen(ink(colors.text))
    metrics = painter.fontMetrics()
    # A line that wraps is seldom full, so the words get less than all lines could hold.
    width = room.width() * max(1, 0.75 * (room.height() // metrics.height()))
    shown = metrics.elidedText(printable(words), Qt.TextElideMode.ElideRight, int(width))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    if painter.boundingRect(room, flags, shown).width() > room.width():  # One word is too long.
        shown = metrics.elidedText(shown, Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room, flags, shown)


def tag_box(metrics: QFontMetrics, box: QRectF, text: str) -> QRectF:
    width, height = metrics.horizontalAdvance(text) + 14, metrics.height() + 4
    return QRectF(box.right() - width - 5, box.top() + 5, width, height)


def middle(box: QRectF) -> tuple[float, float]:
    return box.x() + box.width() / 2, box.y() + box.height() / 2


@cache
def _tile() -> QPixmap:
    """The tile in hand. Finished tiles are kept, as copying one is far faster than scaling it."""
    QPixmapCache.setCacheLimit(FINISHED_TILES_KB)
    return QPixmap()


def _draw_tile(pixmap: QPixmap, width: int, height: int, pixel_ratio: float) -> None:
    tile = _tile()
    tile.swap(QPixmap(max(1, round(width * pixel_ratio)), max(1, round(height * pixel_ratio))))
    tile.setDevicePixelRatio(pixel_ratio)
    tile.fill(ink("transparent"))
    place = _fit(pixmap.width(), pixmap.height(), width, height)
    # A gap of a pixel or two would look like a flaw, and stretching it away cannot be seen.
    if width - place[2] <= 2 and height - place[3] <= 2:
        place = 0, 0, width, height
    with QPainter(tile) as painter:
        fill_with(painter, theme().colors.well)
        painter.drawRoundedRect(0, 0, width, height, RADIUS, RADIUS)
        # The picture takes on the smooth corners of what is under it; a clip path has jagged ones.
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
        painter.drawPixmap(*place, pixmap)


def _fit(width: float, height: float, room_x: float, room_y: float) -> tuple[int, int, int, int]:
    scale = min(room_x / width, room_y / height)
    width, height = max(1, round(width * scale)), max(1, round(height * scale))
    return round((room_x - width) / 2), round((room_y - height) / 2), width, height
