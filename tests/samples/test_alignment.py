import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import spectra as sp
from tests.helpers import close, plain


def test_an_array_goes_by_position_with_a_shuffled_series(coarse):
    frame = coarse.to_frame().reset_index(drop=True).sample(frac=1, random_state=0)
    values = frame.iloc[:, 3:].to_numpy()
    for model, X in [
        (sp.PLS(5), values),
        (sp.PLS(5), sp.Spectra(values, coarse.bands)),
        (make_pipeline(StandardScaler(), sp.PLS(5)), values),
    ]:
        close(clone(model).fit(X, frame.som).predict(X), clone(model).fit(X, frame.som.to_numpy()).predict(X))
    close(sp.rda(values, frame[["clay"]]).r2, sp.rda(coarse, "clay").r2)
    assert not any(
        set(frame.clay.iloc[a]) & set(frame.clay.iloc[b]) for a, b in sp.folds(values, groups=frame.clay)
    )


def test_an_array_beside_tables_in_two_orders_is_refused(r):
    with pytest.raises(ValueError, match="different orders"):
        sp.rda(r["Y"].to_numpy(), r["x"][["a"]], condition=r["x"][["b"]].sort_values("b"))


def test_series_targets_find_their_rows(coarse):
    y, expected = coarse.samples.som, cross_val_predict(sp.PLS(4), coarse, coarse.samples.som)
    close(cross_val_predict(sp.PLS(4), coarse, y.reset_index(drop=True)), expected)
    close(
        sp.cross_validate(sp.PLS(4), plain(coarse).reset_index(), y.sort_values(), cv=KFold()).predictions,
        expected,
    )
    with pytest.raises(ValueError, match="do not match"):
        sp.PLS(4).fit(coarse, y.set_axis([*range(1, 125), 999])[::-1])


def test_score_matches_ids_and_leaves_out_missing_values(coarse):
    model, y = sp.PLS(4).fit(coarse, "som"), coarse.samples.som
    close(model.score(coarse, y.where(np.arange(125) > 4)[::-1]), model.score(coarse[5:], y.to_numpy()[5:]))
