"""A set of spectra with their axis and their samples' lab values."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, first_rows
from spectra._utils.ids import POSITION, with_occurrence
from spectra._utils.messages import format_count, format_list, quoted, unknown_column, warn
from spectra._utils.parallel import one_blas_thread
from spectra._utils.results import Result
from spectra.bands import axis
from spectra.bands.quantities import quantity_named
from spectra.formats.writers import write_spectra
from spectra.plots.curves import plot_spectra
from spectra.quality.checks import CheckedScans, check_spectra
from spectra.quality.replicate_spread import ReplicateSpread
from spectra.records.fields import NUMBER, TEXT, Field, Fields, Numbers, TupleOf
from spectra.records.values import TABLE_BY_SAMPLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAME_KEY = "spectra"


class Spectra(Result):
    """Spectra in rows, with the axis and the samples that belong to them.

    Parameters
    ----------
    values : array of shape (n, p)
        Reflectance and transmittance are fractions. `read` converts percent.
    bands : array of p numbers
        In any order: they are sorted, and the values with them.
    unit : "nm" or "cm-1"
    quantity : str
        "reflectance", "absorbance", "transmittance", "kubelka_munk", "counts" or "unknown".
    samples : DataFrame, optional
        Lab values and metadata, indexed by sample id. Rows that share an id are replicate scans.

    Examples
    --------
    >>> Spectra([[0.3, 0.2]], [600, 500]).values
    array([[0.2, 0.3]])
    """

    _fields: ClassVar[Fields] = (
        Field("values", Numbers("spectra", "bands")),
        Field("bands", Numbers("bands")),
        Field("unit", TEXT),
        Field("quantity", TEXT),
        Field("breaks", TupleOf(NUMBER)),
        Field("samples", TABLE_BY_SAMPLE),
    )

    def __init__(
        self,
        values: Any,
        bands: Any,
        *,
        unit: str = "nm",
        quantity: str = "reflectance",
        samples: pd.DataFrame | None = None,
    ) -> None:
        ids = values.index if isinstance(values, pd.DataFrame) else None
        values, bands = np.atleast_2d(np.asarray(values, float)), np.array(bands, float)
        if values.ndim != 2 or bands.ndim != 1 or values.shape[1] != len(bands) or not len(bands):
            raise ValueError(
                f"Values of shape {values.shape} do not go with {bands.size} bands. "
                "Give a row for each spectrum and a column for each band."
            )
        if not np.isfinite(bands).all():
            raise ValueError("Every band needs a wavelength or wavenumber, but some are missing.")
        bands, self.unit = axis.resolve_unit(bands, unit)
        if (np.diff(bands) <= 0).any():
            order = np.argsort(bands)
            values, bands = values.take(order, axis=1), bands[order]
        if len(repeated := bands[1:][np.diff(bands) == 0]):
            raise ValueError(
                f"Band {format_list(map(axis.band_label, repeated), quote=False)} is there twice. Keep one."
            )
        if samples is None:
            samples = pd.DataFrame(index=pd.RangeIndex(len(values), name=POSITION) if ids is None else ids)
        samples = pd.DataFrame(samples).copy()
        if len(samples) != len(values):
            raise ValueError(
                f"There are {len(values)} spectra but {len(samples)} rows of samples. "
                "To join lab values by sample id, use read(..., lab=...)."
            )
        if ids is not None and not ids.equals(samples.index) and ids.nlevels == samples.index.nlevels == 1:
            order = with_occurrence(samples.index).get_indexer(with_occurrence(ids))
            samples = samples.iloc[order] if order.min() >= 0 else samples
        self.values: Array = values
        self.bands: Array = bands
        self.quantity = quantity_named(quantity)
        self.samples = samples
        self.breaks: tuple[float, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.bands)

    @property
    def runs(self) -> list[slice]:
        """The stretches of bands between gaps."""
        return axis.unbroken_runs(self.bands, self.breaks)

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __getitem__(self, rows: Any) -> "Spectra":
        if isinstance(rows, tuple):
            if any(rest is not Ellipsis and not _is_everything(rest) for rest in rows[1:]):
                raise ValueError("Spectra are indexed by row. Choose bands with Trim or DropBands.")
            rows = rows[0]
        if isinstance(rows, pd.Series) and rows.dtype == bool:
            rows = self._mask_in_own_order(rows)
        if not isinstance(rows, slice):
            rows = np.atleast_1d(rows) if np.size(rows) else np.array([], int)
            if rows.dtype.kind not in "biu":
                raise ValueError(
                    f"Spectra are indexed by position, slice or mask, not by {format_list(rows.tolist())}. "
                    "Lab "
                    "values are in .samples, and spectra[spectra.samples.index.isin(ids)] picks samples by "
                    "id."
                )
        return self.replace(values=self.values[rows], samples=self.samples.iloc[rows])

    def _mask_in_own_order(self, mask: pd.Series) -> pd.Series:
        ids = self.samples.index
        shuffled = not mask.index.equals(ids) and mask.index.is_unique and ids.isin(mask.index).all()
        return mask.reindex(ids) if shuffled else mask

    def replace(self, **changes: Any) -> "Spectra":
        """A copy with some attributes exchanged, unchecked."""
        changed = copy.copy(self)
        vars(changed).update({"samples": self.samples.copy(deep=False)} | changes)
        return changed

    def keep_bands(self, keep: Array) -> "Spectra":
        """Only the bands in a mask, or at ascending positions. The axis remembers where it was cut."""
        keep = np.flatnonzero(keep) if keep.dtype == bool else keep
        if len(keep) == len(self.bands):
            return self.replace()
        breaks = axis.breaks_after_keeping(self.bands, self.runs, keep)
        return self.replace(values=self.values.take(keep, axis=1), bands=self.bands[keep], breaks=breaks)

    def column(self, name: Any) -> pd.Series:
        if name not in self.samples:
            raise unknown_column(name, self.samples.columns)
        return self.samples[name]

    def _describe_first(self, mask: Array) -> str:
        """Name the first value in a mask, for an error."""
        row, band = np.unravel_index(np.argmax(mask), mask.shape)
        value = "NaN" if np.isnan(self.values[row, band]) else f"{self.values[row, band]:.4g}"
        return f"sample {quoted(self.samples.index[row])} has {value} at {self.bands[band]:g} {self.unit}"

    def _require_finite(self, caller: str) -> None:
        # One product finds any NaN or infinity without a mask as large as the data.
        # It runs on one thread: BLAS's own would go on spinning, and slow the next step down.
        with np.errstate(invalid="ignore", over="ignore"), one_blas_thread():
            suspect = not np.isfinite(self.values @ np.ones(len(self.bands))).all()
        if suspect and (bad := ~np.isfinite(self.values)).any():
            raise ValueError(
                f"{caller} needs a number at every band, but {self._describe_first(bad)}. "
                "Leave that sample out, or remove the bands with Trim or DropBands."
            )

    def average_replicates(self) -> "Spectra":
        """One mean spectrum for each sample id.

        `.samples` gains `n_scans` and `replicate_sd`, the standard deviation between a sample's scans as a
        root mean square over the bands. Columns that differ between scans list their values.
        """
        scans = ReplicateSpread(self.values, self.samples.index)
        if self.samples.index.is_unique:
            warn(
                "No two rows share a sample id, so nothing was averaged. For scans named like 'A12_rep2', "
                "use read(..., id_pattern='(.*)_rep'), or join a lab table."
            )
        notes, codes = self.notes + tuple(map(warn, scans.notes())), scans.codes
        grouped = self.samples.groupby(codes)
        samples = grouped.first().set_axis(self.samples.index[first_rows(codes)])
        for name in self.samples.columns[(grouped.nunique() > 1).any()]:
            samples[name] = grouped[name].agg(lambda cells: "; ".join(map(str, cells.unique()))).to_numpy()
        samples["n_scans"], samples["replicate_sd"] = scans.counts, scans.spread
        return self.replace(values=scans.means, samples=samples, notes=notes)

    def to_frame(self, *, samples: bool = True) -> pd.DataFrame:
        """A table of the samples' columns (unless `samples=False`) and then a column for each band."""
        frame = pd.DataFrame(self.values, index=self.samples.index, columns=self.bands, copy=True)
        if samples and len(self.samples.columns):
            frame = pd.concat([self.samples, frame], axis=1)
        # pandas keeps attrs through arithmetic, so one band's values show whether they still hold.
        middle = len(self.bands) // 2
        frame.attrs[FRAME_KEY] = {
            "unit": self.unit,
            "quantity": self.quantity,
            "breaks": self.breaks,
            "n_bands": len(self.bands),
            "probe": (float(self.bands[middle]), self.values[:, middle].astype("<f4").tobytes().hex()),
        }
        return frame

    def plot(self, color: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the spectra, coloured by a column of `.samples` or by an array."""
        colors = self.column(color) if isinstance(color, str) else None if color is None else pd.Series(color)
        return plot_spectra(self.values, self.bands, self.runs, self.unit, self.quantity, colors, ax)

    def check(self) -> pd.DataFrame:
        """A table of what to look at before modelling: detector steps, noise, duplicates and outliers."""
        return check_spectra(
            CheckedScans(self.values, self.bands, self.runs, self.unit, self.quantity, self.samples)
        )

    def save(self, path: str | Path) -> None:
        """Write CSV, TSV, Excel (.xlsx) or an ENVI library (.sli), by the path's suffix."""
        write_spectra(Path(path), self.values, self.bands, self.unit, self.quantity, self.samples)

    def _title(self) -> str:
        distinct = self.samples.index.nunique()
        scans = f"{len(self):,} {'spectrum' if len(self) == 1 else 'spectra'}"
        scans += f" of {format_count(distinct, 'sample')}" if distinct < len(self) else ""
        bands = format_count(len(self.bands), "band")
        return f"{scans}: {self.quantity}, {bands}, {axis.describe_runs(self.bands, self.runs, self.unit)}"

    def _tables(self) -> dict[str, Any]:
        return {"The first samples": self.samples.head()} if len(self.samples.columns) else {}


def _is_everything(key: Any) -> bool:
    return isinstance(key, slice) and key == slice(None)
