"""ENVI and GeoTIFF cubes give the same map, in the same place."""

import numpy as np
import pytest

import spectra as sp
from spectra import transforms as t
from spectra.mapping import map_image
from tests.helpers import close, write_cube

rasterio = pytest.importorskip("rasterio")
pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

BANDS = np.arange(450.0, 2450, 50)
NAMES = [f"{band:g} nm" for band in BANDS]
GEO_POINTS = [1, 1, 55.5, 13.0, 6, 1, 55.5, 13.1, 1, 26, 55.4, 13.0]
RPC_INFO = [12, 2, 55.5, 13, 40, 13, 3, 0.1, 0.2, 500, *(np.arange(80) / 64)]


@pytest.fixture
def library(soils):
    return t.Resample(BANDS, 50).transform(soils)


@pytest.fixture
def model(library):
    return sp.PLS(4).fit(library, "som")


@pytest.fixture
def cube(library):
    return library.values.reshape(25, 5, -1).copy()


@pytest.fixture
def expected(model, library):
    return model.assess(library)["prediction"].to_numpy().copy()


@pytest.mark.parametrize(
    "metadata",
    [
        {"descriptions": NAMES},
        {"descriptions": [f"{band:g}" for band in BANDS]},
        {"descriptions": [f"Band {n} ({band / 1000} Micrometers)" for n, band in enumerate(BANDS)]},
        {"band_tags": [{"wavelength": band / 1000, "wavelength_units": "Micrometers"} for band in BANDS]},
        {"band_tags": [{"ns": "IMAGERY", "CENTRAL_WAVELENGTH_UM": band / 1000} for band in BANDS]},
        {"tags": {"wavelength": "{" + ", ".join(map(str, BANDS)) + "}"}},
    ],
)
def test_a_geotiffs_wavelengths_are_found(model, cube, expected, write_tiff, mapped, metadata):
    close(mapped(model, write_tiff(cube, **metadata)), expected, 1e-5)


def test_gdals_copy_of_a_cube_has_the_same_bands(soils, cube, tmp_path):
    from rasterio.shutil import copy

    image = write_cube(tmp_path / "in.hdr", cube, BANDS, fwhm=[80] * 40, wavelength_units="Nanometers")
    copy(tmp_path / "in.img", tmp_path / "copy.tif", driver="GTiff")
    close(sp.to_sensor(soils, tmp_path / "copy.tif").values, sp.to_sensor(soils, image).values)


def test_tiles_scales_offsets_and_no_data_are_honoured(
    model, cube, expected, write_tiff, mapped, monkeypatch
):
    monkeypatch.setattr(map_image, "_MAX_BLOCK_PIXELS", 15)
    gains = np.linspace(0.001, 0.002, 40)
    offsets = np.linspace(-0.1, 0.1, 40)
    stored = (cube - offsets) / gains
    stored[20, 1, 7] = -9999
    expected[101] = np.nan
    options = {"tiled": True, "blockxsize": 16, "blockysize": 16, "compress": "deflate", "nodata": -9999}
    image = write_tiff(stored, descriptions=NAMES, scales=gains, offsets=offsets, options=options)
    close(mapped(model, image), expected, 1e-5)


def test_a_geotiffs_mask_is_honoured(model, cube, expected, write_tiff, mapped):
    is_valid = np.arange(125) != 7
    image = write_tiff(cube, descriptions=NAMES, mask=is_valid.reshape(25, 5))
    close(mapped(model, image), np.where(is_valid, expected, np.nan), 1e-5)


def test_a_geotiff_that_is_cut_short_is_refused(model, cube, write_tiff, mapped):
    image = write_tiff(cube, descriptions=NAMES)
    image.write_bytes(image.read_bytes()[:20000])
    with pytest.raises(ValueError, match=r"in\.tif"):
        mapped(model, image)


@pytest.mark.parametrize(
    ("data", "given"), [("in.tif", "in.hdr"), ("in.tif", "in.tif"), ("in.img", "in.hdr")]
)
def test_a_tiff_under_an_envi_header_is_read_as_a_tiff(
    model, cube, expected, write_tiff, mapped, tmp_path, data, given
):
    write_cube(tmp_path / "in.hdr", cube, BANDS, file_type="TIFF")
    (tmp_path / "in.img").unlink()
    write_tiff(cube, data)
    close(mapped(model, tmp_path / given), expected, 1e-5)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"file_type": "TIFF"}, "TIFF"),
        ({"file_type": "HDF Scientific Data"}, "HDF"),
        ({"file_compression": 1}, "compressed"),
        ({"data_type": 6}, "real numbers"),
        ({"major_frame_offsets": [8, 0]}, "cut short"),
    ],
)
def test_what_is_not_plain_values_is_refused(model, cube, mapped, tmp_path, entries, cause):
    with pytest.raises(ValueError, match=cause):
        mapped(model, write_cube(tmp_path / "in.hdr", cube, BANDS, **entries))


