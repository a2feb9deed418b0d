"""Apply a model to every bare-soil pixel of an image."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array, chunks
from spectra._utils.messages import warn
from spectra._utils.parallel import one_blas_thread
from spectra._utils.progress import progress
from spectra._utils.results import Result, with_unit
from spectra.base.unwrapping import final_estimator
from spectra.formats.image import Image
from spectra.formats.rasters import check_raster_path, raster_writer
from spectra.mapping.bare_soil import MASKS
from spectra.mapping.map_plan import MapPlan
from spectra.plots.maps import plot_raster

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLOCK_VALUES, _BLOCK_PIXELS, _PREVIEW = 12_000_000, 60_000, 1000


class SoilMap(Result):
    """The result of `map_image`: the raster's `path`, and `pixels`, a count of those mapped, masked and
    flagged.
    """

    def __init__(self, path: Path, plan: MapPlan, preview: Array, pixels: pd.Series) -> None:
        last = final_estimator(plan.model)
        self.target = with_unit(getattr(last, "target_", "prediction"), getattr(last, "target_unit", None))
        self.path, self.pixels, self.shape, self.notes, self._preview = (
            path,
            pixels,
            plan.image.shape,
            plan.notes,
            preview,
        )
        if not pixels["mapped"]:
            cause = f"most are masked as {pixels.idxmax()}"
            self.notes += (
                warn(f"No pixel was mapped: {cause}. bare_soil=False maps every pixel that has data."),
            )
        elif pixels["flagged"] > pixels["mapped"] / 2:
            self.notes += (
                warn(
                    f"{pixels['flagged'] / pixels['mapped']:.0%} of the mapped pixels are flagged as outside "
                    "the calibration, and may be far off. Add samples from this scene to it."
                ),
            )

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """A quick look at the prediction, with masked and flagged pixels marked."""
        return plot_raster(self._preview, self.shape, self.target, ax)

    def _title(self) -> str:
        return f"Map of {self.target}, {self.shape[0]:,} × {self.shape[1]:,} pixels, in {self.path.name}"

    def _tables(self) -> dict[str, Any]:
        return {"Pixels (the flagged ones are among the mapped)": self.pixels}


def map_image(
    model: Any,
    image: str | Path,
    out: str | Path,
    *,
    coverage: float = 0.9,
    scale: float | str | None = None,
    bare_soil: bool = True,
    n_jobs: int = -1,
) -> SoilMap:
    """Write a raster of the prediction, its lower and upper bound, and the flag (0 or 1).

    Masked pixels are NaN.

    Parameters
    ----------
    model
        Fitted on spectra at the image's bands, as `to_sensor` gives them.
    image
        An ENVI cube of surface reflectance, or its header.
    out
        Ending in .hdr for ENVI, or in .tif for GeoTIFF (which needs rasterio).
    scale
        The number that stands for a reflectance of 1, where the header does not say.
    bare_soil
        Mask vegetation, crop residue, water, snow and shadow. Pixels without data are always masked.
    n_jobs
        Spreads the blocks through joblib: over threads, or over the backend that is active.
    """
    check_share("coverage", coverage)
    opened, out = Image.open(image), Path(out)
    check_raster_path(out, opened)
    plan = MapPlan.make(model, opened, scale, coverage, bare_soil)
    lines, samples = opened.shape
    blocks = list(chunks(lines, samples, min(_BLOCK_PIXELS, _BLOCK_VALUES // len(plan.columns))))
    step, preview, counts, flagged = -(-max(lines, samples) // _PREVIEW), [], np.zeros(len(MASKS), int), 0
    with raster_writer(out, opened) as write, one_blas_thread():
        results = Parallel(n_jobs, prefer="threads", return_as="generator")(
            delayed(plan.map_lines)(block) for block in blocks
        )
        for block, (layers, found) in zip(blocks, progress(results, "Blocks", len(blocks)), strict=True):
            write(block.start, layers)
            preview.append(layers[[0, 3], -block.start % step :: step, ::step])
            counts, flagged = counts + found, flagged + int(np.count_nonzero(layers[3] == 1))
    pixels = pd.Series([*counts, flagged], [*MASKS, "flagged"], name="pixels")
    return SoilMap(out, plan, np.concatenate(preview, axis=1), pixels)
