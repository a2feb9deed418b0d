"""The views of a spectrum on which the members of the blend are fitted."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array
from spectra.calibration.pretreatments import DESCRIPTIONS, Binning, Pretreated
from spectra.numerics.embedding import Embedding


@dataclass(frozen=True)
class ViewSpec:
    """One pre-treatment, whitened so far, over all bands or one `third` of them.

    `damp_outliers` damps outlying values.
    """

    treatment: str
    whitening: float = 0
    third: int | None = None
    damp_outliers: bool = False

    def columns(self, treated: Pretreated) -> Array:
        if self.treatment not in DESCRIPTIONS:
            raise ValueError(f"The pre-treatment {self.treatment!r} is not known.")
        values = getattr(treated, self.treatment)
        return values if self.third is None else np.array_split(values, 3, axis=1)[self.third]


@dataclass
class View:
    """Parts side by side, each with an equal say."""

    parts: tuple[ViewSpec, ...]
    embeddings: list[Embedding]

    @classmethod
    def learn(cls, parts: tuple[ViewSpec, ...], treated: Pretreated) -> "View":
        return cls(parts, [Embedding.learn(part.columns(treated), part.whitening) for part in parts])

    def __call__(self, treated: Pretreated) -> Array:
        blocks = []
        for part, embedding in zip(self.parts, self.embeddings, strict=True):
            points = embedding(part.columns(treated))
            deviation = np.sqrt(2 * points.shape[1])
            blocks.append(1.25 * np.arcsinh(points * deviation) / deviation if part.damp_outliers else points)
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks) / np.sqrt(len(blocks))

    def describe(self) -> str:
        if len(self.parts) > 2:
            return "spectrum and derivatives together"
        names = [
            DESCRIPTIONS[part.treatment]
            + (f" (whitened {part.whitening:g})" if part.whitening else " (damped)" * part.damp_outliers)
            for part in self.parts
        ]
        third = self.parts[0].third
        return " + ".join(names) + ("" if third is None else f", {('lower', 'middle', 'upper')[third]} third")


@dataclass(frozen=True)
class Plan:
    """The views of the first stage, and those that the second stage refines."""

    first: list[tuple[ViewSpec, ...]]
    refocused: list[tuple[ViewSpec, ...]]
    gated: tuple[ViewSpec, ...]


def plan_for(binning: Binning | None) -> Plan:
    level, even = ViewSpec("plain", 0.5), ViewSpec("plain", 0.75)
    first: list[tuple[ViewSpec, ...]] = [(level,), (even,)]
    if binning and binning.is_absorbance:
        first.append((ViewSpec("reflectance", 0.5),))
    if not binning or not binning.is_continuous:
        return Plan([*first, (ViewSpec("plain"),)], [(level,)], (level,))
    curvature = ViewSpec("second", damp_outliers=True)
    singles = [
        ViewSpec("snv", 0.5),
        ViewSpec("first_broad"),
        ViewSpec("first", 0.6),
        ViewSpec("first_of_snv", 0.3),
        ViewSpec("snv_of_first"),
        curvature,
    ]
    first += [(part,) for part in singles]
    first += [(ViewSpec("plain", 0.6, third), ViewSpec("first", 0, third)) for third in range(3)]
    together = (level, ViewSpec("first"), ViewSpec("first_of_snv", 0.3), curvature)
    return Plan(first, [(level,), (curvature,)], together)
