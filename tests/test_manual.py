"""The README, the manual and the notebooks run as they are written."""

import re
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest

import spectra as sp
from tests.helpers import write_asd, write_cube

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def python_in(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


@pytest.fixture
def _a_users_files(soils, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, row in enumerate(soils.values[:50]):
        (folder := tmp_path / ("scans" if number < 45 else "new")).mkdir(exist_ok=True)
        for scan in (1, 2):
            write_asd(
                folder / f"A{number}_rep{scan}.asd",
                np.interp(np.arange(350, 2501), soils.bands, row) + scan / 1000,
            )
    lab = soils.samples[:45].assign(field=list("pqrst") * 9, depth=[10, 30, 50] * 15)
    lab.set_axis([f"A{number}" for number in range(45)]).to_excel("lab.xlsx", index_label="Sample")
    for name, power in {"dry": 1, "wet": 1.3, "other_instrument": 1.05}.items():
        soils.replace(values=soils.values**power)[100:].save(f"{name}.csv")
    write_cube(tmp_path / "scene.hdr", soils.values[:, ::20].reshape(25, 5, -1), soils.bands[::20])


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
@pytest.mark.usefixtures("_a_users_files")
@pytest.mark.parametrize("page", filter(python_in, PAGES), ids=lambda page: page.name)
def test_a_pages_python_runs_and_prints(page, capsys):
    exec(compile(python_in(page), page.name, "exec"), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_a_notebook_runs_and_draws(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    done = nbclient.execute(nbformat.read(path, 4), cwd=tmp_path)
    assert any(
        "image/png" in output.get("data", {}) for cell in done.cells for output in cell.get("outputs", [])
    )


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    names = {*sp.__all__, *sp.transforms.__all__} - {"transforms"}
    assert not {name for name in names if not re.search(f"`{name}[`(]", text)}
    assert all(getattr(sp, name).__doc__ for name in sp.__all__)


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert not [link for page, link in links if not (page.parent / link).exists()]
