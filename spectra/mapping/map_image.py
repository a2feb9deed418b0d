"""Apply a model to every bare-soil pixel of an image."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array, chunks
from spectra._utils.parallel import limit_threads, one_blas_thread
from spectra._utils.progress import progress
from spectra.formats.image import Image
from spectra.formats.rasters import check_raster_path, raster_writer
from spectra.mapping.bare_soil import MASKS
from spectra.mapping.map_lines import FLAG, PREDICTION, map_lines
from spectra.mapping.map_plan import MapPlan, plan_map
from spectra.mapping.soil_map import SoilMap

# A block of lines is one job for a worker.
_MAX_BLOCK_VALUES = 12_000_000
_MAX_BLOCK_PIXELS = 60_000
_MAX_PREVIEW_SIDE = 1000


def map_image(
    model: Any,
    image: str | Path,
    out: str | Path,
    *,
    coverage: float = 0.9,
    scale: float | str | None = None,
    offset: float | None = None,
    bare_soil: bool = True,
    n_jobs: int = -1,
) -> SoilMap:
    r"""Write a raster of the prediction, its lower and upper bound, and the flag (0 or 1).

    Masked pixels are NaN. The image is read in blocks, so it need not fit into memory.

    Parameters
    ----------
    model : estimator or Pipeline
        Fitted on spectra at the image's bands, as `to_sensor` gives them.
    image : str or Path
        Surface reflectance: a GeoTIFF (which needs rasterio), an ENVI cube, or its header.
    out : str or Path
        The raster to write, ending in .hdr for ENVI, or in .tif for GeoTIFF. It replaces an earlier map,
        but no other image.
    coverage : float
        The share of true values that should lie between the bounds.
    scale : float or str, optional
        The number that stands for a reflectance of 1. By default the file's, or else judged by the values.
        A number below 1 is a multiplier, such as Landsat's 0.0000275.
    offset : float, optional
        What to add, in place of the file's own offsets. It is added to the stored numbers, as Sentinel-2's
        -1000 is; or, if it lies between -1 and 1, to the reflectance, as Landsat's -0.2 is. Stored numbers
        of these satellites need it, unless the file states it.
    bare_soil : bool
        Mask vegetation, crop residue, water, snow and shadow. Pixels without data are always masked.
    n_jobs : int
        How many blocks are mapped at once; -1 uses all cores. They go through joblib: to threads, or to
        the backend that is active.

    Returns
    -------
    SoilMap
        The raster's `path`, a count of the `pixels` that were mapped, masked and flagged, and a `plot`.

    See Also
    --------
    to_sensor : Bring a library to the image's bands.

    Examples
    --------
    The example soils, laid out as a small Sentinel-2 scene:

    >>> import tempfile
    >>> from pathlib import Path
    >>> import spectra as sp
    >>> soils = sp.to_sensor(sp.example(), "sentinel-2a")
    >>> model = sp.PLS(4).fit(soils, "som")
    >>> bands = ", ".join(map(str, soils.bands))
    >>> header = "ENVI\nlines = 25\nsamples = 5\nbands = 10\ndata type = 4\ninterleave = bip\n"
    >>> header += "byte order = 0\nwavelength = {" + bands + "}\n"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     soils.values.astype("<f4").tofile(f"{folder}/scene.img")
    ...     _ = Path(folder, "scene.hdr").write_text(header)
    ...     soil_map = sp.map_image(model, f"{folder}/scene.hdr", f"{folder}/som.hdr")
    >>> int(soil_map.pixels["mapped"])
    125
    """
    check_share("coverage", coverage)
    opened = Image.open(image)
    out = Path(out)
    check_raster_path(out, opened)
    plan = plan_map(model, opened, scale, offset, coverage, bare_soil)
    preview, pixels = _write_map(plan, out, n_jobs)
    return SoilMap(out, plan, preview, pixels)


def _write_map(plan: MapPlan, out: Path, n_jobs: int) -> tuple[Array, pd.Series]:
    """Map and write block after block. Only a thinned preview and the counts of pixels are kept."""
    n_lines, width = plan.image.shape
    block_pixels = min(_MAX_BLOCK_PIXELS, _MAX_BLOCK_VALUES // len(plan.columns))
    stored_together = plan.image.source.lines_per_block
    n_together = max(1, block_pixels // (width * stored_together))
    blocks = list(chunks(n_lines, 1, n_together * stored_together))
    stride = math.ceil(max(n_lines, width) / _MAX_PREVIEW_SIDE)

    previews = []
    counts = np.zeros(len(MASKS), int)
    n_flagged = 0
    with raster_writer(out, plan.image) as write, one_blas_thread(), limit_threads(n_jobs):
        workers = Parallel(n_jobs, prefer="threads", return_as="generator")
        results = workers(delayed(map_lines)(plan, block, block_pixels) for block in blocks)
        results = progress(results, "Blocks", len(blocks))
        for block, (layers, block_counts) in zip(blocks, results, strict=True):
            write(block.start, layers)
            previews.append(_thin(layers, block.start, stride))
            counts += block_counts
            n_flagged += int(np.count_nonzero(layers[FLAG] == 1))
    pixels = pd.Series([*counts, n_flagged], [*MASKS, "flagged"], name="pixels")
    return np.concatenate(previews, axis=1), pixels


def _thin(layers: Array, first_line: int, stride: int) -> Array:
    """A block's predictions and flags at every `stride`-th line and pixel of the whole image."""
    lines_to_skip = -first_line % stride
    return layers[[PREDICTION, FLAG], lines_to_skip::stride, ::stride]
