// Vectors of halves travel as words. As shorts, a GPU's compiler may move them in pieces, or wait for each fetch in
// order to shuffle them.

#if LANES == 8
typedef uint4 Words;
#else
typedef uint2 Words;
#endif

INLINE Words join_words(WIDE(ushort) shorts)
{
#if LANES == 8
    return (Words)(upsample(shorts.s1, shorts.s0), upsample(shorts.s3, shorts.s2), upsample(shorts.s5, shorts.s4),
                   upsample(shorts.s7, shorts.s6));
#else
    return (Words)(upsample(shorts.y, shorts.x), upsample(shorts.w, shorts.z));
#endif
}

INLINE WIDE(float) decode_words(Words words)
{
#if LANES == 8
    return decode_halves(
        (ushort8)(words.x, words.x >> 16, words.y, words.y >> 16, words.z, words.z >> 16, words.w, words.w >> 16));
#else
    return decode_halves((ushort4)(words.x, words.x >> 16, words.y, words.y >> 16));
#endif
}

INLINE Words read_words(__global const ushort* from, int step, int lanes, bool aligned)
{
    return step == 1 && lanes == LANES && aligned ? *(__global const Words*)from
                                                  : join_words(read_ushort(from, step, lanes, aligned));
}

INLINE void write_words(WIDE(ushort) value, __global ushort* to, int step, int lanes, bool aligned)
{
    if (step == 1 && lanes == LANES && aligned)
        *(__global Words*)to = join_words(value);
    else
        write_ushort(value, to, step, lanes, aligned);
}
