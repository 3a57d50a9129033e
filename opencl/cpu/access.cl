// A program has a copy of this for each element type, with its name in place of the placeholder.
// These touch only the first `lanes` elements, which lie `step` apart.

// Unlike vload and vstore, this is known to the compiler before it links the driver's library, and so folds early.
#define COPY_PIECE(count, to, from, lanes)                                                                             \
    if (count < LANES && (lanes & count) != 0)                                                                         \
        __builtin_memcpy((to) + (lanes & -2 * count), (from) + (lanes & -2 * count), count * sizeof *(to));
#define COPY_LANES(to, from, lanes)                                                                                    \
    COPY_PIECE(8, to, from, lanes)                                                                                     \
    COPY_PIECE(4, to, from, lanes)                                                                                     \
    COPY_PIECE(2, to, from, lanes)                                                                                     \
    COPY_PIECE(1, to, from, lanes)

INLINE WIDE(Element) read_Element(__global const Element* from, int step, int lanes, bool aligned)
{
    if (LANES == 1 || step == 0)
        return *from;
    WIDE(Element) value = 0;
    if (step == 1 && lanes == LANES)
    {
        WIDE(Element) whole;
        __builtin_memcpy(&whole, from, sizeof whole);
        return whole;
    }
    if (step == 1)
    {
        COPY_LANES((Element*)&value, from, lanes)
    }
    else
        UNROLLED(lane, LANES)
            if (lane < lanes)
                ((Element*)&value)[lane] = from[lane * step];
    return value;
}

INLINE void write_Element(WIDE(Element) value, __global Element* to, int step, int lanes, bool aligned)
{
    if (step == 1 && lanes == LANES)
        __builtin_memcpy(to, &value, sizeof value);
    else if (step == 1)
    {
        COPY_LANES(to, (const Element*)&value, lanes)
    }
    else
        UNROLLED(lane, LANES)
            if (lane < lanes)
                to[lane * step] = ((const Element*)&value)[lane];
}
