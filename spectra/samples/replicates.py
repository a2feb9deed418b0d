"""The one piece of code that says which rows are scans of one sample.

The evidence is, in this order: the ids; identical spectra; a column whose levels each have one lab value;
and spectra that share a lab value and are too alike for chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, first_rows
from spectra._utils.codes import agreeing_in_all, codes_of, codes_of_pairs, count_codes, linked_by_any
from spectra._utils.ids import id_columns
from spectra._utils.messages import note_on_samples, quoted
from spectra.quality.features import coarse_spectra, shape_features
from spectra.quality.twins import NO_PAIRS, copy_codes, pairs_in_tight_clusters, pairs_with_equal_values
from spectra.samples.columns import MIN_DISTINCT_VALUES, lab_columns, measurements_among, spectral_values
from spectra.samples.labels import has_decimals, stems_of_names

# The share of repeated rows that must agree, which leaves room for a typing error.
_MIN_AGREEMENT = 0.9
_MAX_CHANCE = 1e-4
# Whole numbers whose ranks correlate so closely with a lab value are a measurement, and name no samples.
_MAX_CORRELATION = 0.7
# In fewer bands, different soils can be alike by chance.
_MIN_BANDS = 6
# A measurement that agrees in this share of the pairs belongs to the sample, and tells the others apart.
_MIN_AGREEING_PAIRS = 0.8
_MAX_MEASUREMENTS_TRIED = 6


@dataclass
class Replicates:
    """A code for each row.

    Rows with one `sample_codes` are one sample. Rows with one `inseparable` code must stay in one fold: they
    are one sample, or they share a spectrum or a sample's name but differ in their lab values.
    """

    sample_codes: Array
    inseparable: Array
    notes: tuple[str, ...] = ()


def find_replicates(
    X: Any, ids: pd.Index, values: Sequence[pd.Series] = (), *, are_targets: bool = False
) -> Replicates:
    """Replicates must agree in all of `values`. Unless those `are_targets`, all lab columns have a say."""
    by_id = pd.factorize(ids, use_na_sentinel=False)[0]
    found = Replicates(by_id, by_id)
    spectra = spectral_values(X)
    if spectra is None or len(spectra) < 2:
        return found
    search = _Search(spectra, ids, lab_columns(X), list(values), are_targets)

    has_enough_bands = spectra.shape[1] >= _MIN_BANDS
    if has_enough_bands:
        _merge(found, copy_codes(spectra), search, "have the very same spectrum")
    column = search.column_of_samples(found.sample_codes)
    if column is not None:
        evidence = f"share {quoted(column.name)} and have one lab value"
        _merge(found, search.codes_from(column), search, evidence, name_rows=False)
    if has_enough_bands:
        alike = search.alike_spectra(found.sample_codes)
        if search.may_be_layers(alike):
            found.inseparable = linked_by_any(found.inseparable, alike)
            found.notes += ("Rows that look alike and share some of their lab values were kept together.",)
        else:
            _merge(found, alike, search, "are too alike to be different soils")
    return found


def _merge(
    found: Replicates, codes: Array, search: "_Search", evidence: str, *, name_rows: bool = True
) -> None:
    if count_codes(codes) == len(codes):
        return
    sample_codes = linked_by_any(found.sample_codes, agreeing_in_all(codes, *search.value_codes))
    inseparable = linked_by_any(found.inseparable, codes)
    if count_codes(sample_codes) < count_codes(found.sample_codes):
        note = f"Rows that {evidence} count as scans of one sample"
        joined = _joined_ids(search.ids, found.sample_codes, sample_codes)
        found.notes += (note_on_samples(f"{note}: ", joined, ".") if name_rows else f"{note}.",)
    elif count_codes(inseparable) < count_codes(found.inseparable):
        note = f"Rows that {evidence} were kept together"
        joined = _joined_ids(search.ids, found.inseparable, inseparable)
        found.notes += (note_on_samples(f"{note}: ", joined, ".") if name_rows else f"{note}.",)
    found.sample_codes = sample_codes
    found.inseparable = inseparable


def _joined_ids(ids: pd.Index, before: Array, after: Array) -> list[Any]:
    """The ids of the rows that have gained company, with those of one sample side by side."""
    rows = np.flatnonzero(np.bincount(after)[after] > np.bincount(before)[before])
    return ids[rows[np.argsort(after[rows], kind="stable")]].unique().tolist()


class _Search:
    """`witnesses` are the lab measurements that can show rows to be one sample."""

    def __init__(
        self, spectra: Array, ids: pd.Index, lab: pd.DataFrame, values: list[pd.Series], are_targets: bool
    ) -> None:
        self.spectra = spectra
        self.ids = ids
        self.values = values
        self.are_targets = are_targets
        self.lab = [column for _, column in lab.items()]
        self.value_codes = [pd.factorize(column, use_na_sentinel=False)[0] for column in values]

    @cached_property
    def witnesses(self) -> list[pd.Series]:
        given = measurements_among(self.values)
        if given and self.are_targets:
            return given[:1]
        names = {column.name for column in given}
        return given + [column for column in measurements_among(self.lab) if column.name not in names]

    @cached_property
    def coarse(self) -> Array:
        return coarse_spectra(self.spectra)

    def column_of_samples(self, sample_codes: Array) -> pd.Series | None:
        """A column, or the stem of a name, that names each scan's sample. Its name is only a hint."""
        hinted = list(id_columns([column.name for column in self.lab], 2))
        rows = first_rows(sample_codes)
        likeliest_first = sorted(
            self.lab, key=lambda column: (column.name not in hinted, column.dtype.kind == "f")
        )
        for column in likeliest_first + stems_of_names(self.lab, self.ids):
            if self._names_samples(column, rows, is_hinted=column.name in hinted):
                return column
        return None

    def _names_samples(self, column: pd.Series, rows: Array, *, is_hinted: bool) -> bool:
        codes = codes_of(column.to_numpy()[rows])
        n_repeats = len(rows) - count_codes(codes)
        if not n_repeats or column.nunique() < (2 if is_hinted else MIN_DISTINCT_VALUES):
            return False
        witnesses = [witness for witness in self.witnesses if witness.name != column.name]
        if is_hinted and not witnesses:
            return all(_is_constant_within(codes, value.to_numpy()[rows]) for value in self.values)
        agreeing = [witness for witness in witnesses if _is_constant_within(codes, witness.to_numpy()[rows])]
        if not agreeing or len(agreeing) < len(witnesses) / 2:
            return False
        return is_hinted or any(_is_beyond_chance(column, witness, n_repeats) for witness in agreeing)

    def codes_from(self, column: pd.Series) -> Array:
        """The column's codes. A row where it is blank joins the sample whose spectrum it repeats."""
        codes = codes_of(column)
        blank = column.isna().to_numpy()
        if not blank.any() or not self.witnesses:
            return codes
        pairs = self._alike_pairs(self.witnesses[0], np.arange(len(codes)))
        from_blank = pairs[blank[pairs[:, 0]]]
        to_named = from_blank[~blank[from_blank[:, 1]]]
        to_nearest_named = to_named[np.unique(to_named[:, 0], return_index=True)[1]]
        among_blanks = from_blank[blank[from_blank[:, 1]]]
        return linked_by_any(codes, codes_of_pairs(np.vstack([to_nearest_named, among_blanks]), len(codes)))

    def alike_spectra(self, sample_codes: Array) -> Array:
        """Codes from the spectra, of which one stands for each sample known so far."""
        rows = first_rows(sample_codes)
        if not self.witnesses and not self.are_targets:
            pairs = rows[pairs_in_tight_clusters(shape_features(self.coarse[rows]))]
            return codes_of_pairs(pairs, len(sample_codes))
        finest_first = sorted(self.witnesses, key=lambda witness: -witness.nunique())
        for witness in finest_first[:_MAX_MEASUREMENTS_TRIED]:
            pairs = self._alike_pairs(witness, rows)
            if len(pairs) and self._most_witnesses_agree(pairs):
                return self._by_lab_record(witness, pairs, rows)
        return np.arange(len(sample_codes))

    def may_be_layers(self, codes: Array) -> bool:
        """Whether the rows of a code differ in a measurement, where no target says which one counts.

        Layers that share their coordinates then look like scans that each have their own moisture.
        """
        if self.values or count_codes(codes) == len(codes):
            return False
        firsts = first_rows(codes)[codes]
        others = np.flatnonzero(firsts != np.arange(len(codes)))
        pairs = np.column_stack([firsts[others], others])
        return any(has_decimals(witness) and not _mostly_agree(witness, pairs) for witness in self.witnesses)

    def _alike_pairs(self, witness: pd.Series, rows: Array) -> Array:
        lab_values = witness.to_numpy(float, na_value=np.nan)
        rows = rows[~np.isnan(lab_values[rows])]
        if pd.Index(lab_values[rows]).is_unique:
            return NO_PAIRS
        return rows[pairs_with_equal_values(shape_features(self.coarse[rows]), lab_values[rows])]

    def _most_witnesses_agree(self, pairs: Array) -> bool:
        """The layers of a profile share their coordinates, but not their analyses."""
        return bool(np.mean([_mostly_agree(witness, pairs) for witness in self.witnesses]) >= 0.5)

    def _by_lab_record(self, witness: pd.Series, pairs: Array, rows: Array) -> Array:
        """Codes from the witness together with the other measurements on which the pairs agree.

        Several rounded values tell soils apart better than one. But the layers of a profile share its
        coordinates or number, and are alike. So rows must also stand out among controls that share those
        too, as they do when the witness sorts last.
        """
        others = [column for column in measurements_among(self.lab) if column.name != witness.name]
        agreeing = [column for column in others if _mostly_agree(column, pairs)]
        n_rows = len(witness)
        if not agreeing:
            return codes_of_pairs(pairs, n_rows)
        codings = []
        for columns in ([witness, *agreeing], [*agreeing, witness]):
            record = pd.DataFrame(dict(enumerate(column.to_numpy() for column in columns)))
            ranks = record.groupby(list(record.columns), dropna=False).ngroup()
            alike = self._alike_pairs(ranks.where(witness.notna().to_numpy()), rows)
            codings.append(codes_of_pairs(alike, n_rows))
        return agreeing_in_all(*codings)


