from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from cbir_gui.errors import UsageError
from cbir_gui.features.clustering.mdl import description_lengths
from cbir_gui.features.descriptors.local import LocalDct, LocalDctLbp, LocalLbp
from cbir_gui.features.descriptors.regions import Regions
from cbir_gui.features.kernels.centroid_sets import unpack_centroids
from cbir_gui.features.kernels.ycbcr import ycbcr
from cbir_gui.features.picture import Picture
from tests.features import references_2020 as plain
from tests.pictures import scene

KINDS = pytest.mark.parametrize("kind", [LocalDct, LocalLbp, LocalDctLbp, Regions])
CLUSTERERS = pytest.mark.parametrize("clusterer", ["nystrom", "dense", "kmeans"])

_noise = np.random.default_rng(0).integers(0, 256, (900, 384, 3), np.uint8)
ODD_PICTURES = {
    "one pixel": _noise[:1, :1],
    "one row": _noise[None, :, 0],
    "one column": _noise[:, :1],
    "flat": np.full((70, 99, 3), 255, np.uint8),
    "gray": np.repeat(scene(0)[..., :1], 3, axis=2),
    "black and white": (np.repeat(_noise[:20, :20, :1], 3, 2).repeat(4, 0).repeat(4, 1) > 127)
    * np.uint8(255),
}


def rows_of(descriptor, images):
    return np.array([descriptor.row(Picture(rgb)) for rgb in images])


def patches(*kinds):
    """Textures side by side, each 64 pixels wide."""
    noise = np.random.default_rng(0).integers(0, 6, (96, 64, 3))
    x = np.arange(64)[None, :, None]
    tints = [(200, 30, 30), (30, 160, 60), (40, 60, 200), (190, 190, 190)]
    return np.hstack(
        [noise + tints[kind] + 15 * kind * (x % 2) for kind in kinds],
        dtype=np.uint8,
        casting="unsafe",
    )


@pytest.mark.parametrize(
    ("kind", "columns"),
    [(LocalDct, slice(12)), (LocalLbp, slice(12, None)), (LocalDctLbp, slice(None))],
)
def test_centroids_are_the_means_of_the_blocks(kind, columns):
    picture = Picture(scene(0, size=(203, 131)))
    planes = ycbcr(picture)
    vectors = np.hstack([plain.block_dct(planes), plain.block_counts(plain.lbp_bins(planes))])
    vectors[:, 3:6] += 128
    expected = plain.centroids(vectors[:, columns], kind(k=6).clusters(picture).labels)

    floats, rounded = kind(k=6, centroids="float").row(picture), kind(k=6).row(picture)
    assert (floats.dtype, rounded.dtype) == (np.float32, np.uint8)
    np.testing.assert_allclose(unpack_centroids(floats, kind.size), expected, atol=0.01)
    np.testing.assert_allclose(
        unpack_centroids(rounded, kind.size), expected.clip(0, 255), atol=0.51
    )


def test_the_distance_of_regions_is_that_of_balanced_centroids():
    regions, images = Regions(centroids="float"), [scene(0, 0), scene(1, 2)]
    sets = []
    for picture in map(Picture, images):
        planes, labels = ycbcr(picture), regions.clusters(picture).labels
        values = plain.balanced(plain.block_dct(planes))
        sets.append(plain.region_centroids(values, plain.lbp_bins(planes), labels))
    rows, both = rows_of(regions, images), np.arange(2)
    one_way = cdist(*sets, "cityblock").min(axis=1).mean()
    assert regions.distances(rows, rows, both)[0] == pytest.approx(
        [0, plain.set_distance(*sets)], 1e-4
    )
    assert regions.part_distances(rows[0], rows, both) == pytest.approx([0, one_way], 1e-4)


