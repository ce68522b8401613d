def _struct(itemsize, *fields):
    """Make a dtype of (name, offset, format) fields."""
    names, offsets, formats = ([field[i] for field in fields] for i in range(3))
    return np.dtype({"names": names, "offsets": offsets, "formats": formats, "itemsize": itemsize})

def _padded(stride, element):
    """Make a dtype of an element, called "value", and the padding after it."""
    return _struct(stride, ("value", 0, element))

def _get_bits(whole, mask, shift):
    kind = whole.dtype.type
    return (whole & kind(mask)) >> kind(shift)

def _replace_bits(whole, mask, shift, value):
    kind = whole.dtype.type
    return (whole & ~kind(mask)) | ((np.asarray(value).astype(kind) << kind(shift)) & kind(mask))

def _bfloat16_value(bits):
    return (bits.astype(np.uint32) << np.uint32(16)).view(np.float32)

def _bfloat16_bits(value):
    """Round to the nearest number, and a tie to the even one."""
    value = np.asarray(value, np.float32)
    bits = value.view(np.uint32).astype(np.int64)
    rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    return np.where(np.isnan(value), (bits >> 16) | 0x40, rounded).astype(np.uint16)

def _decode_text(field):
    return np.asarray(field).item().partition(b"\0")[0].decode()

def _encode_text(text, room):
    data = text.encode()
    if len(data) > room or 0 in data:
        raise ValueError(f"the text is over {room} bytes, or holds a zero byte")
    return data

def _record_bytes(record):
    """Return all of a record's bytes; a copy by fields would lose its padding."""
    return np.asarray(record).reshape(1).view(np.uint8).tobytes()

def _crc32(data):
    return zlib.crc32(data)

def _crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    return crc ^ 0xFFFFFFFF

def _int64(x):
    """Return x as a Python int, which never wraps as NumPy's do."""
    x = operator.index(x)
    if not -(2**63) <= x < 2**63:
        raise ValueError(f"{x} overflows 64 bits")
    return x

def _truth(condition):
    return 1 if condition else 0

def _natural(x):
    if x < 0:
        raise ValueError(f"a count, length or position is negative: {x}")
    return x

def _remainder(x, y):
    """Return the remainder of a division that truncates toward zero."""
    if y == 0:
        raise ValueError("division by zero")
    return abs(x) % abs(y) * (-1 if x < 0 else 1)

def _quotient(x, y):
    return _int64((x - _remainder(x, y)) // y)

def _align_up(offset, align):
    return _int64(offset + -offset % align)
