"""Small ICC profiles whose effect is known."""

import itertools
import struct

import numpy as np

from tests.images.files import linear

_D50 = (0.9642, 1.0, 0.8249)
_RED, _GREEN, _BLUE = (0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)


def _fixed(*values):
    return struct.pack(f">{len(values)}i", *(round(value * 65536) for value in values))


def _xyz(values):
    return b"XYZ \0\0\0\0" + _fixed(*values)


def _curve(light):
    table = np.rint(65535 * np.asarray(light)).astype(">u2")
    return b"curv\0\0\0\0" + struct.pack(">I", len(table)) + table.tobytes()


def _profile(kind, space, connection, **tags):
    tags["wtpt"] = _xyz(_D50)
    table, body = struct.pack(">I", len(tags)), b""
    start = 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name.encode() + struct.pack(">II", start + len(body), len(data))
        body += data
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + kind + space + connection
    header = ((header + bytes(12) + b"acsp").ljust(68, b"\0") + _fixed(*_D50)).ljust(128, b"\0")
    return header + table + body


def blue_green_red():
    """sRGB, but for channels stored in the opposite order."""
    curve = _curve(linear(np.arange(256)))
    corners = {"rXYZ": _xyz(_BLUE), "gXYZ": _xyz(_GREEN), "bXYZ": _xyz(_RED)}
    return _profile(b"mntr", b"RGB ", b"XYZ ", rTRC=curve, gTRC=curve, bTRC=curve, **corners)


def linear_gray():
    return _profile(b"mntr", b"GRAY", b"XYZ ", kTRC=_curve([0, 1]))


def black_ink_only():
    """A press on which cyan, magenta and yellow leave no trace."""
    identity = bytes(range(256))
    corners = [(255 * (1 - k), 128, 128) for *_, k in itertools.product((0, 1), repeat=4)]
    head = b"mft1\0\0\0\0" + bytes((4, 3, 2, 0)) + _fixed(*np.eye(3).ravel())
    table = head + identity * 4 + bytes(itertools.chain(*corners)) + identity * 3
    return _profile(b"prtr", b"CMYK", b"Lab ", A2B0=table, A2B1=table)
