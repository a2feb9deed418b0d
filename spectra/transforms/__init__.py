"""Pre-treatments, as scikit-learn transformers. Windows and ranges are in the unit of the axis."""

from spectra.transforms.filters import Derivative, Smooth
from spectra.transforms.pointwise import Absorbance, KubelkaMunk, Log, Reciprocal, Reflectance, Sqrt
from spectra.transforms.ranges import DropBands, Trim

__all__ = [
    "Absorbance",
    "Derivative",
    "DropBands",
    "KubelkaMunk",
    "Log",
    "Reciprocal",
    "Reflectance",
    "Smooth",
    "Sqrt",
    "Trim",
]
