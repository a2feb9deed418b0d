import numpy as np
import pytest

import spectra as sp
from tests.helpers import leaf, rmse, thrice


def test_a_smaller_budget_takes_the_top_of_the_list(coarse):
    assert sp.select_for_lab(coarse, 30)[:10].tolist() == sp.select_for_lab(coarse, 10).tolist()


def test_replicates_give_the_choice_of_single_scans(coarse):
    repeated = thrice(coarse)
    chosen = repeated[sp.select_for_lab(repeated, 30)].samples.index
    assert chosen.is_unique


def test_a_later_round_passes_over_what_is_analysed(coarse):
    first = sp.select_for_lab(coarse, 12)
    known = np.where(np.isin(np.arange(len(coarse)), first), coarse.samples["som"], np.nan)
    second = sp.select_for_lab(coarse, 113, target=known)
    assert sorted([*first, *second]) == list(range(125))


def test_a_leaf_and_a_dead_scan_are_never_chosen(coarse):
    values = coarse.values.copy()
    values[3] = leaf(coarse.bands)
    values[9] = 0
    with pytest.warns(sp.SpectraWarning, match="Passed over the scans of '4'.*'10'"):
        chosen = sp.select_for_lab(coarse.replace(values=values), 123)
    assert {3, 9}.isdisjoint(chosen)


def test_more_than_there_are_is_refused(coarse):
    with pytest.raises(ValueError, match="only 125 sound samples"):
        sp.select_for_lab(coarse, 126)


def test_chosen_soils_teach_more_than_random_ones(coarse):
    som = coarse.samples["som"].to_numpy()

    def error(rows):
        is_analysed = np.isin(np.arange(125), rows)
        model = sp.calibrate(coarse, np.where(is_analysed, som, np.nan), cv=None)
        return rmse(model.assess(coarse[~is_analysed])["prediction"], som[~is_analysed])

    random = [error(np.random.default_rng(seed).permutation(125)[:15]) for seed in range(7)]
    assert error(sp.select_for_lab(coarse, 15)) < np.mean(random)
