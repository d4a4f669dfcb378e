"""The boxes of a HEIC file (ISO/IEC 23008-12): reading its items, and writing one as a file."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

#: The kind and the content of each, in the order in which they apply.
Properties = list[tuple[bytes, bytes]]


@dataclass(frozen=True)
class Items:
    """What a file says of its items, which it knows by their numbers."""

    data: bytes
    main: int
    places: dict[int, slice]
    properties: dict[int, Properties]
    #: For a kind of link and an item, those that it points to.
    links: dict[tuple[bytes, int], list[int]]

    @classmethod
    def of(cls, data: bytes) -> "Items":
        meta = next(box for kind, box in _Fields(data, 0, len(data)).boxes() if kind == b"meta")
        meta.version()
        boxes = dict(meta.boxes())
        main = boxes[b"pitm"].number(4 if boxes[b"pitm"].version() else 2)
        places, links = dict(_places(boxes[b"iloc"])), dict(_links(boxes[b"iref"]))
        return cls(data, main, places, _properties(boxes[b"iprp"]), links)

    def coded(self, item: int) -> bytes:
        """A copy that was cut short, or left with zeros, often still has its preview."""
        coded = self.data[place := self.places[item]]
        if place.stop > len(self.data) or not any(coded[:4]) or not coded[-1]:
            raise ValueError("a part of the picture is missing")
        return coded


def file_of(coded: bytes, properties: Properties) -> bytes:
    """A file of one HEVC picture."""
    start, count = _box(b"ftyp", b"heic", bytes(4), b"mif1heic"), len(properties)
    entry = _box(b"infe", struct.pack(">B3xHH4sx", 2, 1, 0, b"hvc1"))
    listed = _box(b"ipco", *(_box(*one) for one in properties))
    essential = bytes(0x80 | number for number in range(1, count + 1))
    meta = (
        _box(b"hdlr", bytes(8), b"pict", bytes(13)),
        _box(b"pitm", struct.pack(">4xH", 1)),
        _box(b"iinf", struct.pack(">4xH", 1), entry),
        _box(b"iloc", struct.pack(">4xBxHHHHII", 0x44, 1, 1, 0, 1, len(start) + 8, len(coded))),
        _box(b"iprp", listed, _box(b"ipma", struct.pack(">4xIHB", 1, 1, count), essential)),
    )
    return start + _box(b"mdat", coded) + _box(b"meta", bytes(4), *meta)


def _box(kind: bytes, *contents: bytes) -> bytes:
    return b"".join([(8 + sum(map(len, contents))).to_bytes(4), kind, *contents])


class _Fields:
    """Reads a part of a file from left to right, and raises ``ValueError`` at its end."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self._data, self.at, self._end = data, start, end

    def take(self, length: int) -> bytes:
        self.at += length
        if self.at > self._end:
            raise ValueError("a box is cut short")
        return self._data[self.at - length : self.at]

    def number(self, length: int) -> int:
        return int.from_bytes(self.take(length))

    def rest(self) -> bytes:
        return self.take(self._end - self.at)

    def version(self) -> int:
        return self.take(4)[0]

    def boxes(self) -> Iterator[tuple[bytes, "_Fields"]]:
        while self.at < self._end:
            start, length, kind = self.at, self.number(4), self.take(4)
            length = self.number(8) if length == 1 else length or self._end - start
            yield kind, _Fields(self._data, self.at, min(start + length, self._end))
            self.at = max(start + length, self.at)


def _places(iloc: _Fields) -> Iterator[tuple[int, slice]]:
    """Of the items that lie in one piece in the file."""
    version = iloc.version()
    offset, length, base, index = (int(digit, 16) for digit in iloc.take(2).hex())
    width = 4 if version > 1 else 2
    for _ in range(iloc.number(width)):
        item = iloc.number(width)
        is_elsewhere = iloc.number(4 if version else 2)
        start, pieces = iloc.number(base), iloc.number(2)
        if pieces == 1 and not is_elsewhere:
            iloc.take(index if version else 0)
            start += iloc.number(offset)
            yield item, slice(start, start + iloc.number(length))
        else:
            iloc.take(pieces * (offset + length + (index if version else 0)))


def _links(iref: _Fields) -> Iterator[tuple[tuple[bytes, int], list[int]]]:
    width = 4 if iref.version() else 2
    for kind, link in iref.boxes():
        yield (kind, link.number(width)), [link.number(width) for _ in range(link.number(2))]


def _properties(iprp: _Fields) -> dict[int, Properties]:
    boxes = dict(iprp.boxes())
    shared = [(kind, box.rest()) for kind, box in boxes[b"ipco"].boxes()]
    return {
        item: [shared[number - 1] for number in numbers if number]
        for item, numbers in _associations(boxes[b"ipma"])
    }


def _associations(ipma: _Fields) -> Iterator[tuple[int, list[int]]]:
    item_width, is_wide = 4 if ipma.number(1) else 2, ipma.number(3) & 1
    width, mask = (2, 0x7FFF) if is_wide else (1, 0x7F)
    for _ in range(ipma.number(4)):
        yield ipma.number(item_width), [ipma.number(width) & mask for _ in range(ipma.number(1))]
