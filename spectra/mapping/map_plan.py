"""How one model applies to one image: worked out, or refused, before any pixel is mapped."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, chunks
from spectra.bands.headers import MANY_BANDS
from spectra.bands.inference import could_be_counts, scale_named
from spectra.bands.quantities import LARGEST_FRACTION, median_level
from spectra.base.assess import assessment
from spectra.base.assessment import Assessment
from spectra.base.regressor import Regressor
from spectra.base.unwrapping import input_spec_of
from spectra.core.spectra import Spectra
from spectra.formats.image import Image
from spectra.mapping.bare_soil import MAPPED, MASKS, NO_DATA, NOT_POSITIVE, CoverRule

# Makers and programs state the centre of one broad band up to this share apart.
_SAME_BROAD_BAND = 0.012
_VALUES_AT_ONCE, _LEAST_PIXELS = 600_000, 500


@dataclass
class MapPlan:
    """`columns` are the image's bands that are read. If `direct`, they are the model's own, in its order."""

    model: Any
    image: Image
    scale: float
    coverage: float
    bare_soil: bool
    cover: CoverRule
    columns: Array
    direct: bool
    must_be_positive: Array
    notes: tuple[str, ...]

    @classmethod
    def make(cls, model: Any, image: Image, scale: Any, coverage: float, bare_soil: bool) -> "MapPlan":
        known, cover, sample = input_spec_of(model), CoverRule.for_bands(image.bands), image.sample
        quantity, stated = image.file.stated()
        if quantity not in (None, "reflectance"):
            raise ValueError(
                f"The image's header says that it holds {quantity}. Correct it to surface reflectance first."
            )
        notes = image.notes
        if scale is None and stated is None:
            scale = _scale(sample, image, cover)
            notes += (
                f"Scale: {scale:,g} stands for a reflectance of 1, judged by the values. If not, give "
                "scale=.",
            )
        scale = scale_named(stated if scale is None else scale)  # type: ignore[arg-type]
        if len(sample) and not 0.005 < (level := median_level(sample) / scale) <= LARGEST_FRACTION:
            raise ValueError(
                f"With a scale of {scale:,g} the image's median reflectance would be {level:.3g}. "
                "Give the number that stands for a reflectance of 1 as scale=."
            )
        if bare_soil and not cover.sees_vegetation:
            notes += ("The image lacks a red or a near-infrared band, so vegetation is not masked.",)
        if known and max(len(known.bands), len(image.bands)) < MANY_BANDS:
            nearest = known.bands[np.abs(image.bands[:, None] - known.bands).argmin(axis=1)]
            snapped = np.where(np.abs(nearest / image.bands - 1) < _SAME_BROAD_BAND, nearest, image.bands)
            image = replace(image, bands=snapped) if (np.diff(snapped) > 0).all() else image
        # The plan travels to every worker, and should be light.
        image, everything = replace(image, sample=sample[:0]), np.arange(len(image.bands))
        plan = cls(model, image, scale, coverage, bare_soil, cover, everything, False, everything[:0], notes)
        # A made-up soil meets every refusal that does not depend on a pixel.
        soil = 0.1 + 0.3 * np.sqrt(image.bands / 2500) + 0.01 * np.sin(image.bands / 50)
        try:
            plan._assess(soil[None])
        except ValueError as error:
            raise ValueError(
                f"This model does not fit the image. {error} For an image, fit on to_sensor(library, image)."
            ) from None
        if isinstance(model, Regressor) and known and known.quantity == "reflectance" and known.unit == "nm":
            at = np.searchsorted(image.bands, known.bands).clip(max=len(image.bands) - 1)
            if np.array_equal(image.bands[at], known.bands):
                return replace(
                    plan, columns=at if model._design.order is None else at[model._design.order], direct=True
                )
        plan.must_be_positive = np.array(plan._refusing(soil, everything), int)
        return plan

    def _refusing(self, soil: Array, bands: Array) -> list[int]:
        """The bands where the model cannot take a value of 0 or below, as a logarithm cannot; found by
        halving.
        """
        with suppress(ValueError):
            self._assess(np.where(np.isin(np.arange(len(soil)), bands), -1e-4, soil)[None])
            return []
        return (
            bands.tolist()
            if len(bands) == 1
            else [at for half in np.array_split(bands, 2) for at in self._refusing(soil, half)]
        )

    def _assess(self, values: Array) -> Assessment:
        if self.direct:
            return self.model._assess_rows(values, self.coverage)
        spectra = Spectra(values, self.image.bands).replace(breaks=self.image.breaks)
        return assessment(self.model, spectra, self.coverage)

    def map_lines(self, lines: slice) -> tuple[Array, Array]:
        """The layers for some lines, which are read here, and how many pixels have each code of MASKS."""
        block = self.image.file.cube()[lines]
        codes = self.cover(self.image.pixels(block, self.cover.columns, self.scale), bare_soil=self.bare_soil)
        layers, width = np.full((4, len(codes)), np.nan, np.float32), block.shape[1]
        budget = max(_VALUES_AT_ONCE, _LEAST_PIXELS * len(self.columns))
        for part in chunks(len(block), width * len(self.columns), budget):
            pixels = slice(part.start * width, part.stop * width)
            if (codes[pixels] == MAPPED).any():
                self._fill(
                    self.image.pixels(block[part], self.columns, self.scale), codes[pixels], layers[:, pixels]
                )
        return layers.reshape(4, -1, width), np.bincount(codes, minlength=len(MASKS))

    def _fill(self, values: Array, codes: Array, layers: Array) -> None:
        with np.errstate(invalid="ignore"):
            codes[~np.isfinite(values @ np.ones(values.shape[1]))] = NO_DATA
        if len(self.must_be_positive):
            codes[(codes == MAPPED) & (values[:, self.must_be_positive].min(axis=1) <= 0)] = NOT_POSITIVE
        if (kept := codes == MAPPED).any():
            if not kept.all():
                values = values[kept] if values.flags.c_contiguous else values.T.compress(kept, axis=1).T
            try:
                found = self._assess(values)
            except ValueError:
                # Only a pixel's own values can be at fault by now, as when smoothing carries one below 0.
                self._fill_by_halves(values, np.flatnonzero(kept), codes, layers)
                return
            layers[:, slice(None) if kept.all() else kept] = (
                found.prediction,
                found.lower,
                found.upper,
                found.flags > 0,
            )

    def _fill_by_halves(self, values: Array, pixels: Array, codes: Array, layers: Array) -> None:
        if len(pixels) == 1:
            codes[pixels] = NOT_POSITIVE
            return
        for half in np.array_split(np.argsort(values.min(axis=1)), 2):
            some_codes, some_layers = codes[pixels[half]], layers[:, pixels[half]]
            self._fill(values[half], some_codes, some_layers)
            codes[pixels[half]], layers[:, pixels[half]] = some_codes, some_layers


def _scale(sample: Array, image: Image, cover: CoverRule) -> float:
    if not len(sample):
        raise ValueError(
            "The image's scale cannot be told, since nearly all of it is empty. Give it as scale=."
        )
    if (level := median_level(sample)) <= LARGEST_FRACTION:
        return 1.0
    bare = sample[~cover.green_plants(sample[:, cover.columns]) & np.isfinite(sample).all(axis=1)]
    top = np.nanpercentile(np.fmax.reduce(sample[:, cover.columns], axis=1), 95)
    radiance = len(bare) > 0.2 * len(sample) and could_be_counts(np.median(bare, axis=0), image.bands)
    if not radiance and 3 <= level <= 80 and np.dtype(image.file.dtype).kind == "f":
        return 100.0
    if not radiance and 300 <= level <= 8000 and top > 1000 * LARGEST_FRACTION:
        return 10_000.0
    raise ValueError(
        "The image's scale cannot be told: its header has no 'reflectance scale factor', and its values lie "
        f"around {level:.4g}{', in the shape of radiance or counts' if radiance else ''}. If they are "
        "reflectance, give the number that stands for 1 as scale=."
    )
