"""Write a figure to a file."""

from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.file_kinds import FIGURE, mark
from spectra._utils.files import atomic_write


def save_figure(panels: Any, path: Path, dpi: int) -> None:
    """Write and close the figure of some axes, marked as ours where its format has a place for that."""
    import matplotlib.pyplot as plt

    figure = np.ravel(panels)[0].figure
    options = {}
    if path.suffix.lower() in (".png", ".svg"):
        options["metadata"] = {"Description": mark(FIGURE)}
    with atomic_write(path) as target:
        figure.savefig(target, dpi=dpi, **options)
    plt.close(figure)
