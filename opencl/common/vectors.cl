// Vectors of LANES elements, and how they move to and from memory.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define DIVIDE_UP(value, divisor) (((value) + (divisor)-1) / (divisor))
#define UNROLLED(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

// WIDE(float) is the vector of floats, and WIDE(convert_int) its conversion.
#if LANES == 1
#define WIDE(name) name
#define LOAD_LANES(pointer) (*(pointer))
#define STORE_LANES(value, pointer) (*(pointer) = (value))
#else
#define WIDE(name) JOIN(name, LANES)
#define LOAD_LANES(pointer) WIDE(vload)(0, pointer)
#define STORE_LANES(value, pointer) WIDE(vstore)(value, 0, pointer)
#endif

// How many of a vector's lanes lie before `end`. As a choice between two constants, it leaves the compiler one test for
// a whole vector, or none, where min() would leave one for each lane.
#define LANES_BEFORE(end, column)                                                                                      \
    ((end) % LANES == 0 || ((end) > LANES && (column) + LANES <= (end)) ? LANES : (end) % LANES)

typedef SCALAR Scalar;
typedef WIDE(SCALAR) Vector;

// These touch only the first `lanes` elements, which lie `step` apart.
#define DEFINE_ACCESS(Element)                                                                                         \
    INLINE WIDE(Element) read_##Element(__global const Element* from, int step, int lanes, bool aligned)               \
    {                                                                                                                  \
        if (LANES == 1 || step == 0)                                                                                   \
            return *from;                                                                                              \
        if (step == 1 && lanes == LANES)                                                                               \
            return aligned ? *(__global const WIDE(Element)*)from : LOAD_LANES(from);                                  \
        Element parts[LANES];                                                                                          \
        UNROLLED(lane, LANES)                                                                                          \
            parts[lane] = lane < lanes ? from[lane * step] : 0;                                                        \
        return LOAD_LANES(parts);                                                                                      \
    }                                                                                                                  \
    INLINE void write_##Element(WIDE(Element) value, __global Element* to, int step, int lanes, bool aligned)          \
    {                                                                                                                  \
        if (step == 1 && lanes == LANES && aligned)                                                                    \
            *(__global WIDE(Element)*)to = value;                                                                      \
        else if (step == 1 && lanes == LANES)                                                                          \
            STORE_LANES(value, to);                                                                                    \
        else                                                                                                           \
        {                                                                                                              \
            Element parts[LANES];                                                                                      \
            STORE_LANES(value, parts);                                                                                 \
            UNROLLED(lane, LANES)                                                                                      \
                if (lane < lanes)                                                                                      \
                    to[lane * step] = parts[lane];                                                                     \
        }                                                                                                              \
    }

// Halves are held as their bits, so that a device needs no extension to use them.
INLINE float decode_half(ushort bits)
{
    return vload_half(0, (const half*)&bits);
}

INLINE WIDE(float) decode_halves(WIDE(ushort) bits)
{
    return WIDE(vload_half)(0, (const half*)&bits);
}

INLINE WIDE(ushort) encode_halves(WIDE(float) values)
{
    WIDE(ushort) bits;
    WIDE(vstore_half)(values, 0, (half*)&bits);
    return bits;
}
