"""The sizes past which a file is refused, before it can exhaust the memory."""

GIGABYTE = 2**30
MAX_FILE_BYTES = 12 * GIGABYTE
MAX_VALUES = 500_000_000


def check_size(n_spectra: int, n_bands: int) -> None:
    if n_spectra * n_bands > MAX_VALUES:
        raise ValueError(
            f"{n_spectra:,} × {n_bands:,} values are more than the limit of {MAX_VALUES:,}. "
            "Read them in parts."
        )
