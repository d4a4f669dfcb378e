"""What Al-Jubouri and Mahmmod 2020 publish for WANG, where we depart, and what they leave open."""

from cbir_gui.evaluation.reports.table import Table
from cbir_gui.features.descriptors.local import LocalDct

CITATION = (
    "H. A. Al-Jubouri and S. M. Mahmmod, Spectral Algorithm for Content-Based Image Retrieval, 2020"
)

#: P@10 to P@50, from Tables 1, 3 and 4.
PRECISION = {
    "lbp-gray": (0.59, 0.55, 0.52, 0.49, 0.47),
    "lbp-color": (0.69, 0.64, 0.60, 0.56, 0.53),
    "lbp-weighted": (0.72, 0.66, 0.63, 0.60, 0.57),
    "local-lbp": (0.58, 0.53, 0.50, 0.47, 0.45),
    "local-dct": (0.56, 0.51, 0.48, 0.45, 0.43),
    "local-dctlbp": (0.66, 0.60, 0.57, 0.54, 0.51),
    "spectral": (0.76, 0.71, 0.67, 0.64, 0.61),
}

#: The classes in the paper's order, and their P@10 from Table 2.
CLASSES = (
    "elephants", "flowers", "buses", "food", "horses",
    "mountains", "people", "beach", "buildings", "dinosaurs",
)  # fmt: skip
CLASS_PRECISION = {
    "lbp-weighted": (0.60, 0.91, 0.97, 0.75, 0.81, 0.42, 0.67, 0.49, 0.63, 0.98),
    "lbp-gray": (0.34, 0.87, 0.94, 0.44, 0.66, 0.30, 0.55, 0.46, 0.41, 0.97),
}

#: In how many classes weighted LBP differs significantly from gray LBP, from Figure 8.
WEIGHTED_HELPS = 8

#: The p-values of fusion, from section 5.4.3. The other classes' are not significant.
FUSION_P = {
    "elephants": 0.000437,
    "horses": 0.039218,
    "mountains": 0.001603,
    "beach": 0.00001,
    "dinosaurs": 0.030122,
}

#: The P@10 that Table 5 quotes from other papers.
OTHER_METHODS = {
    "Karpagam and Rangarajan 2012": 0.73,
    "Salmi and Boucheham 2014": 0.6199,
    "Chaudhary and Upadhyay 2014": 0.74,
    "Feng et al. 2015": 0.66,
    "Lokoč et al. 2012": 0.58,
}

DEPARTURES = Table(
    "Our departures",
    ("Step", "As written", "With our departures", "To undo it"),
    [
        (
            "Global LBP bins",
            "Normalized counts",
            "Their logarithms, so that a few large bins do not drown the rest",
            'bins = "raw"',
        ),
        (
            "Affinity of blocks",
            "exp(−d / 2σ²), with one σ for all images",
            "exp(−d / median d), with each image's own median",
            'affinity = "fixed"',
        ),
        (
            "Eigenvectors",
            "Of the whole affinity matrix",
            "Nyström's approximation from 32 landmark blocks, which is far faster",
            'clusterer = "dense"',
        ),
        ("Centroids", "Real numbers", "Rounded and clipped to bytes", 'centroids = "float"'),
    ],
    "The last column is the descriptor's parameter. The preset spectral-as-written has all four.",
)

CHOICES = Table(
    "Our choices where the paper is silent",
    ("Question", "Our choice"),
    [
        ("Does a query count as its own hit?", "No. Every image is a query, and is left out."),
        ("Which YCbCr?", "BT.601 in studio range, as MATLAB's rgb2ycbcr gives it."),
        ("Which LBP neighbors?", "The 3 × 3 square. Beyond the border, pixels repeat."),
        ("Are histograms normalized?", "The global ones are shares. Those of blocks are counts."),
        ("What if a side is no multiple of 8?", "The remaining pixels are in no block."),
        ("Which standard deviation?", "Over n − 1, as in MATLAB."),
        ("Which eigenvalues?", "The largest, as in Ng, Jordan and Weiss: never negative ones."),
        (
            "What is σ?",
            f"{LocalDct().sigma:g}, so that 2σ² is about the median distance between DCT blocks.",
        ),
        (
            "How is K found by MDL?",
            "By merging a full-covariance Gaussian mixture of the 12 DCT values, "
            "from 16 components down.",
        ),
        ("How is k-means run?", "Once, for six steps, from a seeded k-means++ start."),
        ("What stands for a cluster?", "The mean of its blocks' vectors."),
        (
            "How are two sets of centroids compared?",
            "By the mean city-block distance from each centroid to the nearest of the other "
            "image, averaged over both directions.",
        ),
        (
            "How are scores normalized for fusion?",
            "From their minimum to their maximum, per query.",
        ),
        (
            "What is “before” fusion in Figure 11?",
            "lbp-weighted, which has the larger weight. A second table takes local-dctlbp.",
        ),
        (
            "Which queries are in Figures 9 and 10?",
            "In each class, the one whose average precision after fusion is the median.",
        ),
    ],
)

NOT_MADE = (
    "Figures 1 to 6 are diagrams and samples, not results. "
    "Table 5's other methods are quoted from their papers, and are not run."
)

ON_K = (
    "K, the number of clusters of a picture's blocks, is chosen by MDL. "
    "To see what it does, vary local-dctlbp.k in the preset spectral."
)