@CLUSTERERS
@pytest.mark.parametrize("affinity", ["median", "fixed"])
@pytest.mark.parametrize("kind", [LocalDct, LocalDctLbp, Regions])
def test_clusters_are_the_patches_as_in_plain_spectral_clustering(kind, affinity, clusterer):
    picture = Picture(patches(0, 1, 2))
    labels = kind(k=3, clusterer=clusterer, affinity=affinity).clusters(picture).labels
    expected = plain.spectral_labels(plain.block_dct(ycbcr(picture)), 3)
    assert adjusted_rand_score(expected, labels) == 1
    assert adjusted_rand_score(np.arange(len(labels)) % 24 // 8, labels) == 1


def test_sigma_counts_only_with_the_fixed_affinity():
    def row(**parameters):
        return Regions(**parameters).row(Picture(scene(0))).tobytes()

    assert row(sigma=2.0) == row(sigma=9.0)
    assert row(sigma=2.0, affinity="fixed") != row(sigma=9.0, affinity="fixed")


def test_mdl_chooses_one_k_for_all_three():
    picture = Picture(np.tile(patches(0, 1, 2, 3), (3, 1, 1)))
    lengths = description_lengths(picture)
    counts = [len(kind().clusters(picture).centroids) for kind in (LocalDct, LocalLbp, LocalDctLbp)]
    assert counts == [4, 4, 4]
    assert description_lengths(picture) is lengths


@pytest.mark.parametrize(
    ("kind", "describe"),
    [(LocalDctLbp, plain.spectral_descriptors), (Regions, plain.regions_descriptors)],
)
def test_the_plain_pipelines_find_the_same_pictures_alike(kind, describe):
    images = [np.tile(patches(*kinds), (2, 1, 1)) for kinds in ((0, 1), (1, 2), (2, 3))]
    sets = [describe(rgb)[1] for rgb in images]
    rows = rows_of(kind(), images)
    expected = [plain.set_distance(sets[0], other) for other in sets[1:]]
    assert kind().distances(rows[:1], rows, np.array([1, 2]))[0] == pytest.approx(
        expected, rel=0.15
    )


@KINDS
@CLUSTERERS
@pytest.mark.parametrize("name", ODD_PICTURES)
def test_odd_pictures_have_rows_and_views(kind, clusterer, name):
    descriptor, picture = kind(clusterer=clusterer), Picture(ODD_PICTURES[name])
    rows = np.array([descriptor.row(picture), descriptor.row(Picture(scene(0)))])
    itself, other = descriptor.distances(rows[:1], rows, np.arange(2))[0]
    assert itself == 0 < other
    assert descriptor.inspect(picture, picture)[0].query.pixels.shape == picture.rgb.shape


@CLUSTERERS
def test_the_largest_k_works_on_the_smallest_picture(clusterer):
    clusters = Regions(k=64, clusterer=clusterer).clusters(Picture(scene(0, size=(64, 64))))
    assert 32 < len(clusters.centroids) <= 64


def test_different_flat_colors_have_different_regions():
    colors = list(product((0, 10, 128, 245, 255), repeat=3))
    rows = rows_of(Regions(), [np.full((64, 64, 3), color, np.uint8) for color in colors])
    assert len(np.unique(rows, axis=0)) == len(colors)


@KINDS
def test_rows_depend_on_neither_the_thread_nor_the_threads_of_blas(kind):
    images = [scene(seed, seed, (384, 256)) for seed in range(4)]
    with threadpool_limits(1), ThreadPoolExecutor(3) as pool:
        rows = list(pool.map(kind().row, map(Picture, images)))
    with threadpool_limits(2):
        np.testing.assert_array_equal(rows_of(kind(), images), rows)


def test_a_part_fits_the_picture_that_holds_it():
    rows = rows_of(Regions(), [patches(1), patches(0, 2), patches(0, 1, 2, 3), patches(3)])
    fits = Regions().part_distances(rows[0], rows, np.arange(1, 4))
    assert fits[1] < min(fits[0], fits[2]) / 2


def test_vectors_are_the_mean_and_deviation_of_the_centroids():
    descriptor, picture = LocalDct(k=5), Picture(scene(3))
    centroids, rows = descriptor.clusters(picture).centroids, descriptor.row(picture)[None]
    expected = np.concatenate([centroids.mean(axis=0), centroids.std(axis=0)])
    np.testing.assert_allclose(descriptor.vectors(rows), [expected], rtol=1e-6)
    assert descriptor.vectors(rows[:0]).shape == (0, 24)


@pytest.mark.parametrize(
    "parameters",
    [
        {"k": -1},
        {"k": 65},
        {"clusterer": "ward"},
        {"centroids": "int"},
        {"affinity": "mean"},
        {"sigma": 0.0},
        {"sigma": np.nan},
    ],
)
def test_a_wrong_parameter_is_named(parameters):
    with pytest.raises(UsageError, match=f"{next(iter(parameters))} of regions"):
        Regions(**parameters)


def test_matched_regions_share_a_color_and_the_rest_are_gray():
    matches = Regions(k=3).inspect(Picture(patches(0, 1, 2)), Picture(patches(1, 3, 0)))[0]
    # Taking the green channel away leaves the tint, whatever the gray beneath it.
    ours, theirs = (
        np.array([color - color[1] for color in panel.pixels[44, 28::64].astype(int)])
        for panel in (matches.query, matches.hit)
    )
    np.testing.assert_allclose(ours[[0, 1]], theirs[[2, 0]], atol=1)
    assert np.abs(ours[0] - ours[1]).max() > 50
    assert not ours[2].any()
    assert not theirs[1].any()


def test_the_view_shows_mean_colors_and_marks_the_chosen_k():
    rgb = np.tile(patches(0, 1, 2), (3, 1, 1))
    clusters, means, curve = LocalDctLbp().panels(Picture(rgb))
    assert clusters.title == "3 clusters of blocks"
    np.testing.assert_allclose(means.pixels[0, 0], rgb[:, :64].mean(axis=(0, 1)), atol=0.5)
    assert curve.x[curve.marked] == 3
    assert curve.y[curve.marked] == curve.y.min()
    assert len(Regions().panels(Picture(rgb))) == 2


@pytest.mark.parametrize("block", [4, 16, 32])
def test_another_block_size_gives_the_means_of_such_blocks(block):
    picture = Picture(scene(0, 1, (150, 100)))
    descriptor = LocalDctLbp(k=3, centroids="float", block=block)
    found, planes = descriptor.clusters(picture), ycbcr(picture)
    counts = plain.block_counts(plain.lbp_bins(planes), block) * 64 / block**2
    expected = plain.centroids(np.hstack([plain.block_dct(planes, block), counts]), found.labels)
    expected[:, 3:6] += 128
    np.testing.assert_allclose(found.centroids, expected, atol=0.01)
    assert descriptor.inspect(picture, picture)[0].query.pixels.shape == picture.rgb.shape


@CLUSTERERS
@pytest.mark.parametrize(("kind", "k"), [(LocalDctLbp, 0), (LocalLbp, 64), (Regions, 16)])
def test_a_picture_may_have_fewer_blocks_than_clusters(kind, k, clusterer):
    descriptor = kind(k=k, clusterer=clusterer, centroids="float", block=32)
    rows = rows_of(descriptor, [*ODD_PICTURES.values(), _noise[:64, :96]])
    assert descriptor.distances(rows, rows, np.arange(len(rows))).diagonal().max() == 0


def test_dense_clustering_refuses_blocks_that_would_take_gigabytes():
    with pytest.raises(UsageError, match="8 or more"):
        LocalDct(clusterer="dense", block=4)
