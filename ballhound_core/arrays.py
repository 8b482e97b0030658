"""Annotations for C-contiguous arrays. A suffix gives the number of axes where it is not one."""

from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Unsaved = Annotated[T, "unsaved"]
"""Marks a record's field that checkpoints leave out: scratch space, or what settings determine."""

F32 = Annotated[NDArray[np.float32], 1]
F32x2 = Annotated[NDArray[np.float32], 2]
F32x3 = Annotated[NDArray[np.float32], 3]
F64 = Annotated[NDArray[np.float64], 1]
F64x2 = Annotated[NDArray[np.float64], 2]
I32 = Annotated[NDArray[np.int32], 1]
I64 = Annotated[NDArray[np.int64], 1]
U8 = Annotated[NDArray[np.uint8], 1]
# numba checks a signed index for being negative, so index arrays are unsigned.
U32 = Annotated[NDArray[np.uint32], 1]
U64 = Annotated[NDArray[np.uint64], 1]
