"""Keep apart the soils of different files that go by one id."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from spectra._utils.messages import format_count
from spectra.core.spectra import Spectra
from spectra.formats.scans import Scans
from spectra.formats.tables.cells import as_text
from spectra.reading.common_axis import file_numbers
from spectra.reading.shared_ids import counts_rows, settle_shared_ids


def add_folders_to_ids(spectra: Spectra, names: list[str], parts: list[Scans]) -> None:
    """Files of one name in different folders hold different soils: they become north/1 and south/1."""
    if len({os.path.dirname(name) for name in names}) < 2:
        return
    paths = _below_common_folder(names)
    ids = as_text(spectra.samples.index)
    folder_by_row = {}
    folders_by_id = defaultdict(set)
    for row, number in enumerate(file_numbers(parts).tolist()):
        is_named_by_file = len(parts[number].values) == 1 or ids[row].startswith(
            (f"{paths[number].stem}:", f"{paths[number].name}:")
        )
        if is_named_by_file:
            folder_by_row[row] = paths[number].parent
            folders_by_id[ids[row]].add(paths[number].parent)

    rows = [row for row in folder_by_row if len(folders_by_id[ids[row]]) > 1]
    if not rows:
        return
    example_row = rows[0]
    if len(rows) > len(folder_by_row) / 2:
        # Each folder counts its own files, so the few other names mean nothing without it either.
        rows = list(folder_by_row)
    for row in rows:
        ids[row] = (folder_by_row[row] / ids[row]).as_posix()
    spectra.samples = spectra.samples.set_axis(pd.Index(ids, name=spectra.samples.index.name))
    spectra.notes += (
        "Files of one name in different folders count as different samples, so the folder is part of "
        f"{format_count(len(rows), 'id')}, as in {ids[example_row]!r}. If they are replicates, give "
        "id_pattern='[^/]+$'.",
    )


def settle_ids_of_tables(spectra: Spectra, names: list[str], parts: list[Scans]) -> None:
    """An id in several tables of spectra is judged as `concat` judges one in several sets."""
    is_table = [len(part.values) > 1 for part in parts]
    if sum(is_table) < 2 or spectra.samples.index.is_unique:
        return
    labels = [path.as_posix() for path in _below_common_folder(names)]
    file_of_row = file_numbers(parts)
    numbered = []
    for number in np.flatnonzero(is_table):
        if counts_rows(spectra.samples.index[file_of_row == number]):
            numbered.append(labels[number])
    spectra.samples, notes = settle_shared_ids(spectra.samples, np.array(labels)[file_of_row], numbered)
    spectra.notes += notes


def _below_common_folder(names: list[str]) -> list[Path]:
    paths = [Path(os.path.abspath(name)) for name in names]
    common_folders = set.intersection(*(set(path.parents) for path in paths))
    if not common_folders:  # They lie on different drives.
        return paths
    deepest = max(common_folders, key=lambda folder: len(folder.parts))
    return [path.relative_to(deepest) for path in paths]
