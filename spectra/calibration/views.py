"""The views of a spectrum on which the members of the blend are fitted."""

from dataclasses import dataclass

import numpy as np

from spectra.calibration.pretreatments import DESCRIPTIONS, Binning, Pretreated
from spectra.core.arrays import Array
from spectra.models.embedding import Embedding


@dataclass(frozen=True)
class Part:
    """One pre-treatment, whitened so far, over all bands or one `third` of them.

    `tamed` damps outlying values.
    """

    treatment: str
    whitening: float = 0
    third: int | None = None
    tamed: bool = False

    def columns(self, treated: Pretreated) -> Array:
        if self.treatment not in DESCRIPTIONS:
            raise ValueError(f"The pre-treatment {self.treatment!r} is not known.")
        values = getattr(treated, self.treatment)
        return values if self.third is None else np.array_split(values, 3, axis=1)[self.third]


@dataclass
class View:
    """Parts side by side, each with an equal say."""

    parts: tuple[Part, ...]
    embeddings: list[Embedding]

    @classmethod
    def learn(cls, parts: tuple[Part, ...], treated: Pretreated) -> "View":
        return cls(parts, [Embedding.learn(part.columns(treated), part.whitening) for part in parts])

    def __call__(self, treated: Pretreated) -> Array:
        blocks = []
        for part, embedding in zip(self.parts, self.embeddings, strict=True):
            points = embedding(part.columns(treated))
            deviation = np.sqrt(2 * points.shape[1])
            blocks.append(1.25 * np.arcsinh(points * deviation) / deviation if part.tamed else points)
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks) / np.sqrt(len(blocks))

    def describe(self) -> str:
        if len(self.parts) > 2:
            return "spectrum and derivatives together"
        names = [
            DESCRIPTIONS[part.treatment]
            + (f" (whitened {part.whitening:g})" if part.whitening else " (damped)" * part.tamed)
            for part in self.parts
        ]
        third = self.parts[0].third
        return " + ".join(names) + ("" if third is None else f", {('lower', 'middle', 'upper')[third]} third")


@dataclass(frozen=True)
class Plan:
    """The views of the first stage, and those that the second stage refines."""

    first: list[tuple[Part, ...]]
    refocused: list[tuple[Part, ...]]
    gated: tuple[Part, ...]


def plan_for(binning: Binning | None) -> Plan:
    level, even = Part("plain", 0.5), Part("plain", 0.75)
    first: list[tuple[Part, ...]] = [(level,), (even,)]
    if binning and binning.is_absorbance:
        first.append((Part("reflectance", 0.5),))
    if not binning or not binning.is_continuous:
        return Plan([*first, (Part("plain"),)], [(level,)], (level,))
    curvature = Part("second", tamed=True)
    singles = [
        Part("snv", 0.5),
        Part("first_broad"),
        Part("first", 0.6),
        Part("first_of_snv", 0.3),
        Part("snv_of_first"),
        curvature,
    ]
    first += [(part,) for part in singles]
    first += [(Part("plain", 0.6, third), Part("first", 0, third)) for third in range(3)]
    together = (level, Part("first"), Part("first_of_snv", 0.3), curvature)
    return Plan(first, [(level,), (curvature,)], together)
