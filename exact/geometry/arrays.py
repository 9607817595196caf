"""The kinds of array that corners, values and targets come in."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Signs = NDArray[np.int8]
"""-1 or +1; 0 stands for a free input, or for a don't-care."""
