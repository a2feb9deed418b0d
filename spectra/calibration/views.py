"""The views of a spectrum on which the members of the blend are fitted."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array
from spectra.calibration.binning import Binning
from spectra.calibration.pretreatments import (
    AS_BINNED,
    AS_REFLECTANCE,
    BROAD_FIRST_DERIVATIVE,
    FIRST_DERIVATIVE,
    FIRST_DERIVATIVE_OF_SNV,
    NORMAL_VARIATE,
    SECOND_DERIVATIVE,
    SNV_OF_FIRST_DERIVATIVE,
    Pretreated,
    Pretreatment,
)
from spectra.numerics.embedding import Embedding
from spectra.records.fields import INTEGER, NUMBER, Field, Fields, ListOf, Nullable, Record, TupleOf

# Restores the spread that damping takes from ordinary values.
_DAMPING = 1.25
_THIRDS = ("lower", "middle", "upper")


@dataclass(frozen=True)
class ViewSpec:
    """One pre-treatment, whitened so far, over one of `n_sections` equal parts of the bands.

    With `damping`, outlying values are drawn in.
    """

    pretreatment: Pretreatment
    whitening: float = 0
    section: int = 0
    n_sections: int = 1
    damping: float | None = None

    _fields: ClassVar[Fields] = (
        Field("pretreatment", Record(Pretreatment)),
        Field("whitening", NUMBER),
        Field("section", INTEGER),
        Field("n_sections", INTEGER),
        Field("damping", Nullable(NUMBER)),
    )

    def columns(self, treated: Pretreated) -> Array:
        return np.array_split(treated[self.pretreatment], self.n_sections, axis=1)[self.section]

    def damp_outliers(self, points: Array) -> Array:
        if self.damping is None:
            return points
        to_standard_units = np.sqrt(2 * points.shape[1])
        return self.damping * np.arcsinh(points * to_standard_units) / to_standard_units

    def describe(self) -> str:
        if self.whitening:
            return f"{self.pretreatment.name} (whitened {self.whitening:g})"
        if self.damping:
            return f"{self.pretreatment.name} (damped)"
        return self.pretreatment.name


@dataclass
class View:
    """Pre-treatments side by side, each with an equal say."""

    specs: tuple[ViewSpec, ...]
    embeddings: list[Embedding]

    _fields: ClassVar[Fields] = (
        Field("specs", TupleOf(Record(ViewSpec), "specs")),
        Field("embeddings", ListOf(Record(Embedding), "specs")),
    )

    @classmethod
    def learn(cls, specs: tuple[ViewSpec, ...], treated: Pretreated) -> Self:
        return cls(specs, [Embedding.learn(spec.columns(treated), spec.whitening) for spec in specs])

    def __call__(self, treated: Pretreated) -> Array:
        blocks = []
        for spec, embedding in zip(self.specs, self.embeddings, strict=True):
            blocks.append(spec.damp_outliers(embedding(spec.columns(treated))))
        if len(blocks) == 1:
            return blocks[0]
        return np.hstack(blocks) / np.sqrt(len(blocks))

    def describe(self) -> str:
        if len(self.specs) > 2:
            return "spectrum and derivatives together"
        text = " + ".join(spec.describe() for spec in self.specs)
        if self.specs[0].n_sections == len(_THIRDS):
            text += f", {_THIRDS[self.specs[0].section]} third"
        return text


@dataclass(frozen=True)
class BlendPlan:
    """The views of the first stage; those that the second stage refocuses; and that of its gated member."""

    first_stage: list[tuple[ViewSpec, ...]]
    refocused: list[tuple[ViewSpec, ...]]
    gated: tuple[ViewSpec, ...]


def plan_for(binning: Binning | None) -> BlendPlan:
    spectrum = ViewSpec(AS_BINNED, whitening=0.5)
    views: list[tuple[ViewSpec, ...]] = [(spectrum,), (ViewSpec(AS_BINNED, whitening=0.75),)]
    if binning and binning.is_absorbance:
        views.append((ViewSpec(AS_REFLECTANCE, whitening=0.5),))
    if not binning or not binning.is_continuous:
        views.append((ViewSpec(AS_BINNED),))
        return BlendPlan(views, refocused=[(spectrum,)], gated=(spectrum,))

    slope_of_snv = ViewSpec(FIRST_DERIVATIVE_OF_SNV, whitening=0.3)
    curvature = ViewSpec(SECOND_DERIVATIVE, damping=_DAMPING)
    views += [
        (ViewSpec(NORMAL_VARIATE, whitening=0.5),),
        (ViewSpec(BROAD_FIRST_DERIVATIVE),),
        (ViewSpec(FIRST_DERIVATIVE, whitening=0.6),),
        (slope_of_snv,),
        (ViewSpec(SNV_OF_FIRST_DERIVATIVE),),
        (curvature,),
    ]
    for section in range(len(_THIRDS)):
        level = ViewSpec(AS_BINNED, whitening=0.6, section=section, n_sections=len(_THIRDS))
        slope = ViewSpec(FIRST_DERIVATIVE, section=section, n_sections=len(_THIRDS))
        views.append((level, slope))
    together = (spectrum, ViewSpec(FIRST_DERIVATIVE), slope_of_snv, curvature)
    return BlendPlan(views, refocused=[(spectrum,), (curvature,)], gated=together)
