import numpy as np
import pytest

import spectra as sp


@pytest.fixture
def write_tiff(tmp_path):
    """Writes lines × samples × bands. `attributes` are set on the open file, and `options` open it."""
    rasterio = pytest.importorskip("rasterio")

    def write(cube, name="in.tif", *, tags=None, band_tags=(), mask=None, options=None, **attributes):
        if options is None:
            options = {"crs": "EPSG:32633", "transform": rasterio.Affine(20, 0, 500000, 0, -20, 6200000)}
        size = dict(zip(("height", "width", "count"), cube.shape, strict=True))
        with rasterio.open(tmp_path / name, "w", "GTiff", dtype=cube.dtype, **size, **options) as raster:
            raster.write(cube.transpose(2, 0, 1))
            raster.update_tags(**(tags or {}))
            for band, own_tags in enumerate(band_tags, start=1):
                raster.update_tags(band, **own_tags)
            for attribute, value in attributes.items():
                setattr(raster, attribute, value)
            if mask is not None:
                raster.write_mask(mask)
        return tmp_path / name

    return write


@pytest.fixture
def mapped(tmp_path):
    """Gives the prediction for each pixel of an image."""

    def predictions(model, image, **options):
        sp.map_image(model, image, tmp_path / "map.hdr", bare_soil=False, **options)
        return np.fromfile(tmp_path / "map.img", "<f4").reshape(4, -1)[0]

    return predictions
