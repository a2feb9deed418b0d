import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, plain, thrice


def test_rows_are_chosen_by_mask_position_or_slice(soils):
    rich = soils[soils.samples.som > 4]
    assert rich.samples.som.min() > 4
    assert len(rich) == (soils.samples.som > 4).sum()
    assert soils[[3, 1]].samples.index.tolist() == ["4", "2"]
    close(soils[2:4, ...], soils.values[2:4])


def test_averaging_reports_the_spread():
    scans = sp.Spectra(
        [[0.1, 0.2], [0.5, 0.5], [0.3, 0.4]], [500, 600], samples=pd.DataFrame(index=list("aba"))
    )
    means = scans.average_replicates()
    close(means, [[0.2, 0.3], [0.5, 0.5]])
    close(means.samples.loc["a", ["n_scans", "replicate_sd"]], [2, np.sqrt(0.02)])


def test_users_text_is_escaped_in_the_display():
    samples = pd.DataFrame({"<b>": ["<script>"]}, ["<i>"])
    html = sp.Spectra([0.1, 0.2], [500, 600], samples=samples)._repr_html_()
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script>", "<b>", "<i>"))


def test_plots_leave_gaps_open(soils):
    ax = t.DropBands([(1350, 1450)]).transform(soils).plot(color="som")
    assert np.isnan(ax.collections[0].get_paths()[0].vertices).any()


def test_repeated_ids_keep_their_own_lab_values(coarse):
    scans = thrice(coarse[:4])
    assert sp.Spectra(plain(scans), scans.bands, samples=scans.samples[::-1]).samples.equals(scans.samples)


def test_a_library_does_not_overwrite_an_images_header(coarse, tmp_path):
    (tmp_path / "scene.hdr").write_text("ENVI\nfile type = ENVI Standard\n")
    with pytest.raises(ValueError, match="belongs to an image"):
        coarse.save(tmp_path / "scene.sli")
