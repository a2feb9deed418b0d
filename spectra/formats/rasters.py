"""Write a map line by line, as ENVI or GeoTIFF, with its image's georeferencing."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.files import atomic_write
from spectra.formats import envi
from spectra.formats.image import Image

LAYERS = ("prediction", "lower", "upper", "flag")
_GEOTIFF_SUFFIXES = (".tif", ".tiff")
_ENVI_DTYPE = "<f4"
_GEOREFERENCING_KEYS = (
    "map info",
    "coordinate system string",
    "projection info",
    "geo points",
    "rpc info",
    "pixel size",
    "x start",
    "y start",
)
# Takes the first line of a block, and its (layers, lines, samples).
BlockWriter = Callable[[int, Array], None]


def check_raster_path(path: Path, image: Image) -> None:
    """Refuse a name that the map of `image` cannot be written to, before any work is done."""
    is_envi = path.suffix.lower() == ".hdr"
    is_geotiff = path.suffix.lower() in _GEOTIFF_SUFFIXES
    if not (is_envi or is_geotiff):
        raise ValueError(f"'{path}' must end in .hdr for ENVI, or in .tif for GeoTIFF.")
    if is_geotiff and not find_spec("rasterio"):
        raise ValueError(
            "GeoTIFF needs the package rasterio. Install it, or write ENVI by ending the name in .hdr."
        )

    map_files = {path.resolve()}
    if is_envi:
        map_files.add(path.resolve().with_suffix(".img"))
    image_header = envi.find_header(image.file.data) or image.file.data
    if map_files & {image.file.data.resolve(), image_header.resolve()}:
        raise ValueError(f"Writing '{path}' would overwrite the image itself. Choose another name.")
    if is_envi and path.with_suffix("").is_file():
        raise ValueError(
            f"Programs would take the file '{path.stem}' for the data of '{path}'. Choose another name."
        )


@contextmanager
def raster_writer(path: Path, image: Image) -> Iterator[BlockWriter]:
    """Yield a function that writes blocks of the map. The file appears only once it is complete."""
    open_writer = _geotiff_writer if path.suffix.lower() in _GEOTIFF_SUFFIXES else _envi_writer
    with atomic_write(path) as target, open_writer(target, image) as write_block:
        yield write_block


@contextmanager
def _envi_writer(path: Path, image: Image) -> Iterator[BlockWriter]:
    n_lines, n_samples = image.shape
    line_bytes = n_samples * np.dtype(_ENVI_DTYPE).itemsize
    with path.with_suffix(".img").open("wb") as stream:

        def write_block(first_line: int, layers: Array) -> None:
            for number, layer in enumerate(layers):
                stream.seek((number * n_lines + first_line) * line_bytes)
                stream.write(layer.astype(_ENVI_DTYPE).tobytes())

        yield write_block
    entries = _envi_georeferencing(image) | {"band names": list(LAYERS), "data ignore value": "nan"}
    envi.write_header(path, (n_lines, n_samples, len(LAYERS)), _ENVI_DTYPE, entries)


def _envi_georeferencing(image: Image) -> dict[str, Any]:
    entries = {}
    for key in _GEOREFERENCING_KEYS:
        value = image.file.header.get(key)
        if isinstance(value, list):
            # Joined here, since spectral would put spaces into a coordinate system's text.
            entries[key] = "{" + ",".join(value) + "}"
        elif value is not None:
            entries[key] = value
    return entries


@contextmanager
def _geotiff_writer(path: Path, image: Image) -> Iterator[BlockWriter]:
    import rasterio

    n_lines, n_samples = image.shape
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(image.file.data) as source:
            control_points, control_crs = source.gcps
            if control_points:
                georeferencing = {"gcps": control_points, "crs": control_crs}
            else:
                georeferencing = {"crs": source.crs, "transform": source.transform}
        raster = rasterio.open(
            path,
            "w",
            driver="GTiff",
            height=n_lines,
            width=n_samples,
            count=len(LAYERS),
            dtype="float32",
            nodata=np.nan,
            bigtiff="if_safer",
            **georeferencing,
        )

    def write_block(first_line: int, layers: Array) -> None:
        lines = (first_line, first_line + layers.shape[1])
        raster.write(layers, window=(lines, (0, n_samples)))

    with raster:
        raster.descriptions = LAYERS
        yield write_block
