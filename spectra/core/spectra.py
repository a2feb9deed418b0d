"""A set of spectra with their axis and their samples' lab values."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import POSITION, with_occurrence
from spectra._utils.messages import format_count, format_list, quoted, unknown_column, warn
from spectra._utils.parallel import one_blas_thread
from spectra._utils.results import Result
from spectra.bands import axis
from spectra.bands.quantities import quantity_named
from spectra.core.origin import Origin
from spectra.formats.writers import write_spectra
from spectra.plots.curves import plot_spectra
from spectra.quality.checks import CheckedScans, check_spectra
from spectra.quality.replicate_spread import ReplicateSpread
from spectra.records.fields import NUMBER, TEXT, Field, Fields, Numbers, TupleOf
from spectra.records.values import TABLE_BY_SAMPLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The entry of a DataFrame's attrs in which `to_frame` says what the values are.
FRAME_KEY = "spectra"


class Spectra(Result):
    """Spectra in rows, with the axis and the samples that belong to them.

    Rows are chosen by position, slice or mask, as in `soils[soils.samples["depth"] < 20]`.

    Parameters
    ----------
    values : array of shape (n, p)
        Reflectance and transmittance are fractions. `read` converts percent.
    bands : array of p numbers
        In any order: they are sorted, and the values with them.
    unit : "nm" or "cm-1"
        The unit of the bands.
    quantity : str
        "reflectance", "absorbance", "transmittance", "kubelka_munk", "counts" or "unknown".
    samples : DataFrame, optional
        Lab values and metadata, indexed by sample id. Rows that share an id are replicate scans.

    Attributes
    ----------
    values, bands, unit, quantity, samples
        As above, with the bands ascending.
    breaks : tuple of float
        The places on the axis where bands were removed.
    notes : tuple of str
        What `read` inferred or left out.

    See Also
    --------
    read : Spectra from files.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.Spectra([[0.3, 0.2]], [600, 500]).values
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
    _origin: Origin | None = None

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
        values = np.atleast_2d(np.asarray(values, float))
        bands = np.array(bands, float)
        _require_matching_shapes(values, bands)
        bands, self.unit = axis.resolve_unit(bands, unit)
        self.values, self.bands = _in_ascending_order(values, bands)
        self.quantity = quantity_named(quantity)
        self.samples = _samples_for(len(values), ids, samples)
        self.breaks: tuple[float, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """The number of spectra, and that of bands."""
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
            if not all(_means_all_columns(key) for key in rows[1:]):
                raise ValueError("Spectra are indexed by row. Choose bands with Trim or DropBands.")
            rows = rows[0]
        if isinstance(rows, pd.Series) and rows.dtype == bool:
            rows = self._mask_in_own_order(rows)
        if not isinstance(rows, slice):
            rows = np.atleast_1d(rows) if np.size(rows) else np.array([], int)
            if rows.dtype.kind not in "biu":
                raise ValueError(
                    f"Spectra are indexed by position, slice or mask, not by {format_list(rows.tolist())}. "
                    "Lab values are in .samples, and spectra[spectra.samples.index.isin(ids)] picks samples "
                    "by id."
                )
        return self.replace(values=self.values[rows], samples=self.samples.iloc[rows])

    def _mask_in_own_order(self, mask: pd.Series) -> pd.Series:
        ids = self.samples.index
        is_shuffled = not mask.index.equals(ids) and mask.index.is_unique and ids.isin(mask.index).all()
        return mask.reindex(ids) if is_shuffled else mask

    def replace(self, **changes: Any) -> "Spectra":
        """Give a copy with some attributes exchanged.

        Parameters
        ----------
        **changes : dict
            New `values`, `bands`, `quantity` or `samples`. They are not checked, and must fit each other.

        Returns
        -------
        Spectra
            A copy that shares the other arrays.

        Examples
        --------
        >>> import spectra as sp
        >>> soil = sp.Spectra([[0.2, 0.3]], [500, 600])
        >>> soil.replace(values=soil.values * 2).values
        array([[0.4, 0.6]])
        """
        changed = copy.copy(self)
        changed.samples = self.samples.copy(deep=False)
        vars(changed).update(changes)
        return changed

    def keep_bands(self, keep: Array) -> "Spectra":
        """Keep only some bands. The axis remembers where it was cut.

        Parameters
        ----------
        keep : array
            A mask over the bands, or their ascending positions.

        Returns
        -------
        Spectra
            The same samples at those bands.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> soils.keep_bands(soils.bands < 430).shape
        (125, 10)
        """
        if keep.dtype == bool:
            keep = np.flatnonzero(keep)
        if len(keep) == len(self.bands):
            return self.replace()
        breaks = axis.breaks_after_keeping(self.bands, self.runs, keep)
        return self.replace(values=self.values.take(keep, axis=1), bands=self.bands[keep], breaks=breaks)

    def average_replicates(self) -> "Spectra":
        """Give one mean spectrum for each sample id.

        Returns
        -------
        Spectra
            Its `.samples` gains `n_scans` and `replicate_sd`, the standard deviation between a sample's scans
            as a root mean square over the bands. Columns that differ between scans list their values.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.example()[[0, 0, 1]].average_replicates().samples["n_scans"].tolist()
        [2, 1]
        """
        if self.samples.index.is_unique:
            warn(
                "No two rows share a sample id, so nothing was averaged. For scans named like 'A12_rep2', "
                "use read(..., id_pattern='(.*)_rep'), or join a lab table."
            )
        scans = ReplicateSpread(self.values, self.samples.index)
        notes = self.notes + tuple(warn(note) for note in scans.notes())
        by_sample = self.samples.groupby(scans.codes)
        samples = by_sample.first().set_axis(scans.ids)
        for name in self.samples.columns[(by_sample.nunique() > 1).any()]:
            samples[name] = by_sample[name].agg(_list_distinct).to_numpy()
        samples["n_scans"] = scans.counts
        samples["replicate_sd"] = scans.spread
        return self.replace(values=scans.means, samples=samples, notes=notes)

    def to_frame(self, *, samples: bool = True) -> pd.DataFrame:
        """Give the spectra as a table, which works wherever `Spectra` do.

        Parameters
        ----------
        samples : bool
            Put the columns of `.samples` before the bands.

        Returns
        -------
        DataFrame
            By sample id, with a column for each band.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.example().to_frame().columns[:5].tolist()
        ['som', 'ph', 'clay', 420.0, 421.0]
        """
        frame = pd.DataFrame(self.values, index=self.samples.index, columns=self.bands, copy=True)
        if samples and len(self.samples.columns):
            frame = pd.concat([self.samples, frame], axis=1)
        # pandas keeps attrs through arithmetic, so one band's values show whether they still hold.
        middle = len(self.bands) // 2
        probe_values = self.values[:, middle].astype("<f4").tobytes().hex()
        frame.attrs[FRAME_KEY] = {
            "unit": self.unit,
            "quantity": self.quantity,
            "breaks": self.breaks,
            "n_bands": len(self.bands),
            "probe": (float(self.bands[middle]), probe_values),
        }
        return frame

    def plot(self, color: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the spectra.

        Parameters
        ----------
        color : str or array, optional
            A column of `.samples`, or a value for each spectrum.
        ax : Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.example().plot(color="som")
        """
        if isinstance(color, str):
            if color not in self.samples:
                raise unknown_column(color, self.samples.columns)
            color = self.samples[color]
        colors = None if color is None else pd.Series(color)
        return plot_spectra(self.values, self.bands, self.runs, self.unit, self.quantity, colors, ax)

    def check(self) -> pd.DataFrame:
        """List what to look at before modelling: detector steps, noise, duplicates and outliers.

        Returns
        -------
        DataFrame
            A row for each finding, and none for a clean set: `check`, `finding`, `advice`, `n_spectra` and
            the ids of the `samples`.

        Examples
        --------
        >>> import spectra as sp
        >>> "duplicates" in sp.example()[[0, 0, 1]].check()["check"].tolist()
        True
        """
        return check_spectra(
            CheckedScans(self.values, self.bands, self.runs, self.unit, self.quantity, self.samples)
        )

    def save(self, path: str | Path) -> None:
        """Write the spectra so that `read` gives them back.

        Parameters
        ----------
        path : str or Path
            Its suffix chooses the format: .csv, .tsv, .csv.gz, .xlsx, .parquet, or .sli for an ENVI library.
            A file that was read is not replaced, unless it was written in this session and loses nothing.

        Examples
        --------
        >>> import tempfile
        >>> import spectra as sp
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     sp.example()[:3].save(f"{folder}/soils.csv")
        ...     sp.read(f"{folder}/soils.csv").shape
        (3, 2081)
        """
        if self._origin is not None:
            self._origin.refuse_loss(Path(path), len(self), self.bands, list(self.samples.columns))
        write_spectra(
            Path(path), self.values, self.bands, self.unit, self.quantity, self.samples, self.breaks
        )

    def _describe_first(self, mask: Array) -> str:
        """Name the first value in a mask, for an error."""
        row, band = np.unravel_index(np.argmax(mask), mask.shape)
        value = "NaN" if np.isnan(self.values[row, band]) else f"{self.values[row, band]:.4g}"
        return f"sample {quoted(self.samples.index[row])} has {value} at {self.bands[band]:g} {self.unit}"

    def _require_finite(self, caller: str) -> None:
        # One product finds any NaN or infinity without a mask as large as the data.
        # It runs on one thread: BLAS's own would go on spinning, and slow the next step down.
        with np.errstate(invalid="ignore", over="ignore"), one_blas_thread():
            row_sums = self.values @ np.ones(len(self.bands))
        if np.isfinite(row_sums).all():
            return
        not_finite = ~np.isfinite(self.values)
        if not_finite.any():
            raise ValueError(
                f"{caller} needs a number at every band, but {self._describe_first(not_finite)}. "
                "Leave that sample out, or remove the bands with Trim or DropBands."
            )

    def _title(self) -> str:
        scans = "1 spectrum" if len(self) == 1 else f"{len(self):,} spectra"
        n_samples = self.samples.index.nunique()
        if n_samples < len(self):
            scans += f" of {format_count(n_samples, 'sample')}"
        bands = format_count(len(self.bands), "band")
        return f"{scans}: {self.quantity}, {bands}, {axis.describe_runs(self.bands, self.runs, self.unit)}"

    def _tables(self) -> dict[str, Any]:
        return {"The first samples": self.samples.head()} if len(self.samples.columns) else {}


def _require_matching_shapes(values: Array, bands: Array) -> None:
    if values.ndim != 2 or bands.ndim != 1 or values.shape[1] != len(bands) or not len(bands):
        raise ValueError(
            f"Values of shape {values.shape} do not go with {bands.size} bands. "
            "Give a row for each spectrum and a column for each band."
        )
    if not np.isfinite(bands).all():
        raise ValueError("Every band needs a wavelength or wavenumber, but some are missing.")


def _in_ascending_order(values: Array, bands: Array) -> tuple[Array, Array]:
    if (np.diff(bands) <= 0).any():
        order = np.argsort(bands)
        values = values.take(order, axis=1)
        bands = bands[order]
    repeated = [axis.band_label(band) for band in bands[1:][np.diff(bands) == 0]]
    if repeated:
        raise ValueError(f"Band {format_list(repeated, quote=False)} is there twice. Keep one.")
    return values, bands


def _samples_for(n_spectra: int, ids: pd.Index | None, samples: pd.DataFrame | None) -> pd.DataFrame:
    """A copy of `samples`, put in the order of the spectra's own `ids` if it has those."""
    if samples is None:
        return pd.DataFrame(index=pd.RangeIndex(n_spectra, name=POSITION) if ids is None else ids)
    samples = pd.DataFrame(samples).copy()
    if len(samples) != n_spectra:
        raise ValueError(
            f"There are {n_spectra} spectra but {len(samples)} rows of samples. "
            "To join lab values by sample id, use read(..., lab=...)."
        )
    if ids is None or ids.equals(samples.index) or max(ids.nlevels, samples.index.nlevels) > 1:
        return samples
    order = with_occurrence(samples.index).get_indexer(with_occurrence(ids))
    return samples.iloc[order] if order.min() >= 0 else samples


def _means_all_columns(key: Any) -> bool:
    return key is Ellipsis or (isinstance(key, slice) and key == slice(None))


def _list_distinct(cells: pd.Series) -> str:
    return "; ".join(str(cell) for cell in cells.unique())
