"""A random forest as plain arrays, so that it is saved without pickles and evaluated without scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from recommender.engine.blocks import blocks
from recommender.engine.data import Bools, Floats, Ints
from recommender.engine.gru.layers import sigmoid

OTHERS_FOR_EACH = 15  # examples without a completion that are kept, for each one with
MOST_FOR_A_TREE = 30_000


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


@dataclass(frozen=True)
class Judges:
    """The mean of a forest and of a logistic regression on the features' logarithms.

    Completions are too rare for trees alone, whose leaves cannot follow a smooth trend from few examples.
    """

    trees: Trees
    floor: Floats  # added to each feature before its logarithm is taken
    slopes: Floats
    intercept: float
    share: float  # of the examples without a completion that were learnt from

    @classmethod
    def fit(cls, features: Floats, labels: Bools, random: np.random.Generator) -> Self:
        # Slow to import, and a web process never needs them.
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.linear_model import LogisticRegression

        share = min(1, OTHERS_FOR_EACH * labels.sum() / (~labels).sum())
        kept = labels | (random.random(len(labels)) < share)
        features, labels = features[kept], labels[kept]
        forest = RandomForestRegressor(
            max_depth=12,
            min_samples_leaf=30,
            max_features=0.2,
            max_samples=min(len(labels), MOST_FOR_A_TREE),
            random_state=random.integers(2**31),
        )
        floor = 0.3 * features.mean(axis=0, dtype=float) + 1e-6
        logs = np.log(features + floor)
        mean, deviation = logs.mean(axis=0), logs.std(axis=0) + 1e-3
        line = LogisticRegression(alpha=100, max_iter=300).fit((logs - mean) / deviation, labels)
        slopes = line.coef_[0] / deviation
        return cls(
            Trees.of(forest.fit(features, labels)), floor, slopes, line.intercept_[0] - slopes @ mean, share
        )

    def chance(self, features: Floats) -> Floats:
        """With the odds scaled back by `share`."""
        smooth = sigmoid(np.log(features + self.floor) @ self.slopes + self.intercept)
        mean = (self.trees.predict(features) + smooth) / 2
        return mean * self.share / (mean * self.share + 1 - mean)
