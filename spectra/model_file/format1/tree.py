"""The values of a format-1 tree, and the records that all of its estimators share."""

import re
from typing import Any

Tree = dict[str, Any]

_RANGE_MARGIN = 0.25
_INTERPOLATION_POINTS = 4
# The notes that name samples, each as the text before the names and the text after them.
_NOTES_ON_SAMPLES = re.compile(
    r"(The scans of |Flagged when held out, and worth a look: ).*?( disagree\. Look for .*|\.)", re.DOTALL
)


def attributes(stored: Tree) -> Tree:
    return stored["object"][1]


def items(stored: Any) -> list[Any]:
    """Of a list or a tuple."""
    return stored["tuple"] if isinstance(stored, dict) else stored


def number(stored: Any) -> Any:
    return stored["float"] if isinstance(stored, dict) else stored


def numbers(stored: Any) -> list[Any]:
    return [number(item) for item in items(stored)]


def pick(state: Tree, keys: str, suffix: str = "") -> Tree:
    """The attributes that keep their names, less a suffix, and their values."""
    return {key: state[key + suffix] for key in keys.split()}


def notes(stored: Any) -> list[Any]:
    migrated = []
    for text in items(stored):
        match = _NOTES_ON_SAMPLES.fullmatch(text)
        migrated.append({"text": text, "without_ids": f"{match[1]}some samples{match[2]}"} if match else text)
    return migrated


def input_spec(stored: Tree | None) -> Tree | None:
    if stored is None:
        return None
    state = attributes(stored)
    return pick(state, "bands unit quantity typical frame_scale") | {
        "breaks": items(state["breaks"]),
        "is_fraction": state["fractions"],
        "interpolation_points": _INTERPOLATION_POINTS,
    }


def target(state: Tree) -> Tree:
    low, high = items(state["target_range_"])
    margin = _RANGE_MARGIN * (high - low)
    never_negative = low >= 0
    limits = {
        "plausible": [max(low - margin, 0) if never_negative else low - margin, high + margin],
        "prediction_bounds": ["-inf", "inf"],
        "interval_bounds": [0 if never_negative else "-inf", "inf"],
    }
    if "bounds_" in state:
        limits["prediction_bounds"] = limits["interval_bounds"] = numbers(state["bounds_"])
    return {"name": state["target_"], "unit": state["target_unit"], "limits": limits}


def seen_samples(state: Tree) -> Tree:
    return {"id_checksums": state["fingerprints_"], "probes": None, "lab_values": None, "groups": []}


def regressor_fit(state: Tree) -> Tree:
    return pick(state, "n_samples n_missing", "_") | {
        "design": pick(attributes(state["design_"]), "labels levels named order"),
        "seen": seen_samples(state),
        "notes": notes(state.get("notes_", [])),
    }


def embedding(stored: Tree) -> Tree:
    state = attributes(stored)
    return pick(state, "means scales") | {"rotation": state["turn"]}


def process(stored: Tree) -> Tree:
    state = attributes(stored)
    matern = attributes(state["covariance"])
    covariance = {
        "length": matern["length"],
        "height": matern["length"] ** 2 / 1.5,
        "gate_height": 2 if matern["gate"] else 0,
    }
    return pick(state, "noise anchors weights") | {"covariance": covariance}


def domain(stored: Tree) -> Tree:
    state = attributes(stored)
    subspace = pick(attributes(state["subspace"]), "means scales axes variances")
    return pick(state, "limits typical") | {"subspace": subspace, "fine": None}
