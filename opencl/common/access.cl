// A program has a copy of this for each element type, with its name in place of the placeholder.
// These touch only the first `lanes` elements, which lie `step` apart.

#if IS_CPU
// A short vector moves in pieces of 8, 4, 2 and 1 elements.
#define COPY_PIECE(count, from, to, lanes)                                                                             \
    if (LANES > count && (lanes & count) != 0)                                                                         \
        vstore##count(vload##count(0, from + (lanes & -2 * count)), 0, to + (lanes & -2 * count));
#define COPY_SHORT(from, to, lanes)                                                                                    \
    COPY_PIECE(8, from, to, lanes)                                                                                     \
    COPY_PIECE(4, from, to, lanes)                                                                                     \
    COPY_PIECE(2, from, to, lanes)                                                                                     \
    if (lanes % 2 != 0)                                                                                                \
        to[lanes - 1] = from[lanes - 1];
#endif

INLINE WIDE(Element) read_Element(__global const Element* from, int step, int lanes, bool aligned)
{
    if (LANES == 1 || step == 0)
        return *from;
#if MOVES_WORDS
    if (sizeof(Element) == 2 && step == 1 && lanes == LANES && aligned)
        return convert_Element8(split_words(*(__global const uint4*)from));
#endif
    if (step == 1 && lanes == LANES)
        return aligned ? *(__global const WIDE(Element)*)from : LOAD_LANES(from);
    Element parts[LANES];
#if IS_CPU
    if (step == 1)
    {
        STORE_LANES((WIDE(Element))0, parts);
        COPY_SHORT(from, parts, lanes)
        return LOAD_LANES(parts);
    }
#endif
    UNROLLED(lane, LANES)
        parts[lane] = lane < lanes ? from[lane * step] : 0;
    return LOAD_LANES(parts);
}

INLINE void write_Element(WIDE(Element) value, __global Element* to, int step, int lanes, bool aligned)
{
#if MOVES_WORDS
    if (sizeof(Element) == 2 && step == 1 && lanes == LANES && aligned)
        *(__global uint4*)to = join_words(convert_ushort8(value));
    else
#endif
        if (step == 1 && lanes == LANES && aligned)
        *(__global WIDE(Element)*)to = value;
    else if (step == 1 && lanes == LANES)
        STORE_LANES(value, to);
    else
    {
        Element parts[LANES];
        STORE_LANES(value, parts);
#if IS_CPU
        if (step == 1)
        {
            COPY_SHORT(parts, to, lanes)
            return;
        }
#endif
        UNROLLED(lane, LANES)
            if (lane < lanes)
                to[lane * step] = parts[lane];
    }
}
