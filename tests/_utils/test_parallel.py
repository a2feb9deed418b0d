import spectra as sp
from spectra._utils import parallel


def test_one_job_starts_no_thread(coarse, monkeypatch):
    monkeypatch.setattr(parallel, "ThreadPoolExecutor", None)
    assert sp.calibrate(coarse[:30], "som", cv=2, n_jobs=1).n_samples_ == 30
    assert len(sp.cross_validate(sp.Calibrator(), coarse[:30], "som", cv=2, n_jobs=1).table) == 30


def test_results_keep_their_order():
    assert list(parallel.map_in_threads(abs, range(0, -50, -1))) == list(range(50))
