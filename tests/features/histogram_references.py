"""The 2019 paper's descriptors written plainly: the specification of their kernels."""

import colorsys
import math

import numpy as np
from scipy import ndimage


def cells(plane, grid):
    """The ``grid`` × ``grid`` parts of a plane, in reading order."""
    ys, xs = (np.arange(grid + 1) * side // grid for side in plane.shape)
    return [plane[ys[r] : ys[r + 1], xs[c] : xs[c + 1]] for r, c in np.ndindex(grid, grid)]


def shares(codes, bins):
    return np.bincount(codes.ravel(), minlength=bins) / max(codes.size, 1)


def rgb_histogram(rgb):
    counts, _ = np.histogramdd(rgb.reshape(-1, 3), bins=8, range=[(0, 256)] * 3)
    return counts.ravel() / counts.sum()


def color_moments(rgb):
    pixels = rgb.reshape(-1, 3) / 255
    return np.concatenate([pixels.mean(axis=0), pixels.var(axis=0)])


def hsv_codes(rgb):
    hsv = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in rgb.reshape(-1, 3).tolist()])
    bins = np.minimum((hsv * (16, 4, 4 / 256) + 1e-9).astype(int), (15, 3, 3))
    return np.ravel_multi_index(bins.T, (16, 4, 4))


def edge_histogram(gray):
    root = math.sqrt(2)
    filters = np.array(
        [[1, -1, 1, -1], [1, 1, -1, -1], [root, 0, 0, -root], [0, root, -root, 0], [2, -2, -2, 2]]
    )
    half = max(1, math.floor(math.sqrt(gray.size / 1100) / 2))
    rows, columns = (side // (2 * half) for side in gray.shape)
    blocks = gray[: rows * 2 * half, : columns * 2 * half].reshape(rows, 2, half, columns, 2, half)
    quarters = blocks.mean(axis=(2, 5)).transpose(0, 2, 1, 3).reshape(rows, columns, 4)
    strengths = np.abs(quarters @ filters.T).round(8)
    kinds = np.where(strengths.max(axis=2) >= 11, strengths.argmax(axis=2), 5)
    return np.concatenate([shares(cell, 6)[:5] for cell in cells(kinds, 4)])


def hog(gray, bins):
    gray = gray.astype(float)
    dx, dy = gray[1:-1, 2:] - gray[1:-1, :-2], gray[2:, 1:-1] - gray[:-2, 1:-1]
    degrees = np.degrees(np.arctan2(dy, dx)).round(8) % 180
    directions = (degrees * bins / 180).astype(int)
    votes = np.array(
        [
            np.bincount(direction.ravel(), magnitude.ravel(), bins)
            for direction, magnitude in zip(
                cells(directions, 4), cells(np.hypot(dx, dy), 4), strict=True
            )
        ]
    )
    return (votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)).ravel()


def riu2(bits):
    changes = (bits != np.roll(bits, 1, axis=0)).sum(axis=0)
    return np.where(changes <= 2, bits.sum(axis=0), 9)


def ring(plane, radius, rounded):
    """Eight bilinear neighbors of each pixel that is at least 12 from the border."""
    height, width = plane.shape
    neighbors = []
    for angle in np.arange(8) * np.pi / 4:
        dy, dx = np.round([-radius * np.sin(angle), radius * np.cos(angle)], 9)
        top, left = math.floor(dy), math.floor(dx)
        weights = np.outer([1 - dy + top, dy - top], [1 - dx + left, dx - left])
        if rounded:
            weights = np.round(weights * 32) / 32
            weights[int(dy > 0), int(dx > 0)] += 1 - weights.sum()
        neighbors.append(
            sum(
                weight * np.roll(plane, (-top - y, -left - x), (0, 1))
                for (y, x), weight in np.ndenumerate(weights)
            )[12 : height - 12, 12 : width - 12]
        )
    return np.array(neighbors)


def mrelbp(gray, grid, rounded=True):
    center = ndimage.median_filter(gray, 3)[12:-12, 12:-12]
    ci = center >= center.mean()
    inner, planes = center, []
    for radius in (2, 4, 6, 8):
        outer = ring(ndimage.median_filter(gray, radius + 1), radius, rounded)
        ni = riu2(outer >= outer.mean(axis=0) - 1e-9)
        rd = riu2(outer >= inner - 1e-9)
        planes.append([shares(cell, 200) for cell in cells(100 * ci + 10 * ni + rd, grid)])
        inner = outer
    return np.array(planes).transpose(1, 0, 2).ravel()
