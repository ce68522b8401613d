static final ValueLayout.OfShort SHORT_LE = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

static final ValueLayout.OfShort SHORT_BE = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

static final ValueLayout.OfInt INT_LE = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

static final ValueLayout.OfInt INT_BE = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

static final ValueLayout.OfLong LONG_LE = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

static final ValueLayout.OfLong LONG_BE = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

static final ValueLayout.OfFloat FLOAT_LE = ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

static final ValueLayout.OfFloat FLOAT_BE = ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

static final ValueLayout.OfDouble DOUBLE_LE = ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

static final ValueLayout.OfDouble DOUBLE_BE = ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

static String loadText(MemorySegment field) {
    byte[] bytes = field.toArray(ValueLayout.JAVA_BYTE);
    int length = 0;
    while (length < bytes.length && bytes[length] != 0) {
        length++;
    }
    return new String(bytes, 0, length, StandardCharsets.UTF_8);
}

static void storeText(MemorySegment field, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    if (bytes.length > field.byteSize() || text.indexOf(0) >= 0) {
        throw new IllegalArgumentException("the text is over " + field.byteSize() + " bytes, or holds a zero byte");
    }
    field.copyFrom(MemorySegment.ofArray(bytes)).asSlice(bytes.length).fill((byte) 0);
}

static float bfloat16ToFloat(short bits) {
    return Float.intBitsToFloat(bits << 16);
}

/** Rounds to the nearest number, and a tie to the even one. */
static short floatToBfloat16(float value) {
    int bits = Float.floatToRawIntBits(value);
    return (short) (Float.isNaN(value) ? bits >>> 16 | 0x40 : (bits + 0x7fff + (bits >>> 16 & 1)) >>> 16);
}

static long checksumOf(Checksum algorithm, MemorySegment segment, long start, long end) {
    for (long at = start; at < end; at++) {
        algorithm.update(segment.get(ValueLayout.JAVA_BYTE, at));
    }
    return algorithm.getValue();
}

static long checkNatural(long x) {
    if (x < 0) {
        throw new ArithmeticException("a count, length or position is negative, or over 2^63 - 1");
    }
    return x;
}

static long remainderOf(long x, long y) {
    return x % y;
}

static long alignUp(long offset, long align) {
    return Math.addExact(offset, -offset & (align - 1));
}
