import pytest

from spectra.bands.headers import find_bands


@pytest.mark.parametrize(
    ("headers", "bands"),
    [
        (["id", "X400", "X410,5", "pH"], [400, 410.5]),
        (["998", "999", "1,000"], [998, 999, 1000]),
        (["0,999", "1,000"], [0.999, 1]),
        (["2019", *range(400, 420), "2020"], list(range(400, 420))),
        (["2019", *range(2000, 2019), "2019.1", *range(2020, 2040)], list(range(2000, 2040))),
    ],
)
def test_bands_are_read_from_headers(headers, bands):
    assert find_bands(headers).bands.tolist() == bands


@pytest.mark.parametrize("headers", [[f"V{i}" for i in range(1, 400)], ["2019", "2020"], ["Cs137", "clay"]])
def test_counts_years_and_lab_values_are_not_bands(headers):
    assert find_bands(headers) is None


def test_headers_name_the_unit_and_the_quantity():
    found = find_bands(["scan_mir.600_abs", "scan_mir.602_abs"])
    assert found.unit == "cm-1"
    assert found.quantity == "absorbance"


def test_two_sets_of_bands_need_a_unit_to_choose_by():
    headers = [f"{band} {unit}" for unit in ("nm", "cm-1") for band in range(600, 630)]
    assert find_bands(headers, "cm-1").positions[0] == 30
    with pytest.raises(ValueError, match="two sets of bands"):
        find_bands(headers)
