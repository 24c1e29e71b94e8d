import numpy as np

from recsql.fitting.matrix_inverse import invert
from recsql.messages.progress import silent


def test_a_matrix_of_several_blocks_is_inverted():
    x = np.random.default_rng(0).normal(size=(2000, 900))
    matrix = (x.T @ x).astype(np.float32)
    invert(matrix, silent)
    np.testing.assert_allclose(matrix @ (x.T @ x), np.eye(900), atol=1e-4)
