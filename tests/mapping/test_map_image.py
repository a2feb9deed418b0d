import joblib
import numpy as np
import pytest
import spectral
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from spectra.mapping import map_image
from tests.helpers import close, leaf, write_cube

BANDS = np.arange(450.0, 2450, 20)
PLACE = ["UTM", 1, 1, 500000, 6200000, 30, 30, 33, "North", "WGS-84", "units=Meters", "rotation=20"]


@pytest.fixture
def library(soils):
    return t.Resample(BANDS, 20).transform(soils)


@pytest.fixture
def model(library):
    return sp.PLS(6).fit(library, "som")


@pytest.fixture
def scene(library):
    return library.values[:120].reshape(12, 10, -1).copy()


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(map_image, "_MAX_BLOCK_PIXELS", 50)


def layers(path):
    return np.fromfile(path.with_suffix(".img"), "<f4").reshape(4, -1).T


def expected(model, cube):
    return sp.assess(model, sp.Spectra(cube.reshape(-1, len(BANDS)), BANDS)).iloc[:, :4].astype(float)


@pytest.mark.parametrize(("interleave", "dtype"), [("bsq", ">i2"), ("bil", "<u2"), ("bip", "<f4")])
@pytest.mark.parametrize(
    "header", [{}, {"reflectance_scale_factor": 10000}, {"data_gain_values": [1e-4] * 100}]
)
def test_each_pixel_equals_assess(model, scene, tmp_path, interleave, dtype, header):
    cube = (scene * 10000).astype(dtype)
    image = write_cube(tmp_path / "in.hdr", cube, BANDS / 1000, interleave=interleave, offset=13, **header)
    sp.map_image(model, image, tmp_path / "out.hdr")
    close(layers(tmp_path / "out.hdr"), expected(model, cube.astype(float) / 10000), 1e-6)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X: sp.calibrate(X, "som", cv=None),
        lambda X: sp.compare_transforms(X, "som", permutations=0).best,
        lambda X: make_pipeline(t.Absorbance(), t.SNV(), sp.PLS(4)).fit(X, "som"),
        lambda X: make_pipeline(sp.BandPairSelector(), sp.OLS()).fit(X, "som"),
        lambda X: sp.PLS(4).fit(X.to_frame(samples=False).iloc[:, :5:-1], X.samples.som),
        lambda X: Ridge(0.01).fit(X, X.samples.som),
    ],
)
def test_every_kind_of_model_maps(library, scene, tmp_path, fit):
    model = fit(library)
    result = sp.map_image(model, write_cube(tmp_path / "in.hdr", scene, BANDS), tmp_path / "out.hdr")
    close(layers(result.path), expected(model, scene), 1e-6)
    assert result.plot().images[0].get_array().shape == (12, 10)


def test_bad_bands_are_left_out_and_other_cover_is_masked(soils, scene, tmp_path):
    good = (BANDS < 1350) | (BANDS > 1450)
    scene[0, 0] = leaf(BANDS)
    scene[0, 1] = -9999
    scene[0, 2] = -0.005
    scene[0, 3] = 20 / BANDS**1.1  # Water.
    scene[0, 4] = BANDS / 1000  # Too bright.
    scene[0, 5, 3] = -9999
    scene[0, 6, 1] = -0.001
    scene[..., ~good] = 72
    scene[..., 70] = -9999
    image = write_cube(
        tmp_path / "in.hdr", scene, BANDS, bbl=good.astype(int), data_ignore_value=-9999, fwhm=[20] * 100
    )
    seen = sp.to_sensor(soils, image)
    assert seen.bands.tolist() == [band for band in BANDS[good] if band != BANDS[70]]
    result = sp.map_image(make_pipeline(t.Log(), sp.PLS(4)).fit(seen, "som"), image, tmp_path / "out.hdr")
    assert np.isnan(layers(result.path)[:7]).all()
    assert np.isfinite(layers(result.path)[7:]).all()
    counts = {"no data": 3, "vegetation": 1, "water, snow or shadow": 1, "too bright": 1, "not positive": 1}
    assert result.pixels[list(counts)].to_dict() == counts


def test_georeferencing_is_kept(model, scene, tmp_path):
    rasterio = pytest.importorskip("rasterio")
    image = write_cube(tmp_path / "in.hdr", scene, BANDS, map_info=PLACE)
    for name in ("out.hdr", "out.tif"):
        sp.map_image(model, image, tmp_path / name)
    for name in ("out.img", "out.tif"):
        with rasterio.open(tmp_path / "in.img") as source, rasterio.open(tmp_path / name) as written:
            assert written.crs == source.crs
            assert written.transform.almost_equals(source.transform)
            assert written.descriptions == ("prediction", "lower", "upper", "flag")
            close(written.read().reshape(4, -1).T, expected(model, scene), 1e-6)
    assert spectral.open_image(str(tmp_path / "out.hdr")).shape == (12, 10, 4)


