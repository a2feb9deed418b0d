"""Sentinel-2 and Landsat: their bands' names, and the offsets of their stored numbers."""

import numpy as np
import pytest

import spectra as sp
from spectra.cli import main
from tests.helpers import close, write_cube

SENTINEL = ["B02", "B03", "B04", "B05", "B06", "B07", "B08", "B8A", "B11", "B12"]
LANDSAT = [f"SR_B{number}" for number in range(1, 8)]


class Scene:
    def __init__(self, soils, satellite, gain, offset):
        seen = sp.to_sensor(soils, satellite)
        self.bands = seen.bands
        self.stored = np.round((seen.values - offset) / gain).astype("<u2").reshape(25, 5, -1)
        self.reflectance = self.stored * gain + offset
        self.model = sp.PLS(3).fit(seen, "som")
        self.expected = sp.assess(self.model, seen.replace(values=self.reflectance.reshape(125, -1)))[
            "prediction"
        ]


@pytest.fixture
def sentinel(soils):
    return Scene(soils, "sentinel-2a", 1e-4, -0.1)


@pytest.fixture
def landsat(soils):
    return Scene(soils, "landsat-8", 2.75e-5, -0.2)


@pytest.mark.parametrize(
    ("metadata", "given"),
    [
        ({"scales": [1e-4] * 10, "offsets": [-0.1] * 10}, {}),
        ({"scales": [1e-4] * 10, "offsets": [-0.1] * 10}, {"scale": 10000, "offset": -1000}),
        ({"scales": [1e-4] * 10, "offsets": [-0.05] * 10}, {"offset": -1000}),
        ({"offsets": [-1000] * 10}, {}),
        ({"tags": {"BOA_ADD_OFFSET": -1000}}, {}),
        ({"band_tags": [{"BOA_ADD_OFFSET": -1000}] * 10}, {}),
        ({}, {"offset": -1000}),
        ({}, {"offset": -0.1, "scale": 10000}),
    ],
)
def test_sentinels_offset_is_applied_once(sentinel, write_tiff, mapped, metadata, given):
    image = write_tiff(sentinel.stored, descriptions=SENTINEL, **metadata)
    close(mapped(sentinel.model, image, **given), sentinel.expected, 1e-5)


@pytest.mark.parametrize("dtype", ["u2", "i2", "f4"])
@pytest.mark.parametrize(
    "metadata", [{}, {"scales": [1e-4] * 10}, {"tags": {"PROCESSING_BASELINE": "05.00"}}]
)
def test_sentinels_stored_numbers_without_an_offset_are_asked_about(
    sentinel, write_tiff, mapped, dtype, metadata
):
    image = write_tiff(sentinel.stored.astype(dtype), descriptions=SENTINEL, **metadata)
    with pytest.raises(ValueError, match=r"in\.tif.*offset=-1000.*offset=0"):
        mapped(sentinel.model, image)


def test_sentinel_is_known_by_its_wavelengths_too(sentinel, mapped, tmp_path):
    nominal = [490, 560, 665, 705, 740, 783, 842, 865, 1610, 2190]
    image = write_cube(tmp_path / "in.hdr", sentinel.stored, nominal, reflectance_scale_factor=10000)
    with pytest.raises(ValueError, match="offset=-1000"):
        mapped(sentinel.model, image)


@pytest.mark.parametrize(
    ("metadata", "given"),
    [({}, {"offset": 0}), ({"tags": {"PROCESSING_BASELINE": "02.14"}}, {})],
)
def test_older_sentinel_images_have_no_offset(sentinel, write_tiff, mapped, metadata, given):
    image = write_tiff(sentinel.stored - 1000, descriptions=SENTINEL, **metadata)
    close(mapped(sentinel.model, image, **given), sentinel.expected, 1e-5)


def test_a_stated_scale_suffices_where_dark_pixels_rule_the_offset_out(sentinel, write_tiff, mapped):
    stored = sentinel.stored - 1000
    stored[0] //= 4
    image = write_tiff(stored, descriptions=SENTINEL, scales=[1e-4] * 10)
    close(mapped(sentinel.model, image)[5:], sentinel.expected[5:], 1e-5)


