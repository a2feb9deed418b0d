"""Carry an image's place on Earth over to its map, from either format to either."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from spectra.formats.envi import EnviFile
from spectra.formats.envi_header import EnviHeader
from spectra.formats.geotiff import GeoTiff, open_raster
from spectra.formats.image_source import ImageSource

_ENVI_KEYS = (
    "map info",
    "coordinate system string",
    "projection info",
    "geo points",
    "rpc info",
    "pixel size",
    "x start",
    "y start",
)
# ENVI's geo points are latitudes and longitudes.
_LATITUDE_LONGITUDE = "EPSG:4326"
# The order of 'rpc info': ten numbers, then four sets of twenty coefficients.
_RPC_NUMBERS = (
    *("line_off", "samp_off", "lat_off", "long_off", "height_off"),
    *("line_scale", "samp_scale", "lat_scale", "long_scale", "height_scale"),
)
_RPC_COEFFICIENTS = ("line_num_coeff", "line_den_coeff", "samp_num_coeff", "samp_den_coeff")


def geotiff_georeferencing(source: ImageSource) -> dict[str, Any]:
    """Arguments for `rasterio.open`."""
    if isinstance(source, EnviFile):
        return _from_envi_entries(_header_entries(source.header))
    options = _read_georeferencing(source.data, "GTiff")
    if not options and isinstance(source, GeoTiff) and source.header is not None:
        return _from_envi_entries(_header_entries(source.header))
    return options


def envi_georeferencing(source: ImageSource) -> dict[str, str]:
    """Entries for an ENVI header."""
    if isinstance(source, EnviFile):
        return _header_entries(source.header)
    options = geotiff_georeferencing(source)
    entries: dict[str, str] = {}
    if "transform" in options:
        entries |= _map_info(options["crs"], options["transform"])
    if "gcps" in options:
        entries["geo points"] = _geo_points(options["gcps"], options["crs"])
    if "rpcs" in options:
        entries["rpc info"] = _rpc_info(options["rpcs"])
    return entries


def _header_entries(header: EnviHeader) -> dict[str, str]:
    return {key: header.entries[key] for key in _ENVI_KEYS if key in header.entries}


def _read_georeferencing(path: Path, driver: str) -> dict[str, Any]:
    options = {}
    with open_raster(path, driver=driver) as raster:
        control_points, control_crs = raster.gcps
        if not raster.transform.is_identity:
            options = {"crs": raster.crs, "transform": raster.transform}
        elif control_points:
            options = {"crs": control_crs or _LATITUDE_LONGITUDE, "gcps": control_points}
        if raster.rpcs:
            options["rpcs"] = raster.rpcs
    return options


def _from_envi_entries(entries: dict[str, str]) -> dict[str, Any]:
    """GDAL interprets the entries, on a stand-in of one pixel: it cannot open every cube that we can."""
    lines = ["ENVI", "samples = 1", "lines = 1", "bands = 1", "data type = 1", "byte order = 0"]
    lines += [f"{key} = {value}" for key, value in entries.items()]
    with tempfile.TemporaryDirectory() as folder:
        stand_in = Path(folder, "pixel.img")
        # GDAL takes a file of one byte for no image.
        stand_in.write_bytes(bytes(2))
        stand_in.with_suffix(".hdr").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return _read_georeferencing(stand_in, "ENVI")


def _map_info(crs: Any, transform: Any) -> dict[str, str]:
    """GDAL words the entries, for a stand-in of a few pixels."""
    with tempfile.TemporaryDirectory() as folder:
        stand_in = Path(folder, "pixels.img")
        size = {"width": 2, "height": 2, "count": 1, "dtype": "uint8"}
        open_raster(stand_in, "w", driver="ENVI", crs=crs, transform=transform, **size).close()
        entries = _header_entries(EnviHeader.read(stand_in.with_suffix(".hdr")))
    written = _from_envi_entries(entries).get("transform")
    if written is None or not np.allclose(written, transform, rtol=1e-9, atol=1e-9):
        raise ValueError(
            "An ENVI header cannot describe this image's skewed grid. End the map's name in .tif."
        )
    return entries


def _geo_points(control_points: list[Any], crs: Any) -> str:
    from rasterio.warp import transform

    eastings = [point.x for point in control_points]
    northings = [point.y for point in control_points]
    longitudes, latitudes = transform(crs, _LATITUDE_LONGITUDE, eastings, northings)
    numbers = []
    for point, latitude, longitude in zip(control_points, latitudes, longitudes, strict=True):
        # ENVI counts pixels from 1.
        numbers += [point.col + 1, point.row + 1, latitude, longitude]
    return _envi_list(numbers)


def _rpc_info(rpcs: Any) -> str:
    numbers = [getattr(rpcs, name) for name in _RPC_NUMBERS]
    for name in _RPC_COEFFICIENTS:
        numbers += getattr(rpcs, name)
    return _envi_list(numbers)


def _envi_list(numbers: list[float]) -> str:
    return "{" + ",\n ".join(repr(float(number)) for number in numbers) + "}"
