import pytest

from spectra._utils.files import atomic_write


def test_a_file_arrives_with_its_companions(tmp_path):
    with atomic_write(tmp_path / "map.hdr") as path:
        path.write_text("header")
        path.with_suffix(".img").write_text("pixels")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["map.hdr", "map.img"]


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "results.csv"
    target.write_text("old")
    with pytest.raises(OSError, match="disk full"), atomic_write(target) as path:
        path.write_text("half")
        raise OSError("disk full")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]
