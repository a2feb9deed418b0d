"""The study of transforms, as one would write it with SciPy and scikit-learn."""

import numpy as np
from scipy import signal, stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import r_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

SECTIONS = [(400, 1349), (1451, 1799), (1951, 2450)]


def treat(values, bands, function, order):
    parts = [function(values[:, (bands >= low) & (bands <= high)]) for low, high in SECTIONS]
    return np.hstack([signal.savgol_filter(part, 21, 2, order) if order else part for part in parts])


class Extrema(TransformerMixin, BaseEstimator):
    def __init__(self, both_signs):
        self.both_signs = both_signs

    def fit(self, X, y):
        r, slots, chosen = r_regression(X, y).round(10), [], []
        bands = np.concatenate([np.arange(low, high + 1) for low, high in SECTIONS])
        for low, high in SECTIONS:
            inside = np.flatnonzero((bands >= low) & (bands <= high))
            peaks, troughs = (inside[signal.find_peaks(sign * r[inside], height=0)[0]] for sign in (1, -1))
            slots += [peaks, troughs] if self.both_signs else [np.append(peaks, troughs)]
        while slots := [slot for slot in slots if len(slot)]:
            slot = slots.pop(np.argmax([np.abs(r[slot]).max() for slot in slots]))
            chosen.append(slot[np.abs(r[slot]).argmax()])
            slots = [slot[np.abs(bands[slot] - bands[chosen[-1]]) >= 50] for slot in slots]
        while len(chosen) > 1:
            design = np.column_stack([np.ones(len(y)), X[:, chosen]])
            inverse, df = np.linalg.pinv(design), len(y) - design.shape[1]
            variance = np.sum((y - design @ (inverse @ y)) ** 2) / df
            f = ((inverse @ y) ** 2 / (variance * (inverse**2).sum(axis=1)))[1:]
            if stats.f.sf(f.min(), 1, df) < 0.05:
                break
            chosen.pop(f.argmin())
        self.chosen_ = chosen
        return self

    def transform(self, X):
        return X[:, self.chosen_]


def held_out_r2(values, bands, y, folds, *, hoisted):
    """`hoisted` takes the transforms out of the pipeline, so that they run once and not in every fold."""
    scores = []
    for function in (np.asarray, np.sqrt, np.reciprocal, np.log10):
        for order in range(3):
            step = FunctionTransformer(treat, kw_args={"bands": bands, "function": function, "order": order})
            model = make_pipeline(step, Extrema(order > 0), LinearRegression())
            X, model = (step.transform(values), model[1:]) if hoisted else (values, model)
            model.fit(X, y)
            scores.append(r2_score(y, cross_val_predict(model, X, y, cv=folds)))
    return np.array(scores)
