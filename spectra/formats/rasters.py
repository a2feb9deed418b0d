"""Write a map line by line, as ENVI or GeoTIFF, with its image's georeferencing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import MAP, MAP_LAYERS
from spectra._utils.files import atomic_write, check_replaceable, is_same_file
from spectra.formats import envi
from spectra.formats.envi_header import write_header
from spectra.formats.georeferencing import envi_georeferencing, geotiff_georeferencing
from spectra.formats.geotiff import open_raster
from spectra.formats.image import Image

_GEOTIFF_SUFFIXES = (".tif", ".tiff")
_ENVI_DTYPE = "<f4"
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
            "GeoTIFF needs the package rasterio: pip install rasterio. Or end the name in .hdr, for ENVI."
        )

    map_files = [path, path.with_suffix(".img")] if is_envi else [path]
    image_files = [image.source.data, envi.find_header(image.source.data) or image.source.data]
    for map_file in map_files:
        if any(is_same_file(map_file, image_file) for image_file in image_files):
            raise ValueError(f"Writing '{path}' would overwrite the image itself. Choose another name.")
        check_replaceable(map_file, MAP)
    if is_envi:
        _refuse_mistaken_data(path, image)


def _refuse_mistaken_data(header: Path, image: Image) -> None:
    """A header describes whichever file has its name."""
    namesake = header.with_suffix(image.source.data.suffix)
    if not is_same_file(namesake, image.source.data):
        namesake = header.with_suffix("")
    if namesake.is_file():
        raise ValueError(
            f"Programs would take the file '{namesake.name}' for the data of '{header}'. Choose another name."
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
    georeferencing = envi_georeferencing(image.source)
    line_bytes = n_samples * np.dtype(_ENVI_DTYPE).itemsize
    with path.with_suffix(".img").open("wb") as stream:

        def write_block(first_line: int, layers: Array) -> None:
            for number, layer in enumerate(layers):
                stream.seek((number * n_lines + first_line) * line_bytes)
                stream.write(layer.astype(_ENVI_DTYPE).tobytes())

        yield write_block
    entries = georeferencing | {"band names": list(MAP_LAYERS), "data ignore value": "nan"}
    write_header(path, (n_lines, n_samples, len(MAP_LAYERS)), _ENVI_DTYPE, entries)


@contextmanager
def _geotiff_writer(path: Path, image: Image) -> Iterator[BlockWriter]:
    n_lines, n_samples = image.shape
    raster = open_raster(
        path,
        "w",
        driver="GTiff",
        height=n_lines,
        width=n_samples,
        count=len(MAP_LAYERS),
        dtype="float32",
        nodata=np.nan,
        bigtiff="if_safer",
        **geotiff_georeferencing(image.source),
    )

    def write_block(first_line: int, layers: Array) -> None:
        lines = (first_line, first_line + layers.shape[1])
        raster.write(layers, window=(lines, (0, n_samples)))

    with raster:
        raster.descriptions = MAP_LAYERS
        yield write_block
