"""How reading fails: with one kind of error, which names the file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

# A file with such a suffix is meant to hold spectra: if it does not, it is damaged, not stray.
_INSTRUMENT_SUFFIX = re.compile(r"(?i)\.(asd|sco|sed|sig|spc|spa|sp|jdx|dx|jcm|dpt|nir|cal|sli|\d+)")


class ReadError(ValueError):
    """A file cannot be read as spectra.

    The message names the file and the cause. It is a `ValueError`, and for a file that does not exist it is
    a `FileNotFoundError` too.

    See Also
    --------
    read : With ``skip_damaged=True``, it leaves such files out of a folder and names them in a warning.

    Examples
    --------
    >>> import spectra as sp
    >>> try:
    ...     sp.read("no_such_scan.asd")
    ... except sp.ReadError as error:
    ...     print(error)  # doctest: +ELLIPSIS
    There is no file 'no_such_scan.asd'. The current folder is ...
    """


class MissingFile(ReadError, FileNotFoundError):
    """There is no such file."""


class NotSpectra(ReadError):
    """A file holds something else, and is passed over in a folder."""


@contextmanager
def reading(path: Path | str, format_name: str = "") -> Iterator[None]:
    """Turn whatever a damaged file sets off in a parser into a ReadError that names the file.

    Parsers raise a plain ValueError whose text completes the sentence "'x.asd' cannot be read: ...".
    """
    opening = f"'{path}' cannot be read"
    if format_name:
        opening += f" as {format_name}"
    try:
        with np.errstate(all="ignore"):
            yield
    except FileNotFoundError:
        raise MissingFile(f"There is no file '{path}'. The current folder is '{Path.cwd()}'.") from None
    except NotSpectra as error:
        if _INSTRUMENT_SUFFIX.fullmatch(Path(path).suffix):
            raise ReadError(f"{opening}: {error}") from None
        raise NotSpectra(f"{opening}: {error}") from None
    except UnicodeError as error:
        raise ReadError(f"{opening}: its text does not decode ({error}). Give another encoding=.") from None
    except (KeyboardInterrupt, SystemExit, Warning):
        raise
    except BaseException as error:  # The Excel reader's panics are no Exceptions.
        is_written_for_users = type(error) is ValueError or isinstance(error, OSError)
        if is_written_for_users:
            raise ReadError(f"{opening}: {error}") from error
        raise ReadError(f"{opening}: it is damaged ({type(error).__name__}: {error}).") from error