@pytest.mark.parametrize(
    ("interleave", "order"), [("bsq", (2, 0, 1)), ("bil", (0, 2, 1)), ("bip", (0, 1, 2))]
)
def test_frame_offsets_are_skipped(model, cube, expected, mapped, tmp_path, interleave, order):
    offsets = {"major_frame_offsets": [5, 3], "minor_frame_offsets": [2, 1]}
    image = write_cube(tmp_path / "in.hdr", cube, BANDS, interleave=interleave, **offsets)
    with (tmp_path / "in.img").open("wb") as stream:
        for major in cube.transpose(order):
            minor_frames = b"".join(b"ab" + minor.tobytes() + b"c" for minor in major)
            stream.write(b"12345" + minor_frames + b"678")
    close(mapped(model, image), expected, 1e-5)


def test_reflectance_gains_go_before_those_of_radiance(model, cube, expected, mapped, tmp_path):
    entries = {
        "data_gain_values": [0.012] * 40,
        "data_offset_values": [-60] * 40,
        "data_reflectance_gain_values": [2e-5] * 40,
        "data_reflectance_offset_values": [-0.1] * 40,
    }
    close(
        mapped(model, write_cube(tmp_path / "in.hdr", (cube + 0.1) / 2e-5, BANDS, **entries)), expected, 1e-5
    )


@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
def test_a_cubes_byte_order_is_found(model, cube, expected, mapped, tmp_path, dtype):
    close(
        mapped(model, write_cube(tmp_path / "in.hdr", cube.astype(dtype), BANDS, byte_order=None)),
        expected,
        1e-5,
    )


def place_of(path):
    with rasterio.open(path) as raster:
        points = [(point.col, point.row, point.x, point.y) for point in raster.gcps[0]]
        rpcs = raster.rpcs and (raster.rpcs.lat_off, raster.rpcs.samp_scale, raster.rpcs.samp_den_coeff)
        return points, rpcs


@pytest.mark.parametrize("entries", [{"geo_points": GEO_POINTS}, {"rpc_info": RPC_INFO}])
def test_geo_points_and_rpcs_are_kept_from_envi(model, cube, tmp_path, entries):
    sp.map_image(model, write_cube(tmp_path / "in.hdr", cube, BANDS, **entries), tmp_path / "out.tif")
    assert any(place_of(tmp_path / "out.tif"))
    assert place_of(tmp_path / "out.tif") == place_of(tmp_path / "in.img")


@pytest.mark.parametrize("entries", [{"geo_points": GEO_POINTS}, {"rpc_info": RPC_INFO}])
@pytest.mark.parametrize(("out", "data"), [("out.hdr", "out.img"), ("out.tif", "out.tif")])
def test_geo_points_and_rpcs_are_kept_from_a_geotiff(model, cube, write_tiff, tmp_path, entries, out, data):
    write_cube(tmp_path / "twin.hdr", cube, BANDS, **entries)
    with rasterio.open(tmp_path / "twin.img") as twin:
        options = {"gcps": twin.gcps[0], "rpcs": twin.rpcs, "crs": "EPSG:4326"}
    sp.map_image(model, write_tiff(cube, descriptions=NAMES, options=options), tmp_path / out)
    assert place_of(tmp_path / data) == place_of(tmp_path / "twin.img")


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:3006"])
@pytest.mark.parametrize("angle", [0, 20])
@pytest.mark.parametrize(("out", "data"), [("out.hdr", "out.img"), ("out.tif", "out.tif")])
def test_a_geotiffs_grid_is_kept(model, cube, write_tiff, tmp_path, crs, angle, out, data):
    grid = rasterio.Affine(20, 0, 500000, 0, -20, 6200000) * rasterio.Affine.rotation(angle)
    sp.map_image(
        model, write_tiff(cube, descriptions=NAMES, options={"crs": crs, "transform": grid}), tmp_path / out
    )
    with rasterio.open(tmp_path / data) as written:
        assert written.crs.to_string() == crs
        assert written.transform.almost_equals(grid)


def test_a_grid_that_envi_cannot_describe_is_refused(model, cube, write_tiff, mapped):
    options = {"crs": "EPSG:32633", "transform": rasterio.Affine(20, 7, 500000, 0, -20, 6200000)}
    with pytest.raises(ValueError, match="skewed"):
        mapped(model, write_tiff(cube, descriptions=NAMES, options=options))
