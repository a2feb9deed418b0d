"""The pre-treatments that a calibration looks through.

Each is data, a list of operations with their numbers, so a saved model keeps its own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array
from spectra.bands.filters import savitzky_golay
from spectra.bands.quantities import to_reflectance
from spectra.calibration.binning import Binning
from spectra.records.fields import NUMBER, TEXT, Field, Fields, Record, TupleOf
from spectra.transforms.scatter import standard_rows


@dataclass(frozen=True)
class Operation:
    """`settings` are the arguments of the function that `kind` names, in order."""

    kind: str
    settings: tuple[float, ...] = ()

    _fields: ClassVar[Fields] = (Field("kind", TEXT), Field("settings", TupleOf(NUMBER)))


@dataclass(frozen=True)
class Pretreatment:
    name: str
    operations: tuple[Operation, ...] = ()

    _fields: ClassVar[Fields] = (Field("name", TEXT), Field("operations", TupleOf(Record(Operation))))


def _reflectance(rows: Array, binning: Binning, min_absorbance: float) -> Array:
    return to_reflectance(rows.clip(min=min_absorbance), "absorbance")


def _snv(rows: Array, binning: Binning) -> Array:
    return standard_rows(rows)[0]


def _derivative(rows: Array, binning: Binning, order: float, window: float, degree: float) -> Array:
    return savitzky_golay(binning.bands, binning.runs, window, int(degree), int(order))(rows)


_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "reflectance": _reflectance,
    "snv": _snv,
    "derivative": _derivative,
}


def _derivative_of(order: int, window: float) -> Operation:
    """By a parabola over `window` nm or cm-1."""
    return Operation("derivative", (order, window, 2))


_SNV = Operation("snv")
_SLOPE = _derivative_of(1, window=21)

AS_BINNED = Pretreatment("spectrum")
AS_REFLECTANCE = Pretreatment("reflectance", (Operation("reflectance", (-2,)),))
NORMAL_VARIATE = Pretreatment("SNV", (_SNV,))
FIRST_DERIVATIVE = Pretreatment("first derivative", (_SLOPE,))
BROAD_FIRST_DERIVATIVE = Pretreatment("broad first derivative", (_derivative_of(1, window=51),))
FIRST_DERIVATIVE_OF_SNV = Pretreatment("first derivative of SNV", (_SNV, _SLOPE))
SNV_OF_FIRST_DERIVATIVE = Pretreatment("SNV of first derivative", (_SLOPE, _SNV))
SECOND_DERIVATIVE = Pretreatment("second derivative", (_derivative_of(2, window=41),))


class Pretreated:
    """Binned rows. Each pre-treatment of them, and each first part of one, is made once."""

    def __init__(self, rows: Array, binning: Binning | None) -> None:
        self._binning = binning
        self._made: dict[tuple[Operation, ...], Array] = {(): rows}

    def __getitem__(self, pretreatment: Pretreatment) -> Array:
        return self._after(pretreatment.operations)

    def _after(self, operations: tuple[Operation, ...]) -> Array:
        if operations not in self._made:
            last = operations[-1]
            check_choice("pre-treatment", last.kind, _FUNCTIONS)
            before = self._after(operations[:-1])
            self._made[operations] = _FUNCTIONS[last.kind](before, self._binning, *last.settings)
        return self._made[operations]
