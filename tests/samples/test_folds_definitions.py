"""How rows are shared out among folds, and how a user's own folds are followed."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, TimeSeriesSplit

import spectra as sp
from spectra.samples.folds import GroupFolds
from tests.helpers import close, noise


def column(n_rows):
    return np.arange(float(n_rows))[:, None]


def as_lists(folds):
    return [(train.tolist(), test.tolist()) for train, test in folds]


def test_there_are_ten_folds_that_differ_by_one_sample_at_most():
    assert sorted(len(test) for _, test in sp.folds(column(23))) == [2] * 7 + [3] * 3


def test_each_fold_trains_on_all_other_rows():
    for train, test in sp.folds(column(11), cv=2):
        assert sorted([*train, *test]) == list(range(11))


def test_unequal_groups_are_packed_into_equal_folds():
    groups = np.repeat(np.arange(9), [1, 1, 1, 6, 2, 4, 1, 1, 1])
    assert [len(test) for _, test in sp.folds(column(18), groups=groups, cv=3)] == [6, 6, 6]


def test_folds_are_balanced_by_samples_and_not_by_scans():
    scans = noise(8, 30)[np.repeat(np.arange(8), [9, 1, 1, 1, 1, 1, 1, 1])]
    assert [scans.samples.index[test].nunique() for _, test in sp.folds(scans, cv=2)] == [4, 4]


def test_rows_are_shuffled_and_always_alike():
    folds = sp.folds(column(40), cv=2)
    assert len(set(np.diff(folds[0][1]))) > 1
    assert as_lists(sp.folds(column(40), cv=2)) == as_lists(folds)


@pytest.mark.parametrize("cv", ["loo", "LOO", 4, 50])
def test_a_fold_for_each_group_equals_scikit_learns_leave_one_group_out(cv):
    groups = [0, 1, 0, 2, 3, 3, 1]
    expected = LeaveOneGroupOut().split(column(7), groups=groups)
    assert as_lists(sp.folds(column(7), groups=groups, cv=cv)) == as_lists(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"cv": 1}, "cv"), ({"cv": "all"}, "not known"), ({"groups": ["a"] * 6}, "at least two groups")],
)
def test_impossible_folds_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        sp.folds(column(6), **arguments)


def test_a_splitter_is_followed_even_if_it_leaves_rows_unused():
    splitter = TimeSeriesSplit(3, gap=1)
    assert as_lists(sp.folds(column(12), cv=splitter)) == as_lists(splitter.split(column(12)))


def test_given_folds_count_the_rows_that_have_no_lab_value():
    y = np.array([1, np.nan, 2, 4, np.nan, 8, 16, 32])
    folds = [([3, 4, 5], [0, 1, 2]), ([0, 2, 3], [1, 4]), ([0, 1, 2, 3], [6, 7])]
    table = sp.cross_validate(DummyRegressor(), column(8), y, cv=folds).table
    close(table["measured"], [1, 2, 16, 32])
    close(table["predicted"], [6, 6, 7 / 3, 7 / 3])
    assert table["fold"].tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize("fold", [([0, 1], [2, 3]), ([0, 2, 3], [1])], ids=["to train on", "to test on"])
def test_given_folds_without_lab_values_are_refused(fold):
    with pytest.raises(ValueError, match="without lab values"):
        sp.cross_validate(DummyRegressor(), column(5), np.array([1, np.nan, 2, 4, 8]), cv=[fold])


def test_given_folds_may_not_train_on_the_group_of_the_first_row():
    folds = [([0, 2, 3], [1, 4])]
    with pytest.raises(ValueError, match="divides replicates or groups"):
        sp.cross_validate(DummyRegressor(), column(5), np.arange(5.0), groups=[0, 0, 1, 2, 3], cv=folds)


def test_a_row_without_a_lab_value_divides_no_group():
    y = np.array([np.nan, 1, 2, 4, 8])
    groups = ["a", "a", "b", "c", "d"]
    folds = [([0, 2, 3], [1, 4]), ([1, 4], [0, 2, 3])]
    found = sp.cross_validate(DummyRegressor(), column(5), y, groups=groups, cv=folds)
    close(found.predictions, [3, 4.5, 4.5, 3])


def test_a_splitter_gets_the_groups():
    groups = np.arange(12) % 4
    for train, test in sp.folds(column(12), groups=groups, cv=GroupKFold(2)):
        assert set(groups[train]).isdisjoint(groups[test])


def test_the_splitter_for_inner_folds_gives_the_same_folds():
    groups = np.arange(20) % 7
    expected = sp.folds(column(20), groups=groups, cv=3)
    assert as_lists(GroupFolds(3).split(column(20), groups=groups)) == as_lists(expected)