def test_an_offset_is_not_applied_to_what_is_already_reflectance(sentinel, write_tiff, mapped):
    image = write_tiff(sentinel.reflectance, descriptions=SENTINEL, tags={"BOA_ADD_OFFSET": -1000})
    close(mapped(sentinel.model, image), sentinel.expected, 1e-5)


def test_an_offset_with_the_wrong_sign_is_refused(sentinel, write_tiff, mapped):
    with pytest.raises(ValueError, match="offset=-1000"):
        mapped(sentinel.model, write_tiff(sentinel.stored, descriptions=SENTINEL), offset=1000)


def test_bands_may_be_in_any_order_among_other_layers(sentinel, write_tiff, mapped):
    cube = np.dstack([np.full((25, 5), 5, "u2"), sentinel.stored[..., ::-1]])
    image = write_tiff(cube, descriptions=["SCL", *SENTINEL[::-1]])
    close(mapped(sentinel.model, image, offset=-1000), sentinel.expected, 1e-5)


def test_a_stored_zero_is_no_data(sentinel, write_tiff, mapped):
    sentinel.stored[0, 1, 4] = 0
    predictions = mapped(sentinel.model, write_tiff(sentinel.stored, descriptions=SENTINEL), offset=-1000)
    assert np.flatnonzero(np.isnan(predictions)).tolist() == [1]


@pytest.mark.parametrize(
    ("metadata", "given"),
    [({"scales": [2.75e-5] * 7, "offsets": [-0.2] * 7}, {}), ({}, {"scale": 2.75e-5, "offset": -0.2})],
)
def test_landsats_scale_and_offset_are_applied(landsat, write_tiff, mapped, metadata, given):
    image = write_tiff(landsat.stored, descriptions=LANDSAT, **metadata)
    close(mapped(landsat.model, image, **given), landsat.expected, 1e-5)


@pytest.mark.parametrize("given", [{}, {"scale": 2.75e-5}, {"offset": -0.2}])
def test_landsats_stored_numbers_need_both_scale_and_offset(landsat, write_tiff, mapped, given):
    with pytest.raises(ValueError, match=r"scale=0\.0000275 and offset=-0\.2"):
        mapped(landsat.model, write_tiff(landsat.stored, descriptions=LANDSAT), **given)


def test_the_command_line_takes_scale_and_offset(landsat, write_tiff, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tiff(landsat.stored, descriptions=LANDSAT)
    sp.save(landsat.model, "m.spectra")
    main(
        [
            "map",
            "m.spectra",
            "in.tif",
            "-o",
            "m.hdr",
            "--scale",
            "0.0000275",
            "--offset",
            "-0.2",
            "--all-pixels",
        ]
    )
    close(np.fromfile("m.img", "<f4")[:125], landsat.expected, 1e-5)


@pytest.mark.parametrize(
    ("name", "descriptions", "satellite"),
    [
        ("in.tif", SENTINEL, "sentinel-2a"),
        ("S2B_MSIL2A.tif", SENTINEL, "sentinel-2b"),
        ("in.tif", LANDSAT, "landsat-8"),
        ("LC09_L2SP.tif", [name[3:] for name in LANDSAT], "landsat-9"),
    ],
)
def test_named_bands_get_the_satellites_own_responses(soils, write_tiff, name, descriptions, satellite):
    seen = sp.to_sensor(soils, satellite)
    image = write_tiff(seen.values.reshape(25, 5, -1), name, descriptions=descriptions)
    close(sp.to_sensor(soils, image).values, seen.values)


@pytest.mark.parametrize(
    "descriptions",
    [
        [f"B{number}" for number in range(1, 8)],
        [f"Band {number}" for number in range(1, 8)],
        [f"{number:03}" for number in range(1, 8)],
        ["SR_B1", "SR_B2", "SR_B3", "SR_B4", "SR_B5", "ST_B6", "SR_B7"],  # Landsat 5 or 7
    ],
)
def test_names_that_do_not_show_the_satellite_are_refused(soils, landsat, write_tiff, descriptions):
    with pytest.raises(ValueError, match="no wavelengths"):
        sp.to_sensor(soils, write_tiff(landsat.stored, descriptions=descriptions))
