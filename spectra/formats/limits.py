"""The sizes past which a file is refused, before it can exhaust the memory."""

GIGABYTE = 2**30
MAX_FILE_BYTES = 12 * GIGABYTE
MAX_VALUES = 500_000_000
MAX_UNPACKED_BYTES = 4 * GIGABYTE
# Measured numbers shrink to a tenth at best. Up to the harmless size, any ratio is accepted.
_MAX_COMPRESSION = 100
_HARMLESS_BYTES = 64 * 2**20


def check_size(n_spectra: int, n_bands: int) -> None:
    if n_spectra * n_bands > MAX_VALUES:
        raise ValueError(
            f"{n_spectra:,} × {n_bands:,} values are more than the limit of {MAX_VALUES:,}. "
            "Read them in parts."
        )


def check_unpacked_size(n_unpacked: int, n_packed: int) -> None:
    if n_unpacked > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // GIGABYTE} GB. Save it in parts.")
    if n_unpacked > max(_HARMLESS_BYTES, _MAX_COMPRESSION * n_packed):
        raise ValueError(
            f"it unpacks to over {_MAX_COMPRESSION} times its size, which spectra do not. "
            "If you trust it, unpack it or save it without compression."
        )
