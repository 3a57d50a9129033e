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

// With offsets as wide as its pointers, a CPU's compiler can fold constants into addresses.
#if IS_CPU
typedef long Offset;
#else
typedef int Offset;
#endif

typedef SCALAR Scalar;
typedef WIDE(SCALAR) Vector;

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
