import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array

from recommender.engine.rough_kmeans import LOWER_WEIGHT, rough_kmeans

TWO_TOPICS = np.array(
    [[3, 1, 0, 0], [1, 3, 0, 0], [2, 2, 0, 0], [0, 0, 3, 1], [0, 0, 1, 3], [0, 0, 2, 2], [1] * 4]
)


def test_a_point_between_two_clusters_is_in_both_upper_approximations_and_no_lower():
    clusters = rough_kmeans(csr_array(TWO_TOPICS), 2, margin=0.2)
    assert sorted(np.flatnonzero(members).tolist() for members in clusters.lower.T) == [[0, 1, 2], [3, 4, 5]]
    assert clusters.upper[6].all()


def test_centres_follow_the_literal_formula():
    clusters = rough_kmeans(csr_array(TWO_TOPICS), 2, margin=0.2)
    unit = np.array([row / np.linalg.norm(row) for row in TWO_TOPICS])
    for centre, lower, upper in zip(clusters.centres.T, clusters.lower.T, clusters.upper.T, strict=True):
        literal = LOWER_WEIGHT * unit[lower].mean(axis=0) + (1 - LOWER_WEIGHT) * unit[upper & ~lower].mean(
            axis=0
        )
        np.testing.assert_allclose(centre, literal / np.linalg.norm(literal), atol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=0), elements=st.integers(-2, 3)),
    st.integers(1, 5),
)
def test_every_point_with_content_is_placed_and_would_be_placed_alike_as_a_newcomer(points, k):
    clusters = rough_kmeans(csr_array(points), k)
    assert clusters.upper.shape[1] <= k
    assert clusters.upper.any(axis=0).all()
    np.testing.assert_array_equal(clusters.upper.any(axis=1), points.any(axis=1))
    np.testing.assert_array_equal(clusters.place(csr_array(points))[1], clusters.upper)
