"""Grouping submissions by approach, and laying them out on a map."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import randomized_svd

from model_export.errors import UserError
from rastaserver.classroom.closeness import closeness
from rastaserver.classroom.review.assessment import Structure

Points = NDArray[np.float64]

MODEL_WEIGHT = 0.4
"""Of the model's vector, beside the words and phrases."""
_DIMENSIONS = 32
_STRUCTURE_DIMENSIONS = 128
_NEIGHBOURS = 4
_POINTS_FOR_EACH_NEIGHBOUR = 10
_MOST_CLUSTERS = 30
_CANDIDATES = 40
_FEWEST_FOR_UMAP = 5


@dataclass(frozen=True)
class Cluster:
    members: list[int]
    """Indices of submissions."""
    representative: int


@dataclass(frozen=True)
class Approaches:
    clusters: list[Cluster]
    """Largest first. A submission with no code of its own is in none."""
    places: dict[int, tuple[float, float]]
    inertias: list[float]
    """For 1, 2, ... clusters, if their number was chosen from these."""


def find_approaches(
    structures: Sequence[Structure],
    k: int | None = None,
    umap: bool = False,
    model_weight: float = MODEL_WEIGHT,
) -> Approaches:
    """Copies count once, and in an order that comes from their content, so no name has any effect."""
    copies: dict[tuple[bytes, bytes], list[int]] = defaultdict(list)
    for index, structure in enumerate(structures):
        if structure.words:
            copies[structure.phrases, structure.vector].append(index)
    groups = [copies[key] for key in sorted(copies)]
    if k and k > len(groups):
        raise UserError(f"{k} clusters cannot be made of {len(groups)} different solutions. Ask for fewer.")
    if not groups:
        return Approaches([], {}, [])
    with warnings.catch_warnings(action="ignore"):  # Tiny classes have fewer points than was asked for.
        own = _points([structures[group[0]] for group in groups], model_weight)
        points = _among_neighbours(own)
        most = min(_MOST_CLUSTERS, len(groups), max(len(groups) // 3, 4))
        inertias = [] if k else [float(_k_means(points, n, 2).inertia_) for n in range(1, most + 1)]
        labels = _k_means(points, k or elbow(inertias), 10).labels_
        places = _map(own + points, umap)
    clusters = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        central = rows[np.argsort(-own[rows] @ own[rows].mean(0), kind="stable")[:_CANDIDATES]]
        members = sorted(index for row in rows for index in groups[row])
        clusters.append(
            Cluster(members, _closest_to_all([groups[r][0] for r in central], members, structures))
        )
    return Approaches(
        sorted(clusters, key=lambda cluster: -len(cluster.members)),
        {
            i: (round(x, 4), round(y, 4))
            for group, (x, y) in zip(groups, places.tolist(), strict=True)
            for i in group
        },
        inertias,
    )


def elbow(inertias: Sequence[float]) -> int:
    """The number of clusters at which the curve lies furthest below the line between its ends."""
    return 1 + int(np.argmax(np.linspace(inertias[0], inertias[-1], len(inertias)) - inertias))


def _points(structures: list[Structure], model_weight: float) -> Points:
    if len(structures) == 1:
        return np.zeros((1, 1))
    vectors = np.array([np.frombuffer(each.vector, np.float32) for each in structures], np.float64)
    features = np.hstack(
        [_weighted([s.words for s in structures]), _weighted([s.phrases for s in structures])]
    )
    blend = np.hstack(
        [
            model_weight * normalize(StandardScaler().fit_transform(vectors)),
            normalize(features - features.mean(0)),
        ]
    )
    return np.asarray(normalize(PCA(min(_DIMENSIONS, *blend.shape), random_state=0).fit_transform(blend)))


def _weighted(features: list[bytes]) -> Points:
    """By rarity in the class. In all but tiny classes, what only one student has is left out as noise."""
    lists = [np.frombuffer(each, np.uint32) for each in features]
    values, counts = np.unique(np.concatenate(lists), return_counts=True)
    shared = values[counts > 1] if len(lists) > _POINTS_FOR_EACH_NEIGHBOUR else values
    if not len(shared):
        return np.zeros((len(lists), 1))
    vectoriser = TfidfVectorizer(analyzer=np.ndarray.tolist, lowercase=False, vocabulary=shared.tolist())
    matrix = vectoriser.fit_transform(lists)
    left, sizes, _ = randomized_svd(matrix, min(_STRUCTURE_DIMENSIONS, *matrix.shape), random_state=0)
    return np.asarray(left * sizes)


def _among_neighbours(points: Points) -> Points:
    """The mean of each point and its nearest few, which evens out personal style."""
    count = min(_NEIGHBOURS, 1 + len(points) // _POINTS_FOR_EACH_NEIGHBOUR)
    nearest = NearestNeighbors(n_neighbors=count).fit(points).kneighbors(points, return_distance=False)
    return np.asarray(normalize(points[nearest].mean(1)))


def _k_means(points: Points, k: int, tries: int) -> Any:
    return KMeans(k, n_init=tries, random_state=0).fit(points)


def _map(points: Points, umap: bool) -> Points:
    if len(points) < 2:
        return np.zeros((1, 2))
    if umap and len(points) >= _FEWEST_FOR_UMAP:
        layout = import_module("umap").UMAP(
            n_neighbors=min(15, len(points) - 1), min_dist=0.4, random_state=0
        )
        return np.asarray(layout.fit_transform(points), np.float64)
    return np.asarray(PCA(2, random_state=0).fit_transform(points))


def _closest_to_all(candidates: list[int], members: list[int], structures: Sequence[Structure]) -> int:
    """A comment on it reaches most of the cluster."""
    prints = [structures[member].fingerprint for member in members]
    return max(candidates, key=lambda i: sum(closeness(structures[i].fingerprint, each) for each in prints))
