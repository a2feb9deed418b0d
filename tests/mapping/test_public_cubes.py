"""On the public data in ../shared."""

import pytest

import spectra as sp

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


def test_the_real_cubes_map(shared, soils, tmp_path):
    for image in (shared / "images").glob("*.hdr"):
        model = sp.calibrate(sp.to_sensor(soils, image), "som", cv=None)
        assert sp.map_image(model, image, tmp_path / "map.hdr", bare_soil=False).pixels["mapped"] > 0
