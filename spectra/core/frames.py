"""Accept a DataFrame with band headers wherever Spectra are taken, and hand back the same kind."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, quoted
from spectra.bands.axis import resolve_unit
from spectra.bands.headers import MANY_BANDS, BandColumns, find_bands
from spectra.bands.inference import interpret
from spectra.core.spectra import FRAME_KEY, Spectra

# So many columns headed by bare numbers are a sensor's bands; fewer, beside other columns, are predictors.
_MIN_SENSOR_BANDS = 6


class LabValues:
    """Rides in the attrs of a table made from spectra, so that a later step can find its target by name."""

    def __init__(self, samples: pd.DataFrame) -> None:
        self.samples = samples

    def __deepcopy__(self, memo: Any) -> "LabValues":
        return self

    @staticmethod
    def of(X: Any) -> pd.DataFrame | None:
        lab = X.attrs.get("lab") if isinstance(X, pd.DataFrame) else None
        if isinstance(lab, LabValues) and lab.samples.index.equals(X.index):
            return lab.samples
        return None

    @staticmethod
    def behind(X: Any, name: str) -> Any:
        """The table in which to look for a column: `X`, or the lab values behind it if it lacks the name."""
        lab = LabValues.of(X)
        return X if lab is None or name in X else lab


def holds_spectra(X: Any) -> bool:
    """Whether a model's input is spectra, rather than a table of other predictors."""
    if not isinstance(X, pd.DataFrame):
        return isinstance(X, Spectra)
    columns = band_columns(X)
    if columns is None:
        return False
    n_bands = len(columns.bands)
    if n_bands >= MANY_BANDS or n_bands == X.attrs.get(FRAME_KEY, {}).get("n_bands"):
        return True
    has_only_bands = n_bands == X.shape[1] > 1
    headers_are_numbers = all(str(label)[0].isdigit() for label in X.columns[columns.positions])
    return headers_are_numbers and (has_only_bands or n_bands >= _MIN_SENSOR_BANDS)


def is_unlabelled_frame(X: Any) -> bool:
    """Whether `X` is a frame that the user made or recalculated, and so does not say what its values are."""
    if not isinstance(X, pd.DataFrame):
        return False
    columns = band_columns(X)
    if FRAME_KEY not in X.attrs or columns is None:
        return True
    probe_band, probe_values = X.attrs[FRAME_KEY]["probe"]
    original = np.frombuffer(bytes.fromhex(probe_values), "<f4")
    current = frame_numbers(X.iloc[:, columns.positions[columns.bands == probe_band]])
    return not np.isin(current[~np.isnan(current)].astype("<f4"), original).all()


def band_columns(frame: pd.DataFrame) -> BandColumns | None:
    if FRAME_KEY in frame.attrs:
        # Frames that we made have bands, and nothing else, as floating-point labels.
        positions = np.flatnonzero([isinstance(label, float) for label in frame.columns])
        if len(positions):
            return BandColumns(positions, frame.columns[positions].to_numpy(float))
    return find_bands(frame.columns)


def refuse_path(X: Any, caller: str) -> None:
    if isinstance(X, str | PathLike):
        raise ValueError(f"{caller} takes spectra, not the name of a file. Pass read({str(X)!r}).")


def as_spectra(X: Any, caller: str) -> Spectra:
    """Spectra with exactly the values of `X`."""
    if isinstance(X, Spectra):
        return X
    refuse_path(X, caller)
    columns = band_columns(X) if isinstance(X, pd.DataFrame) else None
    if columns is None:
        raise ValueError(
            f"{caller} needs to know the wavelengths, but this {type(X).__name__} has none. "
            "Pass Spectra(values, bands), or a DataFrame whose headers are the bands."
        )
    stated = X.attrs.get(FRAME_KEY, {})
    values = frame_numbers(X.iloc[:, columns.positions])
    bands, unit = resolve_unit(columns.bands, stated.get("unit", columns.unit))
    if is_unlabelled_frame(X):
        quantity = interpret(values, bands, unit, columns.quantity, None).quantity
    else:
        quantity = stated["quantity"]
    samples = X.iloc[:, np.setdiff1d(np.arange(X.shape[1]), columns.positions)]
    samples.attrs = {}
    lab = LabValues.of(X)
    if lab is not None and samples.columns.empty:
        samples = lab
    spectra = Spectra(values, bands, unit=unit, quantity=quantity, samples=samples)
    spectra.breaks = tuple(stated.get("breaks", ()))
    return spectra


def frame_numbers(frame: pd.DataFrame) -> Array:
    try:
        return np.ascontiguousarray(frame.to_numpy(float, na_value=np.nan))
    except (TypeError, ValueError):
        raise _text_among_numbers(frame) from None


def _text_among_numbers(frame: pd.DataFrame) -> ValueError:
    is_text = frame.apply(pd.to_numeric, errors="coerce").isna() & frame.notna()
    position = int(is_text.any().to_numpy().argmax())
    cells = frame.iloc[:, position].dropna()
    # Decimal commas are read once the other cells of their column are numbers, so those are named first.
    with_points = cells.astype(str).str.replace(",", ".")
    wrong = cells[pd.to_numeric(with_points, errors="coerce").isna()]
    if wrong.empty:
        wrong = cells[pd.to_numeric(cells, errors="coerce").isna()]
    places = dict.fromkeys(f"sample {quoted(row)} has {cell!r}" for row, cell in wrong.items())
    return ValueError(
        f"Column {quoted(frame.columns[position])} must hold numbers, but "
        f"{format_list(places, quote=False)}. "
        "Correct or empty such cells."
    )


def in_container_of(original: Any, spectra: Spectra) -> Any:
    """`spectra` in the kind of container that `original` is; a frame's bands keep their headers."""
    if isinstance(original, Spectra):
        return spectra
    columns = band_columns(original)
    assert columns is not None
    header_of = dict(zip(columns.bands, original.columns[columns.positions], strict=True))
    frame = spectra.to_frame()
    if len(spectra.bands) >= MANY_BANDS and all(band in header_of for band in spectra.bands):
        frame.columns = pd.Index([*spectra.samples.columns, *(header_of[band] for band in spectra.bands)])
    return frame


def take_rows(X: Any, rows: Array) -> Any:
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[rows]
    return X[rows] if isinstance(X, Spectra) else np.asarray(X)[rows]
