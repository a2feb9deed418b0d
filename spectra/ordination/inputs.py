"""What `rda` and `varpart` accept, and how they prepare the responses."""

from collections.abc import Sequence
from typing import TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arrays import Array, column_scales
from spectra.core.spectra import Spectra
from spectra.samples.sample_tables import SampleTables

TableLike: TypeAlias = Spectra | pd.DataFrame | pd.Series | ArrayLike
# Beside Spectra, the names of lab columns stand for those columns.
TableOrNames: TypeAlias = TableLike | str | Sequence[str]


def centred_responses(data: SampleTables, scale: bool) -> Array:
    """The table Y less its column means, and with unit variances if `scale`."""
    responses = data.numbers("Y").deviations
    if scale:
        return responses / column_scales(responses)
    return responses
