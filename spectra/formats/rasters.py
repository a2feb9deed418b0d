"""Write a map line by line, as ENVI or GeoTIFF, with its image's georeferencing."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.files import atomic_write
from spectra.formats import envi
from spectra.formats.image import Image

LAYERS = ("prediction", "lower", "upper", "flag")
_GEOTIFF = (".tif", ".tiff")
_PLACE = (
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
Writer = Callable[[int, Array], None]


def check_raster_path(path: Path, image: Image) -> None:
    if path.suffix.lower() not in (".hdr", *_GEOTIFF):
        raise ValueError(f"'{path}' must end in .hdr for ENVI, or in .tif for GeoTIFF.")
    if path.suffix.lower() in _GEOTIFF and not find_spec("rasterio"):
        raise ValueError(
            "GeoTIFF needs the package rasterio. Install it, or write ENVI by ending the name in .hdr."
        )
    written = (
        {path.resolve(), path.resolve().with_suffix(".img")}
        if path.suffix.lower() == ".hdr"
        else {path.resolve()}
    )
    if written & {image.file.data.resolve(), (envi.header_of(image.file.data) or image.file.data).resolve()}:
        raise ValueError(f"Writing '{path}' would overwrite the image itself. Choose another name.")
    if path.suffix.lower() == ".hdr" and path.with_suffix("").is_file():
        raise ValueError(
            f"Programs would take the file '{path.stem}' for the data of '{path}'. Choose another name."
        )


@contextmanager
def raster_writer(path: Path, image: Image) -> Iterator[Writer]:
    with (
        atomic_write(path) as target,
        (_geotiff if path.suffix.lower() in _GEOTIFF else _envi)(target, image) as write,
    ):
        yield write


@contextmanager
def _envi(path: Path, image: Image) -> Iterator[Writer]:
    lines, samples = image.shape
    with path.with_suffix(".img").open("wb") as stream:

        def write(line: int, layers: Array) -> None:
            for number, layer in enumerate(layers):
                stream.seek((number * lines + line) * samples * 4)
                stream.write(layer.astype("<f4").tobytes())

        yield write
    # Joined here, since spectral would put spaces into a coordinate system's text.
    kept = {key: image.file.header[key] for key in _PLACE if key in image.file.header}
    entries = {
        key: f"{{{','.join(value)}}}" if isinstance(value, list) else value for key, value in kept.items()
    }
    entries |= {"band names": list(LAYERS), "data ignore value": "nan"}
    envi.write_header(path, (lines, samples, len(LAYERS)), "<f4", entries)


@contextmanager
def _geotiff(path: Path, image: Image) -> Iterator[Writer]:
    import rasterio

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(image.file.data) as source:
            points, system = source.gcps
            place = (
                {"gcps": points, "crs": system}
                if points
                else {"crs": source.crs, "transform": source.transform}
            )
        form = {"height": image.shape[0], "width": image.shape[1], "count": len(LAYERS), "dtype": "float32"}
        raster = rasterio.open(path, "w", "GTiff", nodata=np.nan, bigtiff="if_safer", **form, **place)
    with raster:
        raster.descriptions = LAYERS
        yield lambda line, layers: raster.write(
            layers, window=((line, line + layers.shape[1]), (0, image.shape[1]))
        )
