"""Unpack a .zip into a folder, once its directory shows that this is safe."""

import shutil
import struct
import zipfile
from pathlib import Path, PurePosixPath, PureWindowsPath

from spectra.formats.limits import check_unpacked_size

_MAX_MEMBERS = 50_000
# A member's entry in the directory takes some 100 bytes.
_MAX_DIRECTORY_BYTES = 400 * _MAX_MEMBERS
# The records that end an archive lie within its last bytes, before a comment of up to 64 kB.
_TAIL_BYTES = 2**16 + 100
# The mark of each, and where it has the count of members and the directory's size. ZIP64 goes first.
_END_RECORDS = {b"PK\x06\x06": "<32xQQ", b"PK\x05\x06": "<10xHI"}
# Only for these does zipfile stop at the size that a member declares.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED_FLAG = 0x1
_REMEDY = "Unpack it yourself, and read the folder."


def is_archive(path: Path) -> bool:
    """Workbooks and saved models are ZIP files too, so the suffix decides."""
    return path.suffix.lower() == ".zip" and not path.is_dir()


def unpack(path: Path, folder: Path) -> list[Path]:
    """Write the archive's files into `folder`, and return them."""
    _check_directory_size(path)
    with zipfile.ZipFile(path) as archive:
        _check_count(len(archive.infolist()))
        members = _members_by_path(archive)
        check_unpacked_size(sum(member.file_size for member in members.values()), path.stat().st_size)
        for relative_path, member in members.items():
            file = folder / relative_path
            file.parent.mkdir(parents=True, exist_ok=True)
            if file.exists():
                raise ValueError(f"it holds {member.filename!r} twice. {_REMEDY}")
            with archive.open(member) as packed, file.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    return [folder / relative_path for relative_path in members]


def _check_directory_size(path: Path) -> None:
    """zipfile loads the whole directory as it opens a file."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = stream.read()
    for mark, layout in _END_RECORDS.items():
        if mark in tail:
            n_members, n_bytes = struct.unpack_from(layout, tail, tail.rfind(mark))
            _check_count(n_members)
            if n_bytes > _MAX_DIRECTORY_BYTES:
                raise ValueError(f"its directory is too large for {_MAX_MEMBERS:,} files. {_REMEDY}")
            return
    raise ValueError("it is cut short, or no ZIP file. Copy or download it again.")


def _check_count(n_members: int) -> None:
    if n_members > _MAX_MEMBERS:
        raise ValueError(f"it holds more than {_MAX_MEMBERS:,} files. {_REMEDY}")


def _members_by_path(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    members = {}
    for member in archive.infolist():
        # Some Windows programs write backslashes.
        name = member.filename.replace("\\", "/")
        relative_path = PurePosixPath(name)
        # macOS adds a folder of its own records.
        if name.endswith("/") or name.startswith("__MACOSX/"):
            continue
        has_drive = any(PureWindowsPath(part).drive for part in relative_path.parts)
        if relative_path.is_absolute() or has_drive or ".." in relative_path.parts:
            raise ValueError(f"the path of {name!r} leaves the archive's folder. Pack the files again.")
        if relative_path.suffix.lower() == ".zip":
            raise ValueError(f"it holds another archive, {name!r}. {_REMEDY}")
        if member.flag_bits & _ENCRYPTED_FLAG or member.compress_type not in _BOUNDED_METHODS:
            raise ValueError(f"{name!r} has a password, or an unusual compression. {_REMEDY}")
        if relative_path in members:
            raise ValueError(f"it holds {name!r} twice. {_REMEDY}")
        members[relative_path] = member
    return members
