"""What spectra held when they were read, so that saving a part cannot replace the whole."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.files import is_same_file
from spectra._utils.messages import format_count, format_list


@dataclass(frozen=True, eq=False)
class Origin:
    files: tuple[Path, ...]
    n_rows: int
    bands: Array
    columns: tuple[Any, ...]

    def refuse_loss(self, path: Path, n_rows: int, bands: Array, columns: list[Any]) -> None:
        """Refuse to write less than was read to one of the files that it came from."""
        losses = []
        if n_rows < self.n_rows:
            losses.append(format_count(self.n_rows - n_rows, "row"))
        lost_bands = np.setdiff1d(self.bands, bands)
        if len(lost_bands):
            losses.append(format_count(len(lost_bands), "band"))
        lost_columns = [name for name in self.columns if name not in columns]
        if lost_columns:
            losses.append(f"the column {format_list(lost_columns)}")
        if losses and self._includes(path):
            raise ValueError(
                f"These spectra were read from '{path}', which would lose {' and '.join(losses)}. "
                "Choose another name."
            )

    def _includes(self, path: Path) -> bool:
        # An ENVI library goes by either of its two names.
        is_library = path.suffix.lower() in (".sli", ".hdr")
        names = [path.with_suffix(".sli"), path.with_suffix(".hdr")] if is_library else [path]
        return any(is_same_file(file, name) for name in names for file in self.files)
