import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from townsfolk.components.regions import pieces_of


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1), st.integers(0, 1000))
def test_pieces_are_numbered_as_scipy_numbers_them(height, width, share, seed):
    open_tiles = np.random.default_rng(seed).random((height, width)) < share
    assert np.array_equal(pieces_of(open_tiles), ndimage.label(open_tiles)[0])
