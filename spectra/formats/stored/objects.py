"""What the objects of R, MATLAB and Parquet files become. A vector becomes a pandas Series."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from spectra._utils.arrays import Array


@dataclass
class Matrix:
    values: Array
    row_names: list[str] | None = None
    column_names: list[str] | None = None


@dataclass
class Unreadable:
    """An object that may hold data, but in a form that only its own program reads."""

    remedy: str


@dataclass
class Group:
    """A workspace, a list, a struct or a table. Its members are vectors, matrices and other groups."""

    members: dict[str, Any] = field(default_factory=dict)
    is_table: bool = False
    row_names: list[str] | None = None

    def add(self, name: str, member: Any) -> None:
        """None, which stands for a function or the like, is left out. No member hides another."""
        if member is None:
            return
        if name in self.members:
            raise ValueError(f"two of its objects or columns are named {name!r}. Rename one.")
        self.members[name] = member

    def of_kind(self, kind: type) -> dict[str, Any]:
        return {name: member for name, member in self.members.items() if isinstance(member, kind)}

    def vectors(self) -> dict[str, pd.Series]:
        return self.of_kind(pd.Series)
