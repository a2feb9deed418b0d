"""The result of `map_image`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import warn
from spectra._utils.results import Result, with_unit
from spectra.base.unwrapping import final_estimator
from spectra.mapping.map_plan import MapPlan
from spectra.plots.maps import plot_raster

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SoilMap(Result):
    r"""A map that `map_image` has written, with an account of its pixels.

    Attributes
    ----------
    path : Path
        The raster. Its layers are the prediction, the lower and the upper bound, and the flag.
    pixels : Series
        How many pixels were mapped, masked for each reason, and flagged. The flagged are among the mapped.
    shape : tuple of int
        The number of lines, and of pixels in a line.
    target : str
        What was mapped, with its unit.
    notes : tuple of str
        What was left out or decided, such as bad bands and the scale.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import spectra as sp
    >>> soils = sp.to_sensor(sp.example(), "sentinel-2a")
    >>> model = sp.PLS(4).fit(soils, "som")
    >>> bands = ", ".join(map(str, soils.bands))
    >>> header = "ENVI\nlines = 25\nsamples = 5\nbands = 10\ndata type = 4\ninterleave = bip\n"
    >>> header += "byte order = 0\nwavelength = {" + bands + "}\n"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     soils.values.astype("<f4").tofile(f"{folder}/scene.img")
    ...     _ = Path(folder, "scene.hdr").write_text(header)
    ...     soil_map = sp.map_image(model, f"{folder}/scene.hdr", f"{folder}/som.hdr")
    >>> soil_map.shape
    (25, 5)
    """

    def __init__(self, path: Path, plan: MapPlan, preview: Array, pixels: pd.Series) -> None:
        self.path = path
        self.pixels = pixels
        self.shape = plan.image.shape
        self.target = _target_label(plan.model)
        self.notes = plan.notes + _warn_if_little_is_usable(pixels)
        self._preview = preview

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        r"""Take a quick look at the prediction, with masked and flagged pixels marked.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. By default in a new figure.

        Returns
        -------
        Axes
            The map. A large one is thinned to at most 1,000 pixels a side.

        Examples
        --------
        >>> import tempfile
        >>> from pathlib import Path
        >>> import spectra as sp
        >>> soils = sp.to_sensor(sp.example(), "sentinel-2a")
        >>> model = sp.PLS(4).fit(soils, "som")
        >>> bands = ", ".join(map(str, soils.bands))
        >>> header = "ENVI\nlines = 25\nsamples = 5\nbands = 10\ndata type = 4\ninterleave = bip\n"
        >>> header += "byte order = 0\nwavelength = {" + bands + "}\n"
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     soils.values.astype("<f4").tofile(f"{folder}/scene.img")
        ...     _ = Path(folder, "scene.hdr").write_text(header)
        ...     soil_map = sp.map_image(model, f"{folder}/scene.hdr", f"{folder}/som.hdr")
        >>> ax = soil_map.plot()
        """
        return plot_raster(self._preview, self.shape, self.target, ax)

    def _title(self) -> str:
        n_lines, width = self.shape
        return f"Map of {self.target}, {n_lines:,} × {width:,} pixels, in {self.path.name}"

    def _tables(self) -> dict[str, Any]:
        return {"Pixels (the flagged ones are among the mapped)": self.pixels}


def _target_label(model: Any) -> str:
    """Another library's regressor knows neither the name nor the unit."""
    regressor = final_estimator(model)
    name = getattr(regressor, "target_", "prediction")
    return with_unit(name, getattr(regressor, "target_unit", None))


def _warn_if_little_is_usable(pixels: pd.Series) -> tuple[str, ...]:
    if not pixels["mapped"]:
        message = (
            f"No pixel was mapped: most are masked as {pixels.idxmax()}. "
            "bare_soil=False maps every pixel that has data."
        )
        return (warn(message),)
    flagged_share = pixels["flagged"] / pixels["mapped"]
    if flagged_share > 0.5:
        message = (
            f"{flagged_share:.0%} of the mapped pixels are flagged as outside the calibration, and may be "
            "far off. Add samples from this scene to it."
        )
        return (warn(message),)
    return ()
