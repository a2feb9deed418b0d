"""What our transformers and regressors share with each other."""

import inspect
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator

from spectra._utils.messages import format_list
from spectra.base.saving import Saved
from spectra.records.storage import UnknownKind


class Estimator(Saved, BaseEstimator):
    """A scikit-learn estimator that can be saved, and that asks for `groups` under metadata routing."""

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}
    n_features_in_: int

    @property
    def _name(self) -> str:
        return type(self).__name__

    def _is_fitted(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _saved_params(self) -> dict[str, Any]:
        params = self.get_params(deep=False)
        # The unit is saved with the target.
        params.pop("target_unit", None)
        return dict(params)

    @classmethod
    def _from_params(cls, params: dict[str, Any]) -> Self:
        unknown = set(params) - set(inspect.signature(cls).parameters)
        if unknown:
            raise UnknownKind(f"a {cls.__name__} with the parameter {format_list(sorted(unknown))}")
        return cls(**params)
