"""Reads a file in hex from each line, and prints its tensors as the safetensors package sees them."""

import json
import sys

import numpy as np
import safetensors
import safetensors.numpy


def describe(tensor):
    dtype, shape = tensor["dtype"], tensor["shape"]
    if dtype == "C64":
        dtype, shape = "F32", shape + [2]
    if dtype == "BF16":
        name, size = "bfloat16", 2
    elif dtype.startswith(("F4", "F6_", "F8_")):
        name, size = "uint8", 1
    else:
        native = np.dtype(safetensors.numpy._getdtype(dtype))
        name, size = native.name, native.itemsize
    values = np.frombuffer(tensor["data"], f"<u{size}")
    if not shape or 0 in shape or dtype.startswith(("F4", "F6_")):
        shape = [len(values)]
    return {"type": name, "shape": shape, "values": [f"{v:0{2 * size}x}" for v in values]}


def read(data):
    try:
        return {name: describe(tensor) for name, tensor in safetensors.deserialize(data)}
    except safetensors.SafetensorError:
        return None


json.dump([read(bytes.fromhex(line)) for line in sys.stdin], sys.stdout)
