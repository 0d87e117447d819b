"""Named numbers for the values of a column."""

from enum import IntEnum

import numpy as np


class Code(IntEnum):
    """An `IntEnum` that is cheap to compare an array with.

    numpy looks for these on the class, and an enum takes microseconds to say that it lacks one.
    """

    __array_ufunc__ = np.ndarray.__array_ufunc__
    __array_function__ = np.ndarray.__array_function__
    __array_priority__ = -1.0
