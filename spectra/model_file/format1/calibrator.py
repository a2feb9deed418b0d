"""The fit of a format-1 calibration."""

from spectra.model_file.format1 import tree
from spectra.model_file.format1.tree import Tree, attributes, items, pick

_MIN_REFLECTANCE = 1e-3
_SECOND_STAGE_SHARE = 0.5
_DAMPING = 1.25
_N_SECTIONS = 3
_INTERVAL_OFFSET = 0.3


def _derivative(order: int, window: float) -> Tree:
    return {"kind": "derivative", "settings": [order, window, 2]}


_SNV = {"kind": "snv", "settings": []}
_PRETREATMENTS: dict[str, tuple[str, list[Tree]]] = {
    "plain": ("spectrum", []),
    "reflectance": ("reflectance", [{"kind": "reflectance", "settings": [-2]}]),
    "snv": ("SNV", [_SNV]),
    "first": ("first derivative", [_derivative(1, 21)]),
    "first_broad": ("broad first derivative", [_derivative(1, 51)]),
    "first_of_snv": ("first derivative of SNV", [_SNV, _derivative(1, 21)]),
    "snv_of_first": ("SNV of first derivative", [_derivative(1, 21), _SNV]),
    "second": ("second derivative", [_derivative(2, 41)]),
}


def calibrator_fit(state: Tree) -> Tree:
    intervals = attributes(state["intervals_"])
    return pick(state, "members probes target_summary n_scans n_groups", "_") | {
        "binning": state["binning_"] and _binning(attributes(state["binning_"])),
        "mixture": {"blends": [_blend(attributes(state["blend_"]))], "shares": [1]},
        "library": None,
        "suspects": None,
        "domain": tree.domain(state["guard_"]),
        "intervals": pick(intervals, "floor typical exponents scores")
        | {"offset": _INTERVAL_OFFSET, "centre": None},
        "validation": state["validation_"] and _nested_validation(attributes(state["validation_"])),
    }


def _binning(state: Tree) -> Tree:
    return pick(state, "quantity sources weights bands") | {
        "breaks": items(state["breaks"]),
        "min_reflectance": _MIN_REFLECTANCE,
    }


def _blend(state: Tree) -> Tree:
    targets = attributes(state["targets"])
    return {
        "targets": pick(targets, "shift means ceiling") | {"names": items(targets["names"])},
        "first_stage": [_member(attributes(member)) for member in state["first"]],
        "second_stage": [_member(attributes(member)) for member in state["second"]],
        "second_stage_share": _SECOND_STAGE_SHARE,
        "gate_scale": state["gate_scale"],
    }


def _member(state: Tree) -> Tree:
    view = attributes(state["view"])
    return pick(state, "weights focus") | {
        "trend": None,
        "process": tree.process(state["process"]),
        "view": {
            "specs": [_view_spec(attributes(part)) for part in items(view["parts"])],
            "embeddings": [tree.embedding(embedding) for embedding in view["embeddings"]],
        },
    }


def _view_spec(state: Tree) -> Tree:
    name, operations = _PRETREATMENTS[state["treatment"]]
    is_whole = state["third"] is None
    return {
        "pretreatment": {"name": name, "operations": operations},
        "whitening": state["whitening"],
        "section": 0 if is_whole else state["third"],
        "n_sections": 1 if is_whole else _N_SECTIONS,
        "damping": _DAMPING if state["tamed"] else None,
    }


def _validation(state: Tree) -> Tree:
    return pick(state, "table metrics target method") | {
        "notes": tree.notes(state["notes"]),
        "other_scores": None,
    }


def _nested_validation(state: Tree) -> Tree:
    baseline = _validation(attributes(state["baseline"]))
    return (
        _validation(state) | pick(state, "coverage flagged") | {"baseline": baseline, "with_suspects": None}
    )
