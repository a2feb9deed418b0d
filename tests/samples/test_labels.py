import numpy as np
import pandas as pd
import pytest

from spectra.samples.labels import possible_groups
from spectra.samples.training_rows import training_rows
from tests.helpers import invented_soils

PROFILE = np.arange(160) // 4
LAYER = np.arange(160) % 4
LATITUDES = np.random.default_rng(0).uniform(40, 50, 40).round(4)


def profiles(ids=None, **columns):
    """Shuffled, so that the order of the rows tells nothing. Also gives each row's profile."""
    soils = invented_soils(160, group_size=4, group_effect=0.3)
    samples = soils.samples[["som"]].assign(**columns)
    order = np.random.default_rng(0).permutation(160)
    return soils.replace(samples=samples if ids is None else samples.set_axis(ids))[order], PROFILE[order]


def names(pattern):
    return [pattern.format(profile, "abcd"[layer]) for profile, layer in zip(PROFILE, LAYER, strict=True)]


LABELS = {
    "'lat'": {"lat": LATITUDES[PROFILE]},
    "'x' with 'y'": {"x": 47.125 + PROFILE // 8 * 0.25, "y": 8.125 + PROFILE % 8 * 0.25},
    "'plot'": {"plot": PROFILE // 4 + (PROFILE % 4 + 1) / 10},
    "stems of the ids": {"ids": names("AU {}_{}")},
    "short stems of the ids": {"ids": names("AU {}-{}.1")},
    "stems of 'name'": {"name": names("{}{}")},
}


@pytest.mark.parametrize("name", LABELS)
def test_profiles_are_found_however_they_are_labelled(name):
    soils, profile = profiles(**LABELS[name])
    data = training_rows(soils, "som")
    np.testing.assert_array_equal(data.group_ids, pd.factorize(profile)[0])
    assert f"40 groups of {name} were" in data.notes()[0]


def is_candidate(values):
    return bool(possible_groups([pd.Series(values)], pd.RangeIndex(len(values)), np.arange(len(values))))


@pytest.mark.parametrize("n", [40, 300, 5000])
@pytest.mark.parametrize("decimals", [1, 2])
def test_rounded_measurements_are_no_candidates(n, decimals):
    rng = np.random.default_rng(0)
    assert not is_candidate(rng.normal(6, 0.7, n).round(decimals))
    assert not is_candidate(rng.lognormal(0, 1, n).round(decimals).astype(np.float32))
    assert not is_candidate(rng.normal(0, 5, n).clip(min=0).round(decimals))


def test_plots_that_leave_no_gaps_are_candidates_by_their_runs():
    assert is_candidate(np.repeat(np.arange(11, 60) / 10, 3))


def test_depths_are_no_groups():
    soils, _ = profiles(depth=np.array([0.05, 0.15, 0.3, 0.6])[LAYER])
    found = training_rows(soils, "som").grouping.found
    assert "depth" not in [column.name for column in found.held_out + found.large]


def test_blank_labels_are_counted_apart_from_the_groups():
    soils, _ = profiles(pit=np.where(np.arange(160) % 5 < 2, np.nan, PROFILE))
    notes = " ".join(training_rows(soils, "som").notes())
    assert "40 groups of 'pit'" in notes
    assert "blank in 'pit' for 64 samples" in notes


def test_the_stems_of_ids_name_samples_whose_scans_are_unlike():
    soils = invented_soils(120)
    ids = [f"{number}_{state}" for state in ("dry", "wet", "dried") for number in range(40)]
    samples = pd.DataFrame({"som": np.tile(soils.samples.som.to_numpy()[:40], 3)}, ids)
    data = training_rows(soils.replace(samples=samples), "som")
    np.testing.assert_array_equal(data.sample_codes, np.arange(120) % 40)
