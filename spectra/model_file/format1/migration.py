"""The record of each kind of format-1 estimator."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spectra.model_file.format1 import tree
from spectra.model_file.format1.calibrator import calibrator_fit
from spectra.model_file.format1.tree import Tree, attributes, items, pick

_SPLICE_CONSTANTS = {"stable_nm": 1400, "side_bands": 5}
_REMOTENESS_EXPONENT = 0.5


def migrate_format1(stored: Any) -> Tree:
    if not isinstance(stored, dict):
        raise ValueError(f"a model file cannot hold a {type(stored).__name__}")
    [(tag, content)] = stored.items()
    if tag == "dict":
        return {"kind": "set", "models": [[name, migrate_format1(model)] for name, model in content]}
    if tag == "pipeline":
        steps = [
            [name, migrate_format1(step) if isinstance(step, dict) else None]
            for name, step in map(items, content)
        ]
        return {"kind": "pipeline", "steps": steps}
    if tag != "object" or content[0] not in (*_STEPS, *_REGRESSORS, "BandEquation"):
        raise ValueError("it holds an unknown part")
    name, state = content
    if name in _STEPS:
        return _step(_STEPS[name], state)
    if name in _REGRESSORS:
        return _regressor(_REGRESSORS[name], state)
    return _band_equation(state)


class _Kind(NamedTuple):
    word: str
    params: str = ""
    own_fit: Callable[[Tree], Tree] = lambda state: {}


def _step(kind: _Kind, state: Tree) -> Tree:
    params = {key: _spectra_or_value(value) for key, value in pick(state, kind.params).items()}
    record = {"kind": kind.word, "input": None, "target": {}, "params": params, "fit": None}
    if "signature_" in state:
        record["input"] = tree.input_spec(state["signature_"])
        record["fit"] = {"n_features": state["n_features_in_"]} | kind.own_fit(state)
    return record


def _spectra_or_value(stored: Any) -> Any:
    if not isinstance(stored, dict) or "object" not in stored:
        return stored
    state = attributes(stored)
    return pick(state, "values bands unit quantity samples") | {"breaks": items(state["breaks"])}


def _regressor(kind: _Kind, state: Tree) -> Tree:
    return {
        "kind": kind.word,
        "input": tree.input_spec(attributes(state["design_"])["signature"]),
        "target": tree.target(state),
        "params": pick(state, kind.params),
        "fit": tree.regressor_fit(state) | kind.own_fit(state),
    }


def _band_equation(state: Tree) -> Tree:
    fit = {
        "name": state["name"],
        "steps": [migrate_format1(step) for step in state["steps"]],
        "needed_bands": state["needed_"],
        "regression": migrate_format1(state["ols_"]),
        "intervals": None,
        "seen": tree.seen_samples(attributes(state["ols_"])),
    }
    return {
        "kind": "band_equation",
        "input": tree.input_spec(state["signature_"]),
        "target": {},
        "params": {},
        "fit": fit,
    }


def _ols_fit(state: Tree) -> Tree:
    fit = pick(state, "coef equation aliased means target_digest df_residual se t p_values vif", "_")
    figures = pick(state, "intercept leverage_limit r2 adj_r2 rmse f f_p_value aic aicc bic", "_")
    fit |= {key: tree.number(value) for key, value in figures.items()}
    return fit | {"used_columns": state["used_"], "inverse_factor": state["root_"]}


def _selection_fit(state: Tree) -> Tree:
    return _ols_fit(state) | pick(state, "selected path", "_")


def _pls_fit(state: Tree) -> Tree:
    fit = pick(state, "targets coef intercept n_components x_means x_scales y_means y_scales rotations", "_")
    return fit | {
        "sample_ids": state["ids_"],
        "x_sums_of_squares": state["x_squares_"],
        "y_deviations": state["Y_"],
        "scores": state["T_"],
        "x_loadings": state["P_"],
        "y_loadings": state["Q_"],
        "weights": state["W_"],
        "errors": state["_errors"] and _pls_errors(attributes(state["_errors"])),
        "limits": state["_limits"] and _pls_limits(*items(state["_limits"])),
    }


def _pls_errors(state: Tree) -> Tree:
    return pick(state, "rmse q2 predictions ids n_folds") | {
        "losses": state["_losses"],
        "loss_errors": state["_errors"],
    }


def _pls_limits(sorted_errors: Tree, limits: list[Any]) -> Tree:
    q_limit, t2_limit = tree.numbers(limits)
    same_at_every_level = {
        "floor": 0,
        "centre": None,
        "typical": [1],
        "offset": 1,
        "exponents": [0],
        "scores": sorted_errors,
    }
    return {"intervals": same_at_every_level, "q_limit": q_limit, "t2_limit": t2_limit}


def _gaussian_process_fit(state: Tree) -> Tree:
    return pick(state, "length_scale noise held_out_residuals", "_") | {
        "embedding": tree.embedding(state["embedding_"]),
        "target_mean": state["mean_"],
        "process": tree.process(state["process_"]),
        "domain": tree.domain(state["guard_"]),
        "remoteness_exponent": _REMOTENESS_EXPONENT,
    }


def _local_pls_fit(state: Tree) -> Tree:
    return pick(state, "means library", "_") | {
        "search_embedding": tree.embedding(state["search_"]),
        "search_points": state["places_"],
        "library_targets": state["y_"],
    }


def _extremum_fit(state: Tree) -> Tree:
    sections = [tree.numbers(ends) for ends in state["sections_"]]
    return pick(state, "bands target correlations band_correlations", "_") | {"sections": sections}


def _output(state: Tree) -> Tree:
    return {"output": tree.input_spec(state["output_"])}


_REGRESSORS = {
    "OLS": _Kind("ols", "", _ols_fit),
    "Stepwise": _Kind("stepwise", "direction criterion p_enter p_leave max_terms", _selection_fit),
    "BestSubset": _Kind("best_subset", "max_size criterion", _selection_fit),
    "PLS": _Kind("pls", "n_components scale cv max_components rule", _pls_fit),
    "GaussianProcess": _Kind("gaussian_process", "length_scale whitening", _gaussian_process_fit),
    "LocalPLS": _Kind("local_pls", "n_neighbors n_components", _local_pls_fit),
    "Calibrator": _Kind("calibrator", "bounds", calibrator_fit),
}
_STEPS = {
    "Absorbance": _Kind("absorbance"),
    "BandPairSelector": _Kind(
        "band_pair_selector", "index n_pairs distance", lambda state: pick(state, "pairs index", "_")
    ),
    "ContinuumRemoval": _Kind("continuum_removal"),
    "Derivative": _Kind("derivative", "order window degree"),
    "Detrend": _Kind("detrend", "degree"),
    "DropBands": _Kind("drop_bands", "ranges"),
    "EPO": _Kind("epo", "dry wet n_components", lambda state: pick(state, "directions", "_")),
    "ExtremumSelector": _Kind("extremum_selector", "sections signs distance max_correlation", _extremum_fit),
    "FractionalDerivative": _Kind("fractional_derivative", "order"),
    "KubelkaMunk": _Kind("kubelka_munk"),
    "Log": _Kind("log"),
    "MSC": _Kind("msc", "", lambda state: pick(state, "reference", "_")),
    "PDS": _Kind(
        "pds",
        "source reference window",
        lambda state: pick(state, "sources weights offsets", "_") | _output(state),
    ),
    "Reciprocal": _Kind("reciprocal"),
    "Reflectance": _Kind("reflectance"),
    "Resample": _Kind("resample", "bands fwhm", _output),
    "SNV": _Kind("snv"),
    "Smooth": _Kind("smooth", "window degree"),
    "SpliceCorrection": _Kind(
        "splice_correction", "joins", lambda state: pick(state, "joins", "_") | _SPLICE_CONSTANTS
    ),
    "Sqrt": _Kind("sqrt"),
    "Trim": _Kind("trim", "low high"),
}