@pytest.mark.parametrize(
    ("bands", "factor", "out", "cause"),
    [
        (50, 1, "out.hdr", "needs 1450–2430 nm.*to_sensor"),
        (100, 1000, "out.hdr", "scale cannot be told.*scale="),
        (100, 5e5 / BANDS**1.5 * np.exp(-BANDS / 600) * 15, "out.hdr", "radiance"),
        (100, 1, "in.hdr", "overwrite the image"),
        (100, 1, "out.png", r"\.hdr"),
    ],
)
def test_refusals_come_before_any_output(model, scene, tmp_path, bands, factor, out, cause):
    image = write_cube(tmp_path / "in.hdr", (scene * factor)[..., :bands], BANDS[:bands])
    with pytest.raises(ValueError, match=cause):
        sp.map_image(model, image, tmp_path / out)
    assert {file.name for file in tmp_path.iterdir()} == {"in.hdr", "in.img"}


def test_an_interrupted_run_leaves_nothing(model, scene, tmp_path, monkeypatch):
    real = map_image.map_lines

    def interrupted(plan, lines, max_pixels):
        if lines.start:
            raise KeyboardInterrupt
        return real(plan, lines, max_pixels)

    monkeypatch.setattr(map_image, "map_lines", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sp.map_image(model, write_cube(tmp_path / "in.hdr", scene, BANDS), tmp_path / "out.hdr", n_jobs=1)
    assert {file.name for file in tmp_path.iterdir()} == {"in.hdr", "in.img"}


SENTINEL_NOMINAL = [490, 560, 665, 705, 740, 783, 842, 865, 1610, 2190]


def test_nominal_centres_stand_for_a_satellites_bands(soils, tmp_path):
    seen = sp.to_sensor(soils, "sentinel-2b")
    model = sp.OLS().fit(seen, "som")
    image = write_cube(tmp_path / "in.hdr", seen.values.reshape(25, 5, 10), SENTINEL_NOMINAL)
    sp.map_image(model, image, tmp_path / "out.hdr")
    close(layers(tmp_path / "out.hdr")[:, 0], model.predict(seen), 1e-6)


def test_a_missing_satellite_band_is_not_interpolated(soils, tmp_path):
    seen = sp.to_sensor(soils, "sentinel-2b")
    cube = np.delete(seen.values.reshape(25, 5, 10), 6, axis=2)
    image = write_cube(tmp_path / "in.hdr", cube, np.delete(SENTINEL_NOMINAL, 6))
    with pytest.raises(ValueError, match=r"needs 832\.9 nm"):
        sp.map_image(sp.OLS().fit(seen, "som"), image, tmp_path / "out.hdr")


def test_blocks_folds_and_targets_run_on_a_dask_cluster(model, library, scene, tmp_path):
    distributed = pytest.importorskip("distributed")
    image = write_cube(tmp_path / "in.hdr", scene, BANDS)

    def work(n_jobs):
        sp.map_image(model, image, tmp_path / "out.hdr", n_jobs=n_jobs)
        folds = sp.calibrate(library, "som", cv=3, n_jobs=n_jobs).validation_.predictions
        targets = sp.assess(sp.calibrate(library, ["ph", "clay"], cv=None, n_jobs=n_jobs), library)[
            "ph_upper"
        ]
        return (
            layers(tmp_path / "out.hdr"),
            folds,
            targets,
            sp.cross_validate(model, library, "som", n_jobs=n_jobs).predictions,
        )

    local = work(1)
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config("dask"):
        for remote, here in zip(work(-1), local, strict=True):
            close(remote, here, 1e-6)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_pixel_that_smoothing_carries_below_zero_is_masked(library, scene, tmp_path):
    model = make_pipeline(t.Smooth(100), t.Absorbance(), sp.PLS(4)).fit(library, "som")
    clean = expected(model, scene)
    scene[3, 4, 50] = -5
    sp.map_image(model, write_cube(tmp_path / "in.hdr", scene, BANDS), tmp_path / "out.hdr")
    clean.iloc[34] = np.nan
    close(layers(tmp_path / "out.hdr"), clean, 1e-6)
