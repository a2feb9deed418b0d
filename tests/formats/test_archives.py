"""A .zip is read like a folder."""

import zipfile

import pytest

import spectra as sp
from tests.formats.instruments.made_files import FILES, VALUES
from tests.helpers import close

SCAN = FILES["a.sed"]


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_files_come_in_natural_order_from_all_folders(tmp_path):
    members = {"s/A10.sed": SCAN, "s\\A2.sed": SCAN, "__MACOSX/s/._A2.sed": b"x", "notes.txt": b"Lamp.\n"}
    found = sp.read(write_zip(tmp_path / "a.zip", members))
    close(found, [VALUES, VALUES])
    assert list(found.samples.index) == ["A2", "A10"]
    assert "notes.txt" in " ".join(found.notes)


def test_a_damaged_member_is_named_within_its_archive(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"A1.sed": SCAN, "A2.sed": SCAN[:300]})
    with pytest.raises(sp.ReadError, match=r"a\.zip.A2\.sed"):
        sp.read(path)
    with pytest.warns(sp.SpectraWarning, match=r"a\.zip.A2\.sed"):
        assert len(sp.read(path, skip_damaged=True)) == 1


def test_one_name_in_two_folders_is_two_samples(tmp_path):
    found = sp.read(write_zip(tmp_path / "a.zip", {"north/1.sed": SCAN, "south/1.sed": SCAN}))
    assert list(found.samples.index) == ["north/1", "south/1"]


def test_a_backup_beside_the_scans_does_not_double_them(tmp_path):
    write_zip(tmp_path / "backup.zip", {"A1.sed": SCAN})
    (tmp_path / "A1.sed").write_bytes(SCAN)
    found = sp.read(tmp_path)
    assert len(found) == 1
    assert "backup.zip" in " ".join(found.notes)


def test_a_folder_of_archives_is_read(tmp_path):
    for name in ("A1", "A2"):
        write_zip(tmp_path / f"{name}.zip", {f"{name}.sed": SCAN})
    assert len(sp.read(tmp_path)) == 2


@pytest.mark.parametrize(
    "name", ["../A1.sed", "s/../../A1.sed", "..\\A1.sed", "{folder}/A1.sed", "C:/A1.sed"]
)
def test_a_path_that_leaves_the_folder_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    path = write_zip(tmp_path / "a.zip", {name.format(folder=tmp_path): SCAN})
    with pytest.raises(sp.ReadError, match="leaves the archive's folder"):
        sp.read(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_nested_archive_is_refused(tmp_path):
    inner = write_zip(tmp_path / "inner.zip", {"A1.sed": SCAN})
    with pytest.raises(sp.ReadError, match="another archive"):
        sp.read(write_zip(tmp_path / "a.zip", {"inner.zip": inner.read_bytes()}))
