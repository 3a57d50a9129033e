// A program has a copy of this for each element type, with its name in place of the placeholder.
// These touch only the first `lanes` elements, which lie `step` apart.

INLINE WIDE(Element) read_Element(__global const Element* from, int step, int lanes, bool aligned)
{
    if (LANES == 1 || step == 0)
        return *from;
    if (step == 1 && lanes == LANES)
        return aligned ? *(__global const WIDE(Element)*)from : LOAD_LANES(from);
    Element parts[LANES];
    UNROLLED(lane, LANES)
        parts[lane] = lane < lanes ? from[lane * step] : 0;
    return LOAD_LANES(parts);
}

INLINE void write_Element(WIDE(Element) value, __global Element* to, int step, int lanes, bool aligned)
{
    if (step == 1 && lanes == LANES && aligned)
        *(__global WIDE(Element)*)to = value;
    else if (step == 1 && lanes == LANES)
        STORE_LANES(value, to);
    else
    {
        Element parts[LANES];
        STORE_LANES(value, parts);
        UNROLLED(lane, LANES)
            if (lane < lanes)
                to[lane * step] = parts[lane];
    }
}
