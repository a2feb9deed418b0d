"""Smoothing and derivatives by local polynomials, on any spacing and never across a gap."""

from spectra._utils.arguments import check_choice, check_count
from spectra.bands.filters import BandMap, savitzky_golay
from spectra.base.step import Step
from spectra.core.spectra import Spectra

_ORDER_NAMES = {1: "first", 2: "second"}


class Derivative(Step):
    """The first or second derivative per nm (or per cm⁻¹), at every band, the ends included.

    Parameters
    ----------
    order : {1, 2}, default 1
        Which derivative to take.
    window : float, optional
        The width of a Savitzky-Golay window, in the axis's unit and never under three bands.
        None takes plain three-point differences.
    degree : int, default 2
        The degree of the polynomial that is fitted in each window.

    References
    ----------
    Savitzky and Golay (1964), Analytical Chemistry 36, 1627–1639.

    Examples
    --------
    >>> import spectra as sp
    >>> line = sp.Spectra([[0.10, 0.12, 0.16, 0.18]], [500, 510, 530, 540])
    >>> sp.transforms.Derivative().transform(line).values.round(6)
    array([[0.002, 0.002, 0.002, 0.002]])
    """

    _kind = "derivative"

    def __init__(self, order: int = 1, window: float | None = None, *, degree: int = 2) -> None:
        self.order = order
        self.window = window
        self.degree = degree

    def _band_map(self, spectra: Spectra) -> BandMap:
        check_choice("order", self.order, (1, 2))
        return _polynomial_filter(spectra, self.window, self.degree, self.order)

    def _apply(self, spectra: Spectra) -> Spectra:
        differentiate = self._band_map(spectra)
        quantity = f"{_ORDER_NAMES[self.order]} derivative of {spectra.quantity}"
        return spectra.replace(values=differentiate(spectra.values), quantity=quantity)


class Smooth(Step):
    """Savitzky-Golay smoothing: each value is read off a polynomial through the bands around it.

    Parameters
    ----------
    window : float
        The width of the window, in the axis's unit. It is not a count of bands.
    degree : int, default 2
        The degree of the polynomial. With 0, the result is a moving average.

    References
    ----------
    Savitzky and Golay (1964), Analytical Chemistry 36, 1627–1639.

    Examples
    --------
    >>> import spectra as sp
    >>> spike = sp.Spectra([[0.2, 0.2, 0.55, 0.2, 0.2]], [500, 510, 520, 530, 540])
    >>> sp.transforms.Smooth(40).transform(spike).values.round(6)
    array([[0.17, 0.32, 0.37, 0.32, 0.17]])
    """

    _kind = "smooth"

    def __init__(self, window: float, *, degree: int = 2) -> None:
        self.window = window
        self.degree = degree

    def _apply(self, spectra: Spectra) -> Spectra:
        smooth = _polynomial_filter(spectra, self.window, self.degree, order=0)
        # A polynomial passes through as many points as it has coefficients, and then changes nothing.
        n_coefficients = self.degree + 1
        bands_in_window = smooth.weights.shape[1]
        if bands_in_window <= n_coefficients < len(spectra.bands):
            raise ValueError(
                f"A window of {self.window:g} {spectra.unit} holds too few of these bands to smooth "
                f"anything. It is a width in {spectra.unit}, not a count: widen it to span at least "
                f"{self.degree + 3} bands."
            )
        return spectra.replace(values=smooth(spectra.values))


def _polynomial_filter(spectra: Spectra, window: float | None, degree: int, order: int) -> BandMap:
    """The Savitzky-Golay weights for this axis, once the arguments are checked against it."""
    check_count("degree", degree, order)
    if window is not None and not window > 0:
        raise ValueError(f"window must be a width above 0, in {spectra.unit}, but is {window!r}.")
    runs = spectra.runs
    for run in runs:
        bands = spectra.bands[run]
        if len(bands) <= order:
            raise ValueError(
                f"A derivative of order {order} needs {order + 1} bands in a row, but "
                f"{bands[0]:g}–{bands[-1]:g} {spectra.unit} has {len(bands)} feature(s) between gaps. "
                f"Remove them: DropBands([({bands[0]:g}, {bands[-1]:g})])."
            )
    return savitzky_golay(spectra.bands, runs, window or 0, degree, order)