def _mostly_agree(column: pd.Series, pairs: Array) -> bool:
    """A blank differs from nothing."""
    first, second = column.to_numpy(float, na_value=np.nan)[pairs.T]
    return bool(np.mean(np.abs(first - second) > 0) <= 1 - _MIN_AGREEING_PAIRS)


def _is_constant_within(codes: Array, values: Array) -> bool:
    has_value = ~pd.isna(values)
    codes = pd.factorize(codes[has_value])[0]
    n_repeats = len(codes) - count_codes(codes)
    n_agreeing = len(codes) - count_codes(agreeing_in_all(codes, pd.factorize(values[has_value])[0]))
    return n_repeats > 0 and n_agreeing >= _MIN_AGREEMENT * n_repeats


def _is_beyond_chance(column: pd.Series, witness: pd.Series, n_repeats: int) -> bool:
    chance_of_a_tie = (witness.value_counts(normalize=True) ** 2).sum()
    if chance_of_a_tie**n_repeats > _MAX_CHANCE:
        return False
    if column.dtype.kind not in "iuf":
        return True
    if (column.dropna() % 1).any():
        return False
    ranks = pd.DataFrame({"column": column.to_numpy(), "witness": witness.to_numpy()}).corr("spearman")
    return not abs(ranks.iloc[0, 1]) > _MAX_CORRELATION
