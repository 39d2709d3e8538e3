"""A random forest as plain arrays, so that it is saved without pickles and evaluated without scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from recommender.engine.blocks import blocks
from recommender.engine.data import Floats, Ints


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, end to end. A leaf is its own child, so every row can take `depth` steps."""

    roots: Ints
    feature: Ints
    threshold: Floats
    children: Ints  # nodes × 2: for a value up to the threshold, and above it
    value: Floats
    depth: int

    @classmethod
    def of(cls, forest: Any) -> Self:
        """From a fitted `RandomForestRegressor`."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            own = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(own < 0, np.arange(tree.node_count)[:, None], own))
        return cls(
            roots=roots,
            feature=np.concatenate([tree.feature for tree in trees]).clip(0),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            children=np.concatenate(children),
            value=np.concatenate([tree.value.ravel() for tree in trees]),
            depth=max(tree.max_depth for tree in trees),
        )

    def predict(self, features: Floats) -> Floats:
        """The mean over the trees of the leaf that each row reaches."""
        means, cells = np.zeros(len(features)), features.astype(np.float32).ravel()
        for rows in blocks(len(features), 64 * len(self.roots)):
            nodes, starts = np.tile(self.roots, (len(rows), 1)), rows[:, None] * features.shape[1]
            for _ in range(self.depth):
                above = cells.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
                nodes = self.children.take(2 * nodes + above)
            means[rows] = self.value.take(nodes).mean(axis=1)
        return means
