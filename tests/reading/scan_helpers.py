"""A soil spectrum to write into files."""

import numpy as np

BANDS = np.arange(350.0, 2501)
SOIL = 0.4 - 0.35 * np.exp(-(BANDS - 350) / 400)
