"""A fitted blend of Gaussian processes, and how it predicts. blend_fitting.py makes one.

A blend is data: any change in how it is fitted leaves the predictions of saved blends as they were.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spectra._utils.arrays import Array
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.target_transforms import TargetTransforms
from spectra.calibration.views import View
from spectra.numerics.gp_kernel import FittedGP
from spectra.records.fields import NUMBER, Field, Fields, ListOf, Nullable, Numbers, Record


@dataclass
class Trend:
    """What a member adds to its process: a constant, and straight lines in a library's prediction."""

    intercepts: Array
    library_slope: float  # on that prediction in the same transform
    lead_slopes: Array  # on that prediction in the leading transform

    _fields: ClassVar[Fields] = (
        Field("intercepts", Numbers("transforms")),
        Field("library_slope", NUMBER),
        Field("lead_slopes", Numbers("transforms")),
    )

    def __call__(self, targets: TargetTransforms, from_library: Array | None) -> Array:
        if from_library is None:
            return self.intercepts
        transformed = targets.forward(from_library)
        return (
            self.intercepts
            + self.library_slope * transformed
            + transformed[:, [targets.lead]] * self.lead_slopes
        )


@dataclass
class BlendMember:
    """A process on a view, with a weight for each target transform. `focus` stretches the view's axes."""

    view: View
    process: FittedGP
    weights: Array
    focus: Array | None = None
    trend: Trend | None = None

    _fields: ClassVar[Fields] = (
        Field("view", Record(View)),
        Field("process", Record(FittedGP)),
        Field("weights", Numbers(None)),
        Field("focus", Nullable(Numbers(None, None))),
        Field("trend", Nullable(Record(Trend))),
    )

    @property
    def kind(self) -> str:
        if self.trend is not None:
            return (
                "on the library" if self.trend.library_slope or self.trend.lead_slopes.any() else "averaged"
            )
        if self.process.covariance.is_gated:
            return "gated"
        return "plain" if self.focus is None else "refocused"

    def predict(self, treated: Pretreated, gate: Array | None) -> Array:
        """A column for each target transform."""
        points = self.view(treated)
        if self.focus is not None:
            points = points @ self.focus
        if gate is not None and self.process.covariance.is_gated:
            points = np.column_stack([points, gate])
        return self.process.predict(points)


@dataclass
class Blend:
    """The weighted mean of two stages. A gated member of the second sees the first's prediction."""

    targets: TargetTransforms
    first_stage: list[BlendMember]
    second_stage: list[BlendMember]
    second_stage_share: float
    gate_scale: float

    _fields: ClassVar[Fields] = (
        Field("targets", Record(TargetTransforms)),
        Field("first_stage", ListOf(Record(BlendMember))),
        Field("second_stage", ListOf(Record(BlendMember))),
        Field("second_stage_share", NUMBER),
        Field("gate_scale", NUMBER),
    )

    def predict(self, treated: Pretreated, from_library: Array | None = None) -> tuple[Array, Array]:
        """Predictions, and how far the first stage's members disagree on them."""
        first, disagreement = self._predict_stage(self.first_stage, treated, None, from_library)
        if not self.second_stage:
            return first, disagreement
        second, _ = self._predict_stage(self.second_stage, treated, self.gate(first), from_library)
        return (1 - self.second_stage_share) * first + self.second_stage_share * second, disagreement

    def gate(self, first_stage_prediction: Array) -> Array:
        return self.targets.forward(first_stage_prediction)[:, self.targets.lead] * self.gate_scale

    def _predict_stage(
        self, members: list[BlendMember], treated: Pretreated, gate: Array | None, from_library: Array | None
    ) -> tuple[Array, Array]:
        predictions = []
        for member in members:
            transformed = member.predict(treated, gate)
            if member.trend is not None:
                transformed += member.trend(self.targets, from_library)
            predictions.append(self.targets.back(transformed))
        return pool(np.hstack(predictions), np.concatenate([member.weights for member in members]))


def pool(predictions: Array, weights: Array) -> tuple[Array, Array]:
    """The weighted mean of the columns, and their weighted standard deviation."""
    mean = predictions @ weights
    return mean, np.sqrt((predictions - mean[:, None]) ** 2 @ weights)


@dataclass
class Mixture:
    """The weighted mean of a calibration's blends: the averaged one, the stacked one, or both."""

    blends: list[Blend]
    shares: list[float]

    _fields: ClassVar[Fields] = (
        Field("blends", ListOf(Record(Blend), "blends")),
        Field("shares", ListOf(NUMBER, "blends")),
    )

    def predict(self, treated: Pretreated, from_library: Array | None = None) -> tuple[Array, Array]:
        """Predictions, and how far the members disagree on them."""
        by_blend = np.array([blend.predict(treated, from_library) for blend in self.blends])
        prediction, disagreement = np.tensordot(self.shares, by_blend, 1)
        return prediction, disagreement
