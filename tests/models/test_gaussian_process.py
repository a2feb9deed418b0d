import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import spectra as sp
from spectra.numerics import gp_kernel
from tests.helpers import close


@pytest.mark.parametrize(
    ("tuned", "exact", "tolerance"), [(800, 4500, 1e-7), (30, 4500, 1e-7), (30, 40, 1e-3)]
)
def test_each_route_equals_refits_by_scikit_learn(monkeypatch, tuned, exact, tolerance):
    monkeypatch.setattr(gp_kernel, "_MOST_TUNED", tuned)
    monkeypatch.setattr(gp_kernel, "_MOST_EXACT", exact)
    rng = np.random.default_rng(0)
    points = rng.normal(0, 0.4, (70, 3)).astype(np.float32).astype(float)
    y, units, form = (
        np.sin(4 * points[:, 0]) + rng.normal(0, 0.3, 70),
        np.arange(70) % 30,
        gp_kernel.Matern.with_length(2),
    )
    process, residuals = gp_kernel.fit_gp(points, y[:, None], units, [form])
    peer = GaussianProcessRegressor(
        form.height * kernels.Matern(2, nu=1.5), alpha=process.noise[0], optimizer=None
    )
    close(process.predict(points + 0.1)[:, 0], peer.fit(points, y).predict(points + 0.1), tolerance)
    for unit in (0, 29):
        out = units == unit
        close(residuals[out, 0], y[out] - peer.fit(points[~out], y[~out]).predict(points[out]), tolerance)


def test_it_learns_soil_organic_matter(coarse):
    assert sp.cross_validate(sp.GaussianProcess(), coarse, "som", cv=5).metrics["r2"] > 0.8
