import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra.cli import main
from tests.helpers import close

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


def analysed(soils, n=20, seed=0, **columns):
    is_analysed = np.random.default_rng(seed).permutation(len(soils)) < n
    return soils.replace(samples=soils.samples[["som"]].where(is_analysed[:, None]).assign(**columns))


def test_with_all_analysed_it_is_the_weighted_mean_of_each_field(coarse):
    soils = analysed(coarse[:24], 24, field=["up", "Low", "low "] * 8, area=np.arange(1, 25))
    table = sp.estimate_mean(soils, "som", by="field", weights="area")
    lab = soils.samples
    in_a = lab["field"] == "up"
    expected = [np.average(lab["som"][rows], weights=lab["area"][rows]) for rows in (in_a, ~in_a)]
    close(table.loc[["up", "Low"], ["estimate", "lower", "upper"]].T, [expected] * 3)


def test_intervals_hold_the_mean_and_are_narrower_than_those_of_the_lab_values(coarse):
    holds_mean, widths, lab_widths = [], [], []
    for seed in range(6):
        soils = analysed(coarse, 30, seed)
        row = sp.estimate_mean(soils, "som").iloc[0]
        holds_mean.append(row["lower"] < coarse.samples["som"].mean() < row["upper"])
        widths.append(row["upper"] - row["estimate"])
        lab_widths.append(1.7 * soils.samples["som"].sem() * np.sqrt(1 - 30 / 125))
    assert sum(holds_mean) >= 5
    assert sum(widths) < 0.85 * sum(lab_widths)


def test_replicates_count_once(coarse):
    soils = analysed(coarse[:40], 12)
    table = sp.estimate_mean(soils[np.r_[0:40, 0:10]], "som")
    assert table[["n_scanned", "n_analysed"]].to_numpy().tolist() == [[40, 12]]


def test_a_missing_value_code_counts_as_not_analysed(coarse):
    soils = analysed(coarse)
    coded = soils.samples["som"].fillna(-99, limit=1)
    close(sp.estimate_mean(soils, coded)["estimate"], sp.estimate_mean(soils, "som")["estimate"], 0.01)


def test_the_population_is_printed(coarse):
    assert "for the mean of the 40 scanned soils" in repr(sp.estimate_mean(analysed(coarse[:40], 12), "som"))


@pytest.mark.parametrize(
    ("option", "column", "message"),
    [("by", [None] + ["a"] * 39, "'1' have no value for by"), ("weights", [-1] + [1] * 39, "those of '1'")],
)
def test_a_faulty_column_is_refused_by_sample(coarse, option, column, message):
    with pytest.raises(ValueError, match=message):
        sp.estimate_mean(analysed(coarse[:40], 12, extra=column), "som", **{option: "extra"})


def test_a_drift_is_no_change_but_a_gain_is(coarse):
    before = analysed(coarse)
    drifted = analysed(coarse.replace(values=0.8 * coarse.values**1.1), seed=1)
    still = sp.estimate_change(before, drifted, "som").iloc[0]
    assert still["lower"] < 0 < still["upper"]
    gain = sp.estimate_change(before, drifted.replace(samples=drifted.samples + 1), "som").iloc[0]
    assert 0 < gain["lower"] < 1 < gain["upper"]


def test_a_paired_change_leaves_out_soils_of_one_campaign(coarse):
    before = analysed(coarse[:24], 24)
    after = analysed(coarse[:20], 20)
    change = sp.estimate_change(before, after.replace(samples=after.samples + 0.5), "som")
    close(change["estimate"], [0.5])


def test_a_campaign_without_lab_values_is_refused(coarse):
    with pytest.raises(ValueError, match=r"In after: .* its own lab values"):
        sp.estimate_change(analysed(coarse[:30], 12), analysed(coarse[:30], 0), "som")


def test_the_commands_follow_a_campaign(coarse, tmp_path, capsys):
    soils = coarse[:40]
    soils.replace(samples=soils.samples[[]]).save(tmp_path / "scans.csv")
    scans, to_lab, lab, out = (str(tmp_path / f"{name}.csv") for name in ("scans", "to_lab", "lab", "mean"))
    assert main(["select", scans, "-n", "12", "--out", to_lab]) == 0
    ids = pd.read_csv(to_lab, dtype=str).iloc[:, 0]
    soils.samples.loc[ids, ["som"]].to_csv(lab)
    assert main(["mean", scans, "--lab", lab, "--target", "som", "--out", out]) == 0
    close(pd.read_csv(out)["estimate"], sp.estimate_mean(sp.read(scans, lab=lab), "som")["estimate"])
    assert "40 scanned soils" in capsys.readouterr().out
