"""Find the spectra among the objects of an R, MATLAB or Parquet file, and read them as a DataFrame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from spectra._utils.ids import has_ids, id_column_among
from spectra._utils.messages import format_list, suppress_warnings, warn
from spectra.bands.headers import MANY_BANDS, find_bands
from spectra.formats.errors import NotSpectra
from spectra.formats.scans import ReadOptions, Scans, parse_quantity
from spectra.formats.stored.objects import Group, Matrix, Unreadable
from spectra.formats.tables.grid import Grid
from spectra.reading.frames import read_frame
from spectra.reading.matrix_axis import COLUMNS, MatrixAxis, find_axes, several_axes_error

# "A" or "ref" may mean anything.
_MIN_LETTERS_OF_A_QUANTITY = 4


@dataclass
class _Candidate:
    """Spectra in a group: its matrix `member`, or else its own columns. `name` is as in "soils.spc"."""

    name: str
    group: Group
    n_bands: int
    member: str | None = None
    axes: tuple[MatrixAxis, ...] = ()


def read_stored(workspace: Group, options: ReadOptions) -> Scans:
    candidates = list(_candidates(workspace, "", {}, options))
    chosen = _choose(candidates, workspace, options)
    lab_tables: dict[str, pd.DataFrame] = {}
    if chosen.member is None:
        scans = read_frame(_prefer_id_column(_as_frame(chosen.group)), options)
    else:
        scans, lab_tables = _read_matrix(chosen, options)

    # Tables elsewhere in the file are joined by id, like the other sheets of a workbook.
    in_use = [chosen.group, *chosen.group.members.values()]
    in_use += [candidate.group for candidate in candidates if candidate.n_bands >= MANY_BANDS]
    for name, table in _all_of_kind(workspace, Group).items():
        if table.is_table and not any(table is used for used in in_use):
            lab_tables[name] = _without_row_numbers(_as_frame(table))
    scans.lab_sheets = [_as_grid(frame, name) for name, frame in lab_tables.items()]
    if _all_of_kind(workspace, Unreadable):
        scans.notes += (warn(_describe_unreadable(workspace)),)
    return scans


def stored_tables(workspace: Group) -> list[Grid]:
    """Every table of a file that holds lab values. Loose vectors of one length make a table too."""
    groups = {"variables": workspace} | _all_of_kind(workspace, Group)
    frames = {name: _as_frame(group) for name, group in groups.items()}
    grids = [_as_grid(frame, name) for name, frame in frames.items() if not frame.empty]
    if not grids:
        raise ValueError(f"it holds no table. {_describe_unreadable(workspace)}".strip())
    return grids


def _candidates(
    group: Group, name: str, outer_vectors: dict[str, pd.Series], options: ReadOptions
) -> Iterator[_Candidate]:
    """An axis may lie further out than its matrices, if several share it."""
    vectors = outer_vectors | group.vectors()
    for member, matrix in group.of_kind(Matrix).items():
        axes = find_axes(matrix, vectors, options)
        if group.is_table:
            axes = [axis for axis in axes if axis.dimension == COLUMNS or axis.vector_name]
        if axes:
            yield _Candidate(_path(name, member), group, len(axes[0].labels), member, tuple(axes))

    n_bands = _count_bands_in_columns(group, options)
    if n_bands:
        yield _Candidate(name, group, n_bands)
    for member, inner in group.of_kind(Group).items():
        if group.is_table and _is_only_bands(inner):
            # A data frame within a data frame serves as a matrix column.
            axis = MatrixAxis(list(inner.members), COLUMNS)
            yield _Candidate(_path(name, member), group, len(axis.labels), member, (axis,))
        else:
            yield from _candidates(inner, _path(name, member), {} if group.is_table else vectors, options)


def _path(outer: str, member: str) -> str:
    return f"{outer}.{member}" if outer else member


def _is_only_bands(table: Group) -> bool:
    found = find_bands(list(table.members))
    return found is not None and len(found.bands) == len(table.vectors()) == len(table.members)


def _count_bands_in_columns(group: Group, options: ReadOptions) -> int:
    """The bands of a table in any usual layout, or of loose vectors such as an axis and one spectrum."""
    lengths = {len(vector) for vector in group.vectors().values()}
    if len(lengths) != 1 or (group.of_kind(Matrix) and not group.is_table):
        return 0
    if options.bands is not None:
        return len(options.bands) if len(group.vectors()) >= len(options.bands) else 0
    in_headers = find_bands(list(group.vectors()), options.unit)
    if in_headers and len(in_headers.bands) >= MANY_BANDS:
        return len(in_headers.bands)
    if group.of_kind(Matrix):
        return 0
    try:
        with suppress_warnings():
            return len(read_frame(_as_frame(group), replace(options, id_column=None)).bands)
    except NotSpectra:
        return 0
    except ValueError:
        # It counts for least. If it is chosen all the same, the user sees why it cannot be read.
        return 1


def _choose(candidates: list[_Candidate], workspace: Group, options: ReadOptions) -> _Candidate:
    if not candidates:
        raise _no_spectra_error(workspace)
    if options.sheet is not None:
        wanted = options.sheet.replace("$", ".")
        exact = [candidate for candidate in candidates if candidate.name == wanted]
        named = exact or [candidate for candidate in candidates if f".{wanted}." in f".{candidate.name}."]
        if not named:
            choices = format_list([candidate.name for candidate in candidates])
            raise ValueError(f"sheet={options.sheet!r} names no spectra in it. Choose from {choices}.")
        candidates = named
    candidates = [candidate for candidate in candidates if candidate.n_bands >= MANY_BANDS] or candidates
    if len(candidates) > 1:
        names = format_list([candidate.name for candidate in candidates], max_items=20)
        raise ValueError(f"the objects {names} all hold spectra. Choose one with read(..., sheet=...).")
    return candidates[0]


def _no_spectra_error(workspace: Group) -> ValueError:
    for name, matrix in _all_of_kind(workspace, Matrix).items():
        n_rows, n_columns = matrix.values.shape
        if min(n_rows, n_columns) >= MANY_BANDS or n_columns >= MANY_BANDS:
            return ValueError(
                f"no wavelengths fit the {n_rows} × {n_columns} matrix {name!r}. "
                "Give one for each band with read(..., bands=...)."
            )
    return NotSpectra(
        "it holds no table with bands as headers, and no matrix with an axis. If it has spectra without "
        f"wavelengths, give those with read(..., bands=...). {_describe_unreadable(workspace)}".strip()
    )


def _describe_unreadable(workspace: Group) -> str:
    unreadable = _all_of_kind(workspace, Unreadable)
    if not unreadable:
        return ""
    remedy = next(iter(unreadable.values())).remedy
    return f"Left out {format_list(unreadable)}: {remedy}."


def _all_of_kind(group: Group, kind: type, name: str = "") -> dict[str, Any]:
    found = {_path(name, member): value for member, value in group.of_kind(kind).items()}
    for member, inner in group.of_kind(Group).items():
        found |= _all_of_kind(inner, kind, _path(name, member))
    return found


def _read_matrix(chosen: _Candidate, options: ReadOptions) -> tuple[Scans, dict[str, pd.DataFrame]]:
    """The scans, and the tables beside them that have ids of their own to be joined by."""
    if len(chosen.axes) > 1:
        raise several_axes_error(chosen.name, list(chosen.axes))
    axis = chosen.axes[0]
    member = str(chosen.member)
    matrix = chosen.group.members[member]
    if isinstance(matrix, Group):
        matrix = Matrix(_as_frame(matrix).to_numpy(), matrix.row_names)
    if axis.dimension == COLUMNS:
        spectra = pd.DataFrame(matrix.values, chosen.group.row_names or matrix.row_names, axis.labels)
    else:
        spectra = pd.DataFrame(matrix.values.T, matrix.column_names, axis.labels)

    others = {name: value for name, value in chosen.group.members.items() if name != axis.vector_name}
    del others[member]
    by_position, by_id = _split_neighbours(others, spectra.index, is_table=chosen.group.is_table)
    frame = pd.concat([*(table.set_axis(spectra.index) for table in by_position), spectra], axis=1)
    if not has_ids(frame.index):
        frame.index = next((table.index for table in by_position if has_ids(table.index)), frame.index)

    scans = read_frame(_prefer_id_column(frame), options)
    scans.unit = scans.unit or axis.unit
    if scans.quantity is None and len(member) >= _MIN_LETTERS_OF_A_QUANTITY:
        scans.quantity, _ = parse_quantity(member)
    note = f"The spectra are {chosen.name!r}"
    if axis.vector_name:
        note += f", and their bands {axis.vector_name!r}"
    if by_position and not chosen.group.is_table:
        columns = [column for table in by_position for column in table.columns]
        note += f". Matched to them by position: {format_list(columns)}"
    scans.notes += (f"{note}.",)
    return scans, by_id


def _split_neighbours(
    neighbours: dict[str, Any], ids: pd.Index, *, is_table: bool
) -> tuple[list[pd.DataFrame], dict[str, pd.DataFrame]]:
    """What belongs to the spectra row by row, and what must be joined since both sides have ids."""
    frames = {}
    # Vectors go first: one of them may hold the ids.
    for name in sorted(neighbours, key=lambda name: not isinstance(neighbours[name], pd.Series)):
        frame = _as_lab_frame(name, neighbours[name], len(ids))
        shares_names = has_ids(ids) and frame.index.isin(ids).any()
        frames[name] = frame if shares_names else _without_row_numbers(frame)

    by_position = []
    by_id = {}
    spectra_have_ids = has_ids(ids)
    for name, frame in frames.items():
        if frame.empty:
            continue
        frame_has_ids = has_ids(frame.index) or id_column_among(list(frame.columns)) is not None
        is_plain_vector = isinstance(neighbours[name], pd.Series) and not has_ids(frame.index)
        has_same_names = has_ids(ids) and frame.index.equals(ids)
        is_in_order = (
            is_table or is_plain_vector or has_same_names or not (spectra_have_ids and frame_has_ids)
        )
        if is_in_order and len(frame) == len(ids):
            by_position.append(frame)
            spectra_have_ids |= frame_has_ids
        elif frame_has_ids and not is_plain_vector:
            by_id[name] = frame
    return by_position, by_id


def _as_lab_frame(name: str, member: Any, n_spectra: int) -> pd.DataFrame:
    """A neighbour of the spectra as columns. Other spectra give none."""
    if isinstance(member, pd.Series):
        return member.to_frame(name)
    if isinstance(member, Group):
        frame = _as_frame(member)
        found = find_bands(frame.columns)
        return pd.DataFrame() if found and len(found.bands) >= MANY_BANDS else frame
    if not isinstance(member, Matrix):
        return pd.DataFrame()
    if len(member.values) != n_spectra and member.values.shape[1] == n_spectra:
        member = Matrix(member.values.T, member.column_names, member.row_names)
    n_columns = member.values.shape[1]
    is_spectra = find_bands(member.column_names) if member.column_names else n_columns >= MANY_BANDS
    if is_spectra:
        return pd.DataFrame()
    numbered = [f"{name}_{number}" for number in range(1, n_columns + 1)] if n_columns > 1 else [name]
    return pd.DataFrame(member.values, member.row_names, member.column_names or numbered)


def _as_frame(group: Group) -> pd.DataFrame:
    """The vectors of a group as a table, which is empty if they differ in length."""
    vectors = group.vectors()
    if len({len(vector) for vector in vectors.values()}) != 1:
        return pd.DataFrame()
    return pd.DataFrame({name: vector.array for name, vector in vectors.items()}, index=group.row_names)


def _without_row_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """R keeps the numbers of rows as their names."""
    is_numbered = all(str(name).isdigit() for name in frame.index)
    return frame.reset_index(drop=True) if is_numbered else frame


def _prefer_id_column(frame: pd.DataFrame) -> pd.DataFrame:
    return frame if id_column_among(list(frame.columns)) is None else _without_row_numbers(frame)


def _as_grid(frame: pd.DataFrame, name: str) -> Grid:
    frame = _prefer_id_column(frame)
    if has_ids(frame.index):
        frame = frame.reset_index(names="" if id_column_among(list(frame.columns)) else "id")
    return Grid.from_rows([list(frame.columns), *frame.itertuples(index=False)], name)
