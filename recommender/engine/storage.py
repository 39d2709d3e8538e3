"""Models on disk: one file of JSON and plain arrays, without pickles.

The file is a header (a mark, the JSON's length and a checksum of all that follows), the JSON, and the arrays.
Loading maps the arrays into memory read-only, so that all web processes on a host share one copy.
"""

import json
import math
import mmap
import struct
import tempfile
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.model import EngineError

MARK = b"SHELF\x00\x00\x01"
HEADER = struct.Struct("<8sQI44x")
ALIGNMENT = 64
PACKAGE = "recommender.engine."


class DamagedModel(EngineError):
    pass


def save(model: object, path: Path) -> None:
    """Write one of the engine's dataclasses, all at once or not at all.

    Its fields may hold numeric arrays, CSR arrays, JSON's scalars, tuples, lists, dicts with text keys,
    and more of the engine's dataclasses.
    """
    chunks: list[memoryview] = []
    text = json.dumps(_describe(model, chunks)).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    checksum = zlib.crc32(text)
    for chunk in chunks:
        checksum = zlib.crc32(chunk, checksum)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.writelines([HEADER.pack(MARK, len(text), checksum), text, *chunks])
        draft.replace(path)


def load[Saved](path: Path, kind: type[Saved]) -> Saved:
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        mark, length, checksum = HEADER.unpack_from(content)
        body = content[HEADER.size :]
        if mark != MARK or zlib.crc32(body) != checksum:
            raise ValueError("its contents do not match its checksum")
        model = _rebuild(json.loads(bytes(body[:length])), body[length:])
        if not isinstance(model, kind):
            raise TypeError(f"it holds no {kind.__name__}")
    except (OSError, ValueError, TypeError, LookupError, AttributeError, ImportError, struct.error) as error:
        raise DamagedModel(
            f"The model file {path} is missing, damaged or from another version ({error}). "
            "Run `studyshelf recompute` to replace it."
        ) from error
    return model


def _describe(value: Any, chunks: list[memoryview]) -> Any:
    """`value` as JSON, with the bytes of its arrays added to `chunks`."""
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_describe(item, chunks) for item in value]
        case tuple():
            return {"tuple": _describe(list(value), chunks)}
        case dict() if all(isinstance(key, str) for key in value):
            return {"dict": {key: _describe(item, chunks) for key, item in value.items()}}
        case np.ndarray() if not value.dtype.hasobject:
            offset = sum(chunk.nbytes for chunk in chunks)
            chunks += [value.ravel().view(np.uint8).data, memoryview(bytes(-value.nbytes % ALIGNMENT))]
            return {"array": value.dtype.str, "shape": value.shape, "offset": offset}
        case csr_array():
            value.sum_duplicates()  # SciPy would otherwise try this in place, on read-only memory
            return {"csr": _describe([value.data, value.indices, value.indptr], chunks), "shape": value.shape}
    if not is_dataclass(value) or not type(value).__module__.startswith(PACKAGE):
        raise TypeError(f"A model file cannot hold this {type(value).__name__}.")
    name = f"{type(value).__module__.removeprefix(PACKAGE)}:{type(value).__name__}"
    content = {field.name: getattr(value, field.name) for field in fields(value)}
    return {"class": name, "fields": _describe(content, chunks)}


def _rebuild(node: Any, arrays: memoryview) -> Any:
    match node:
        case list():
            return [_rebuild(item, arrays) for item in node]
        case {"tuple": items}:
            return tuple(_rebuild(items, arrays))
        case {"dict": items}:
            return {key: _rebuild(item, arrays) for key, item in items.items()}
        case {"array": dtype, "shape": shape, "offset": offset}:
            return np.frombuffer(arrays, dtype, math.prod(shape), offset).reshape(shape)
        case {"csr": parts, "shape": shape}:
            return csr_array(tuple(_rebuild(parts, arrays)), shape=tuple(shape))
        case {"class": name, "fields": content}:
            kind = resolve_name(PACKAGE + name)
            if not (isinstance(kind, type) and is_dataclass(kind) and kind.__module__.startswith(PACKAGE)):
                raise TypeError(f"{name} is not part of a model")
            return kind(**_rebuild(content, arrays))
    return node
