import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold

import spectra as sp
from tests.helpers import noise


@given(
    st.lists(st.integers(0, 11), min_size=12, max_size=40).filter(lambda g: len(set(g)) > 1),
    st.integers(2, 10),
)
def test_folds_test_each_row_once_and_keep_groups_whole(groups, cv):
    groups = np.array(groups)
    folds = sp.folds(np.zeros((len(groups), 1)), groups=groups, cv=cv)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


def test_a_splitter_that_divides_replicates_is_refused():
    scans = noise(12, 30, replicates=3)
    assert len(sp.folds(scans, cv=GroupKFold(3))) == 3
    with pytest.raises(ValueError, match="divides replicates"):
        sp.cross_validate(sp.PLS(1), scans, "y", cv=KFold(3, shuffle=True, random_state=0))
