"""Turn Spectra, arrays and DataFrames with factors into a matrix of numbers, the same way every time."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from spectra._utils.arrays import Array
from spectra._utils.ids import spelled_alike
from spectra._utils.messages import format_list, quoted, warn
from spectra._utils.missing import MISSING_CODES
from spectra.bands.axis import band_label
from spectra.core.frames import (
    as_spectra,
    band_columns,
    frame_numbers,
    holds_spectra,
    is_unlabelled_frame,
    refuse_path,
)
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.records.fields import BOOLEAN, TEXT, Field, Fields, ListOf, Nullable, Numbers
from spectra.records.values import LABELS
from spectra.samples.alignment import ids_of


@dataclass
class Design:
    """The predictors of a fit: a label for each, the levels of the factors, and the axis of spectra.

    `levels` has an entry for each label: None for a number. `order` puts ascending bands into the order of
    a DataFrame's columns, so that coefficients line up with what the user holds.
    """

    labels: list[Any]
    levels: list[list[str] | None] = field(default_factory=list)
    named: bool = True
    input_spec: InputSpec | None = None
    order: Array | None = None

    _fields: ClassVar[Fields] = (
        Field("labels", LABELS),
        Field("levels", ListOf(Nullable(ListOf(TEXT)))),
        Field("named", BOOLEAN),
        Field("order", Nullable(Numbers(None, kind="i"))),
    )

    @classmethod
    def learn(cls, X: Any, caller: str) -> tuple["Design", Array]:
        if holds_spectra(X):
            return cls._of_spectra(X, caller)
        X = _series_as_frame(X)
        if not isinstance(X, pd.DataFrame):
            values = _array_numbers(X, caller)
            return cls(list(range(values.shape[1])), named=False), values
        if X.columns.has_duplicates:
            raise ValueError(
                f"The column {format_list(X.columns[X.columns.duplicated()])} is there twice. Rename one."
            )
        if not X.shape[1]:
            raise ValueError(f"{caller} needs at least one column, but the table has none.")
        levels = [None if dtype.kind in "iuf" else _levels(X[label]) for label, dtype in X.dtypes.items()]
        design = cls(list(X.columns), levels if any(level is not None for level in levels) else [])
        return design, design.encode(X, caller)

    @classmethod
    def _of_spectra(cls, X: Any, caller: str) -> tuple["Design", Array]:
        spectra = as_spectra(X, caller)
        spectra._require_finite(caller)
        design = cls(spectra.bands.tolist(), input_spec=InputSpec.of(spectra))
        if isinstance(X, pd.DataFrame) and (columns := band_columns(X)):
            design.labels = list(X.columns[columns.positions])
            if (np.diff(columns.bands) < 0).any():
                design.order = np.argsort(np.argsort(columns.bands))
            if is_unlabelled_frame(X) and len(spectra.samples.columns):
                warn(
                    f"{caller} uses the bands of this table and not {format_list(spectra.samples.columns)}. "
                    "To use other columns as predictors too, pass an array."
                )
        return design, design._ordered(spectra.values)

    def _ordered(self, values: Array) -> Array:
        return values if self.order is None else values[:, self.order]

    def encode(self, X: Any, caller: str) -> Array:
        X = _series_as_frame(X)
        if self.input_spec and (isinstance(X, Spectra) or (isinstance(X, pd.DataFrame) and band_columns(X))):
            spectra = self.input_spec.conform(X, caller)
            spectra._require_finite(caller)
            return self._ordered(spectra.values)
        if isinstance(X, Spectra) and self.named:
            X = X.to_frame()
        if isinstance(X, pd.DataFrame) and self.named and not self.input_spec:
            return self._encode_frame(X, caller)
        if self.levels:
            raise ValueError(
                f"{caller} was fitted on a table with factors. Pass a DataFrame with the same columns."
            )
        values = _array_numbers(X, caller)
        if values.shape[1] != len(self.labels):
            raise ValueError(
                f"X has {values.shape[1]} features, but {caller} is expecting {len(self.labels)} features as "
                "input."
            )
        if self.input_spec and self.input_spec.quantity != "unknown":
            # An array says nothing of its axis, but percent still shows in its values.
            known = self.input_spec
            known.match_quantity(
                Spectra(values, known.bands, unit=known.unit, quantity=known.quantity), caller
            )
        return values

    def _encode_frame(self, frame: pd.DataFrame, caller: str) -> Array:
        if absent := [label for label in self.labels if label not in frame.columns]:
            raise ValueError(
                f"{caller} was fitted with the columns {format_list(absent)}, which this table lacks."
            )
        frame = frame[self.labels]
        if not self.levels:
            return _finite(frame_numbers(frame), frame.index, self.labels, caller)
        _finite(np.where(frame.isna(), np.nan, 0), frame.index, self.labels, caller)
        parts = [
            frame_numbers(frame[[label]]) if levels is None else _indicators(frame[label], levels)
            for label, levels in zip(self.labels, self.levels, strict=True)
        ]
        return _finite(np.hstack(parts), frame.index, self.columns, caller)

    @property
    def columns(self) -> list[Any]:
        """A label for each column of the matrix; a factor has one for each level but its first."""
        if not self.levels:
            return self.labels
        return [
            name
            for label, levels in zip(self.labels, self.levels, strict=True)
            for name in ([label] if levels is None else [f"{label}[{level}]" for level in levels[1:]])
        ]

    @property
    def factors(self) -> list[Any]:
        return [label for label, levels in zip(self.labels, self.levels, strict=False) if levels]

    @property
    def n_columns(self) -> int:
        return len(self.columns)

    @property
    def symbols(self) -> list[str]:
        """How the columns are written in an equation."""
        if not self.named:
            return [f"x{column}" for column in self.columns]
        return [
            name if isinstance(name, str) and not name[:1].isdigit() else f"X{_number(name)}"
            for name in self.columns
        ]

    @property
    def terms(self) -> list[Array]:
        """The columns of the matrix that belong to each label."""
        if not self.levels:
            return list(np.arange(len(self.labels))[:, None])
        widths = [1 if levels is None else len(levels) - 1 for levels in self.levels]
        return np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])


def _number(name: Any) -> str:
    return band_label(name) if isinstance(name, float) else str(name)


def _series_as_frame(X: Any) -> Any:
    return X.to_frame("x" if X.name is None else X.name) if isinstance(X, pd.Series) else X


def plain_array(X: Any, caller: str) -> Array:
    refuse_path(X, caller)
    return check_array(X, dtype=np.float64, ensure_all_finite=False, estimator=caller)


def _array_numbers(X: Any, caller: str) -> Array:
    values = plain_array(X, caller)
    return _finite(values, ids_of(X), range(values.shape[1]), caller)


def _finite(values: Array, ids: pd.Index, labels: Any, caller: str) -> Array:
    # Two reductions rule out NaN, infinity and the codes for "missing" without a mask.
    if not values.size or (values.min() > max(MISSING_CODES) and values.max() < np.inf):
        return values
    if (bad := ~np.isfinite(values) | np.isin(values, MISSING_CODES)).any():
        row, column = np.argwhere(bad)[0]
        value = "a missing value (NaN)" if np.isnan(values[row, column]) else f"{values[row, column]:g}"
        raise ValueError(
            f"{caller} needs complete data, but sample {quoted(ids[row])} has {value} in column "
            f"{quoted(labels[column])}. Leave out that sample or that column."
        )
    return values


def _levels(column: pd.Series) -> list[str] | None:
    cells = column.dropna()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [str(level) for level in cells.cat.remove_unused_categories().cat.categories]
    if column.dtype.kind in "mM":
        raise ValueError(f"Column {quoted(column.name)} holds times. Turn it into numbers or a category.")
    if pd.api.types.infer_dtype(cells) in ("floating", "integer", "mixed-integer-float", "decimal"):
        return None
    numbers = pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce")
    # Measurements with a stray word among them must not pass for a factor of many levels.
    stray, levels = cells[numbers.isna()].astype(str), sorted(cells.astype(str).unique())
    footnoted = stray.str.fullmatch(r"[<>~≈]?\s*[\d.,]+\s*[*†‡%?]*").any()
    many = 0 < len(stray) < len(cells) / 5 and numbers.nunique() > max(10, len(cells) / 5)
    if numbers.notna().mean() > 0.5 and ((numbers.dropna() % 1 != 0).any() or footnoted or many):
        return None
    if alike := spelled_alike(levels):
        raise ValueError(
            f"{quoted(column.name)} has levels that differ only in letter case or spaces: "
            f"{format_list(alike)}. "
            "Spell them alike or, if they do differ, use .astype('category')."
        )
    return levels


def _indicators(column: pd.Series, levels: list[str]) -> Array:
    codes = pd.Index(levels).get_indexer(column.astype(str))
    if (codes < 0).any():
        raise ValueError(
            f"{quoted(column.name)} has the level {format_list(column[codes < 0].unique())}, which the fit "
            "never "
            f"saw. It knows {format_list(levels)}."
        )
    return (codes[:, None] == np.arange(1, len(levels))).astype(float)
