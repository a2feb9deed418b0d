"""Where groups were found in the data: the scores within known groups, and across a few large ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.codes import codes_of
from spectra._utils.messages import quoted, warn
from spectra.samples.folds import assign_folds
from spectra.samples.grouping import note_on_large_groups
from spectra.samples.training_rows import TrainingRows
from spectra.validation.refit import Fold, refit_in_folds
from spectra.validation.result import score

_MIN_TRAINING_ROWS = 10
_MAX_FOLDS = 10
# Whoever takes the main figures for those of a new field is then badly misled.
_MIN_RATIO_TO_WARN = 2


def other_scores(
    predict: Callable[[Fold], Array],
    X: Any,
    data: TrainingRows,
    n_folds: int,
    n_jobs: int | None,
    is_scored: Array | None = None,
) -> pd.DataFrame | None:
    """A row of metrics for each other way to hold rows out. `is_scored` masks the rows that count."""
    grouping = data.grouping
    scores = {}

    def add(label: str, rows: TrainingRows, group_ids: Array) -> None:
        folds = assign_folds(codes_of(group_ids[data.kept]), min(n_folds, _MAX_FOLDS), data.sample_codes)
        can_be_tuned = all(len(set(rows.group_ids[train])) > 1 for train, _ in folds)
        if can_be_tuned and folds.smallest_training_set() >= _MIN_TRAINING_ROWS:
            predicted = np.concatenate(refit_in_folds(predict, X, rows, folds, n_jobs))
            counts = np.ones(len(predicted), bool) if is_scored is None else is_scored[folds.rows]
            scores[label] = score(data, folds.rows[counts], predicted[counts])

    if grouping.found.held_out:
        replicates_only = grouping.replicates.inseparable
        ungrouped = replace(data, grouping=replace(grouping, group_ids=replicates_only))
        add(f"within known {quoted(grouping.found.held_out[0].name)}", ungrouped, replicates_only)
    for column in grouping.found.large:
        if (column.ratio or 1) >= _MIN_RATIO_TO_WARN:
            warn(note_on_large_groups(column))
        add(f"across {quoted(column.name)}", data, column.group_ids)
    return pd.DataFrame(scores).T if scores else None
