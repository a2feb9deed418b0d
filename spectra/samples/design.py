"""Turn Spectra, arrays and DataFrames with factors into a matrix of numbers, the same way every time."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from spectra._utils.arrays import Array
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
from spectra.samples.factors import factor_levels, indicator_columns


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
        """The design of `X`, and its matrix."""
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
        levels = [
            None if dtype.kind in "iuf" else factor_levels(X[label]) for label, dtype in X.dtypes.items()
        ]
        has_factors = any(column_levels is not None for column_levels in levels)
        design = cls(list(X.columns), levels if has_factors else [])
        return design, design.encode(X, caller)

    @classmethod
    def _of_spectra(cls, X: Any, caller: str) -> tuple["Design", Array]:
        spectra = as_spectra(X, caller)
        spectra._require_finite(caller)
        design = cls(spectra.bands.tolist(), input_spec=InputSpec.of(spectra))
        columns = band_columns(X) if isinstance(X, pd.DataFrame) else None
        if columns:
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
        """The matrix of new samples."""
        X = _series_as_frame(X)
        has_bands = isinstance(X, Spectra) or (isinstance(X, pd.DataFrame) and band_columns(X))
        if self.input_spec and has_bands:
            spectra = self.input_spec.conform(X, caller)
            spectra._require_finite(caller)
            return self._ordered(spectra.values)
        if isinstance(X, Spectra) and self.named:
            X = X.to_frame()
        if isinstance(X, pd.DataFrame) and self.named and not self.input_spec:
            return self._encode_frame(X, caller)
        return self._encode_array(X, caller)

    def _encode_array(self, X: Any, caller: str) -> Array:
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
        spec = self.input_spec
        if spec and spec.quantity != "unknown":
            # An array says nothing of its axis, but percent still shows in its values.
            spec.match_quantity(spec.spectra_of(values), caller)
        return values

    def _encode_frame(self, frame: pd.DataFrame, caller: str) -> Array:
        missing = [label for label in self.labels if label not in frame.columns]
        if missing:
            raise ValueError(
                f"{caller} was fitted with the columns {format_list(missing)}, which this table lacks."
            )
        frame = frame[self.labels]
        if not self.levels:
            return _complete(frame_numbers(frame), frame.index, self.labels, caller)
        _complete(np.where(frame.isna(), np.nan, 0), frame.index, self.labels, caller)
        blocks = []
        for label, levels in zip(self.labels, self.levels, strict=True):
            blocks.append(
                frame_numbers(frame[[label]]) if levels is None else indicator_columns(frame[label], levels)
            )
        return _complete(np.hstack(blocks), frame.index, self.columns, caller)

    @property
    def columns(self) -> list[Any]:
        """A label for each column of the matrix; a factor has one for each level but its first."""
        if not self.levels:
            return self.labels
        columns = []
        for label, levels in zip(self.labels, self.levels, strict=True):
            columns += [label] if levels is None else [f"{label}[{level}]" for level in levels[1:]]
        return columns

    @property
    def factors(self) -> list[Any]:
        return [label for label, levels in zip(self.labels, self.levels, strict=False) if levels]

    @property
    def n_columns(self) -> int:
        return len(self.columns)

    @property
    def symbols(self) -> list[str]:
        """How the columns are written in an equation."""
        return [_symbol(column) if self.named else f"x{column}" for column in self.columns]

    @property
    def terms(self) -> list[Array]:
        """The columns of the matrix that belong to each label."""
        if not self.levels:
            return list(np.arange(len(self.labels))[:, None])
        widths = [1 if levels is None else len(levels) - 1 for levels in self.levels]
        return np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])


def _series_as_frame(X: Any) -> Any:
    if isinstance(X, pd.Series):
        return X.to_frame("x" if X.name is None else X.name)
    return X


def plain_array(X: Any, caller: str) -> Array:
    refuse_path(X, caller)
    return check_array(X, dtype=np.float64, ensure_all_finite=False, estimator=caller)


def _array_numbers(X: Any, caller: str) -> Array:
    values = plain_array(X, caller)
    return _complete(values, ids_of(X), range(values.shape[1]), caller)


def _complete(values: Array, ids: pd.Index, labels: Any, caller: str) -> Array:
    """The values, once none is found missing."""
    # Two reductions rule out NaN, infinity and the codes for "missing" without a mask.
    if not values.size or (values.min() > max(MISSING_CODES) and values.max() < np.inf):
        return values
    is_missing = ~np.isfinite(values) | np.isin(values, MISSING_CODES)
    if is_missing.any():
        row, column = np.argwhere(is_missing)[0]
        value = "a missing value (NaN)" if np.isnan(values[row, column]) else f"{values[row, column]:g}"
        raise ValueError(
            f"{caller} needs complete data, but sample {quoted(ids[row])} has {value} in column "
            f"{quoted(labels[column])}. Leave out that sample or that column."
        )
    return values


def _symbol(label: Any) -> str:
    if isinstance(label, float):
        return f"X{band_label(label)}"
    if isinstance(label, str) and not label[:1].isdigit():
        return label
    return f"X{label}"
