import json
from pathlib import Path

import hypothesis
import matplotlib
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t

matplotlib.use("Agg")
hypothesis.settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None
)
hypothesis.settings.load_profile("seeded")
ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def _example():
    return sp.example()


@pytest.fixture
def soils(_example):
    return _example.replace(values=_example.values.copy(), samples=_example.samples.copy())


@pytest.fixture
def coarse(soils):
    """The example at every 20 nm, where speed matters more than detail."""
    return sp.Spectra(soils.values[:, ::20], soils.bands[::20], samples=soils.samples)


@pytest.fixture(scope="session")
def shared():
    if not (folder := ROOT.parent / "shared").is_dir():
        pytest.skip("The reference data in ../shared are absent.")
    return folder


@pytest.fixture(scope="session")
def r():
    """Data and R's results on them, from reference/make.R."""
    found = json.loads((ROOT / "tests/reference/r_results.json").read_text())
    return found | {"x": pd.DataFrame(found["x"]), "Y": pd.DataFrame(found["Y"])}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture
def moisture(shared):
    scans = t.Trim(400, 2450).transform(sp.read(shared / "soils/geeves_moisture.csv.gz", id_column="sample"))
    return [scans[scans.samples["moisture_state"] == state] for state in ("dry", "wet")]
