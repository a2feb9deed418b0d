"""Smoothing and derivatives by local polynomials, on any spacing and never across a gap.

Reference: Savitzky and Golay (1964), Analytical Chemistry 36, 1627–1639.
"""

from spectra._utils.arguments import check_choice, check_count
from spectra.bands.filters import BandMap, savitzky_golay
from spectra.base.step import Step
from spectra.core.spectra import Spectra


def _filter(spectra: Spectra, window: float | None, degree: int, order: int) -> BandMap:
    check_count("degree", degree, order)
    if window is not None and not window > 0:
        raise ValueError(f"window must be a width above 0, in {spectra.unit}, but is {window!r}.")
    runs = spectra.runs
    for run in runs:
        if run.stop - run.start <= order:
            low, high = spectra.bands[run][[0, -1]]
            raise ValueError(
                f"A derivative of order {order} needs {order + 1} bands in a row, but {low:g}–{high:g} "
                f"{spectra.unit} has {run.stop - run.start} feature(s) between gaps. "
                f"Remove them: DropBands([({low:g}, {high:g})])."
            )
    return savitzky_golay(spectra.bands, runs, window or 0, degree, order)


class Derivative(Step):
    """The first or second derivative per nm (or per cm⁻¹), at every band, the ends included.

    Parameters
    ----------
    order : 1 or 2
    window : float, optional
        The width of a Savitzky-Golay window, in the axis's unit and never under three bands.
        None takes plain three-point differences.
    degree : int
        Of the polynomial.

    Examples
    --------
    >>> line = Spectra([[0.10, 0.12, 0.16, 0.18]], [500, 510, 530, 540])
    >>> Derivative().transform(line).values.round(6)
    array([[0.002, 0.002, 0.002, 0.002]])
    """

    _kind = "derivative"

    def __init__(self, order: int = 1, window: float | None = None, *, degree: int = 2) -> None:
        self.order, self.window, self.degree = order, window, degree

    def band_map(self, spectra: Spectra) -> BandMap:
        check_choice("order", self.order, (1, 2))
        return _filter(spectra, self.window, self.degree, self.order)

    def _apply(self, spectra: Spectra) -> Spectra:
        values = self.band_map(spectra)(spectra.values)
        name = ("first", "second")[self.order - 1]
        return spectra.replace(values=values, quantity=f"{name} derivative of {spectra.quantity}")


class Smooth(Step):
    """Savitzky-Golay smoothing over `window` axis units, by a polynomial of `degree`."""

    _kind = "smooth"

    def __init__(self, window: float, *, degree: int = 2) -> None:
        self.window, self.degree = window, degree

    def _apply(self, spectra: Spectra) -> Spectra:
        smoothing = _filter(spectra, self.window, self.degree, 0)
        if len(spectra.bands) > self.degree + 1 >= smoothing.weights.shape[1]:
            raise ValueError(
                f"A window of {self.window:g} {spectra.unit} holds too few of these bands to smooth "
                f"anything. It is a width in {spectra.unit}, not a count: widen it to span at least "
                f"{self.degree + 3} bands."
            )
        return spectra.replace(values=smoothing(spectra.values))
