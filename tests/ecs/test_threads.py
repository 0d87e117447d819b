import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import townsfolk as tf
from townsfolk.ecs.arrays import count_each, distinct, firsts
from townsfolk.ecs.threads import Threads


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 50), st.integers(1, 5), st.integers(1, 20))
def test_the_parts_cover_the_range_once_and_in_order(size, count, grain):
    parts = Threads(count).run(range, size, grain=grain)
    assert [index for part in parts for index in part] == list(range(size))
    assert len(parts) == max(min(count, size // grain), 1)


def test_an_error_in_another_thread_is_raised_here():
    with pytest.raises(ZeroDivisionError):
        Threads(2).run(lambda low, high: 1 / (high - 2), 2, grain=1)


@pytest.mark.parametrize("count", [0, -1, 1.5, 10_000])
def test_a_thread_count_is_a_small_whole_number(count):
    with pytest.raises(tf.TownsfolkError, match="threads"):
        Threads(count)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(st.integers(-3, 3), max_size=4), max_size=6))
def test_the_quick_forms_agree_with_numpy(runs):
    values = np.array([value for run in runs for value in run], np.int64)
    unique, first = np.unique(values, return_index=True)
    assert distinct(values).tolist() == unique.tolist()
    assert np.flatnonzero(firsts(values)).tolist() == sorted(first)
    counts = count_each(values > 0, np.array([len(run) for run in runs]))
    assert counts.tolist() == [sum(value > 0 for value in run) for run in runs]
