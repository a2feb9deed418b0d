import spectra as sp
from tests.helpers import close


def test_forward_selection_equals_vegan(r):
    candidates = r["x"][[*"abcdefghi", "use"]]
    selection = sp.rda(r["Y"], candidates).forward_selection(r["free"])
    assert selection.selected == r["forward"]["terms"]
    close(selection.table["adj_r2"], r["forward"]["adj_r2"])


def test_nothing_is_selected_unless_the_model_with_all_terms_is_significant(r):
    # With 9 permutations, no p-value is below 0.1.
    selection = sp.rda(r["Y"], r["x"][["a", "b"]]).forward_selection(9)
    assert selection.selected == []
    assert "not significant" in selection.notes[0]
