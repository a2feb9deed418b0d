"""How one model applies to one image: worked out, or refused, before any pixel is mapped."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.headers import MANY_BANDS
from spectra.base.assess import assessment
from spectra.base.assessment import Assessment
from spectra.base.regressor import Regressor
from spectra.base.unwrapping import input_spec_of
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.formats.image import Image
from spectra.formats.satellites import SAME_BROAD_BAND
from spectra.mapping.bare_soil import CoverRule
from spectra.mapping.image_scale import to_reflectance_scale

_JUST_BELOW_ZERO = -1e-4


@dataclass
class MapPlan:
    """All that a worker needs to map some lines.

    `columns` are the image's bands that are read. If `is_direct`, they are the model's own, in its order,
    and go to it unchecked. A pixel is masked unless it is above 0 at the bands `must_be_positive`.
    """

    model: Any
    image: Image
    scale: float
    coverage: float
    bare_soil: bool
    cover: CoverRule
    columns: Array
    is_direct: bool
    must_be_positive: Array
    notes: tuple[str, ...]

    def assess(self, values: Array) -> Assessment:
        """Predictions, intervals and flags for rows of reflectance at `columns`."""
        if self.is_direct:
            return self.model._assess_rows(values, self.coverage)
        spectra = Spectra(values, self.image.bands).replace(breaks=self.image.breaks)
        return assessment(self.model, spectra, self.coverage)


def plan_map(
    model: Any,
    image: Image,
    scale: float | str | None,
    offset: float | None,
    coverage: float,
    bare_soil: bool,
) -> MapPlan:
    input_spec = input_spec_of(model)
    cover = CoverRule.for_bands(image.bands)
    image, scale = to_reflectance_scale(image, scale, offset, cover)
    notes = image.notes
    if bare_soil and not cover.sees_vegetation:
        notes += ("The image lacks a red or a near-infrared band, so vegetation is not masked.",)

    bands = _snap_broad_bands(image.bands, input_spec)
    plan = MapPlan(
        model=model,
        # The plan travels to every worker, and should be light.
        image=replace(image, bands=bands, sample=image.sample[:0]),
        scale=scale,
        coverage=coverage,
        bare_soil=bare_soil,
        cover=cover,
        columns=np.arange(len(bands)),
        is_direct=False,
        must_be_positive=np.empty(0, int),
        notes=notes,
    )
    _require_model_fits(plan)

    direct_columns = _direct_columns(model, input_spec, bands)
    if direct_columns is not None:
        return replace(plan, columns=direct_columns, is_direct=True)
    return replace(plan, must_be_positive=np.array(_must_be_positive(plan, plan.columns), int))


def _snap_broad_bands(bands: Array, input_spec: InputSpec | None) -> Array:
    """An image's few broad bands, each moved to the model's centre for the same band."""
    if input_spec is None or max(len(input_spec.bands), len(bands)) >= MANY_BANDS:
        return bands
    distances = np.abs(bands[:, None] - input_spec.bands)  # (image's bands, model's bands)
    nearest = input_spec.bands[distances.argmin(axis=1)]
    is_same_band = np.abs(nearest / bands - 1) < SAME_BROAD_BAND
    snapped = np.where(is_same_band, nearest, bands)
    stay_distinct = (np.diff(snapped) > 0).all()
    return snapped if stay_distinct else bands


def _made_up_soil(bands: Array) -> Array:
    """A rising curve with a ripple. It meets every refusal that does not depend on a pixel."""
    return 0.1 + 0.3 * np.sqrt(bands / 2500) + 0.01 * np.sin(bands / 50)


def _require_model_fits(plan: MapPlan) -> None:
    try:
        plan.assess(_made_up_soil(plan.image.bands)[None])
    except ValueError as error:
        raise ValueError(
            f"This model does not fit the image. {error} For an image, fit on to_sensor(library, image)."
        ) from None


def _direct_columns(model: Any, input_spec: InputSpec | None, bands: Array) -> Array | None:
    """Where a regressor's own bands lie in the image, if it can take the pixels just as they are."""
    if not isinstance(model, Regressor) or input_spec is None:
        return None
    if input_spec.quantity != "reflectance" or input_spec.unit != "nm":
        return None
    columns = np.searchsorted(bands, input_spec.bands).clip(max=len(bands) - 1)
    if not np.array_equal(bands[columns], input_spec.bands):
        return None
    order = model._design.order
    return columns if order is None else columns[order]


def _must_be_positive(plan: MapPlan, columns: Array) -> list[int]:
    """Those of `columns` where the model refuses 0 or less, as a logarithm does. Found by halving."""
    soil = _made_up_soil(plan.image.bands)
    soil[columns] = _JUST_BELOW_ZERO
    try:
        plan.assess(soil[None])
    except ValueError:
        if len(columns) == 1:
            return columns.tolist()
        first_half, second_half = np.array_split(columns, 2)
        return _must_be_positive(plan, first_half) + _must_be_positive(plan, second_half)
    return []
