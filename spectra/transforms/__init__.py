"""Pre-treatments, as scikit-learn transformers. Windows and ranges are in the unit of the axis."""

from spectra.transforms.continuum import ContinuumRemoval
from spectra.transforms.filters import Derivative, Smooth
from spectra.transforms.fractional import FractionalDerivative
from spectra.transforms.pointwise import Absorbance, KubelkaMunk, Log, Reciprocal, Reflectance, Sqrt
from spectra.transforms.ranges import DropBands, Trim
from spectra.transforms.resample import Resample
from spectra.transforms.scatter import MSC, SNV, Detrend
from spectra.transforms.splices import SpliceCorrection
from spectra.transforms.transfer import EPO, PDS

__all__ = [
    "EPO",
    "MSC",
    "PDS",
    "SNV",
    "Absorbance",
    "ContinuumRemoval",
    "Derivative",
    "Detrend",
    "DropBands",
    "FractionalDerivative",
    "KubelkaMunk",
    "Log",
    "Reciprocal",
    "Reflectance",
    "Resample",
    "Smooth",
    "SpliceCorrection",
    "Sqrt",
    "Trim",
]
