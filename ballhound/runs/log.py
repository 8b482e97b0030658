"""A log of samples or episodes: one Parquet part for each stretch between two checkpoints."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ballhound_core.errors import InputError
from ballhound_core.storage.archives import DamagedError
from ballhound_core.storage.files import check_format, replacing

FORMAT = 1
FORMAT_KEY = b"ballhound.format"
NAN = np.float32("nan")

Columns = dict[str, np.ndarray]


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def parts(self) -> list[tuple[int, int, Path]]:
        """The first step, last step and file of each part, in order."""
        paths = sorted(self.folder.glob("[0-9]" * 13 + "-" + "[0-9]" * 13 + ".parquet"))
        return [(int(path.stem[:13]), int(path.stem[14:]), path) for path in paths]

    def append(self, first: int, last: int, columns: Mapping[str, np.ndarray]) -> None:
        arrays = [_to_arrow(values) for values in columns.values()]
        table = pa.Table.from_arrays(arrays, list(columns), metadata={FORMAT_KEY: str(FORMAT)})
        with replacing(self.folder / f"{first:013}-{last:013}.parquet") as file:
            pq.write_table(
                table,
                file,
                compression="zstd",
                use_dictionary=False,
                use_byte_stream_split=[name for name in columns if columns[name].dtype.kind == "f"],
                write_statistics=["step"],
                write_page_checksum=True,
            )

    def drop_after(self, step: int) -> None:
        """Remove what a resumed life is about to write again."""
        for first, _, path in reversed(self.parts()):
            if first > step:
                path.unlink()

    def read(
        self,
        names: Sequence[str] | None,
        first: int = 0,
        last: float = math.inf,
        back: bool = False,
    ) -> Iterator[Columns]:
        """The rows from step `first` to `last`, a part at a time; the newest first if `back`."""
        for start, end, path in self.parts()[:: -1 if back else 1]:
            if end >= first and start <= last:
                columns = _read_part(path, names and list(dict.fromkeys(["step", *names])))
                wanted = (columns["step"] >= first) & (columns["step"] <= last)
                yield {name: columns[name][wanted] for name in names or columns}


def joined(parts: Sequence[Columns]) -> Columns:
    """With NaN where a part lacks a column. Such a column is of floats, even in an empty part."""
    return {
        name: np.concatenate(
            [part[name] if name in part else np.full(len(part["step"]), NAN) for part in parts]
        )
        for name in dict.fromkeys(name for part in parts for name in part)
    }


def _to_arrow(values: np.ndarray) -> pa.Array:
    """`pa.array` would import pandas, which takes longer than a short run."""
    if values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(_to_arrow(values.ravel()), values.shape[1])
    packed = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffer = pa.py_buffer(np.ascontiguousarray(packed))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _read_part(path: Path, names: Sequence[str] | None) -> Columns:
    try:
        # No reading ahead: a thread of Arrow's that holds a Python file can abort the exit.
        options = {"page_checksum_verification": True, "pre_buffer": False}
        with path.open("rb") as raw, pq.ParquetFile(raw, **options) as file:
            check_format(path, file.schema_arrow.metadata[FORMAT_KEY].decode(), FORMAT)
            for name in set(names or ()) - set(known := file.schema_arrow.names):
                raise InputError(f"the log has no column {name!r}. It has: {', '.join(known)}")
            table = file.read(names, use_threads=False)
    except pa.ArrowException, OSError, KeyError, TypeError, UnicodeError:
        raise DamagedError(f"{path} is damaged. Move it away to use the rest of the log.") from None
    return {name: _from_arrow(table[name].combine_chunks()) for name in table.column_names}


def _from_arrow(array: pa.Array) -> np.ndarray:
    if isinstance(array, pa.FixedSizeListArray):
        return _from_arrow(array.flatten()).reshape(-1, array.type.list_size)
    if array.type == pa.bool_():
        return np.array(array.to_pylist(), bool)
    return np.from_dlpack(array)
