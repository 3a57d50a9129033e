// The functions of floats for a CPU. Its driver's own are calls, which spill the caller's sums, or take one lane at a
// time. For the same reason its templates use LARGER and SMALLER in place of max and min.

// These give `b` if either is a NaN. Without the built-ins, a clamp would take twice the instructions.
#if defined(__AVX512F__) && LANES == 16
#define CURRENT_ROUNDING 4
#define plain_max(a, b) __builtin_ia32_maxps512(a, b, CURRENT_ROUNDING)
#define plain_min(a, b) __builtin_ia32_minps512(a, b, CURRENT_ROUNDING)
#elif defined(__AVX__) && LANES == 8
#define plain_max __builtin_ia32_maxps256
#define plain_min __builtin_ia32_minps256
#else
#define plain_max(a, b) ((a) > (b) ? (a) : (b))
#define plain_min(a, b) ((a) < (b) ? (a) : (b))
#endif

INLINE WIDE(float) larger_float(WIDE(float) a, WIDE(float) b)
{
    return b != b ? b : plain_max(b, a);
}

INLINE WIDE(float) smaller_float(WIDE(float) a, WIDE(float) b)
{
    return b != b ? b : plain_min(b, a);
}

#define clamped(x, least, most) smaller_float(larger_float(x, least), most)

#if __has_builtin(__builtin_elementwise_roundeven)
#define rint_float __builtin_elementwise_roundeven
#else
#define rint_float rint
#endif

// In PoCL's fmod of vectors, a zero in one lane can spoil another.
#define fmod_of(type, a, b)                                                                                            \
    ({                                                                                                                 \
        WIDE(type) remainders;                                                                                         \
        for (int lane = 0; lane < LANES; ++lane)                                                                       \
            ((type*)&remainders)[lane] = fmod(((const type*)&a)[lane], ((const type*)&b)[lane]);                       \
        remainders;                                                                                                    \
    })

#define saturated(type, x, least, most)                                                                                \
    WIDE(convert_##type)(WIDE(convert_int)((x) == (x) ? clamped(x, least, most) : 0.0f))
#define saturate_to_char(x) saturated(char, x, -128.0f, 127.0f)
#define saturate_to_uchar(x) saturated(uchar, x, 0.0f, 255.0f)

// Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the lowest bits.
#define ROUNDER (0x1.8p23f + 127)
#define power_of_two(rounded) WIDE(as_float)(WIDE(as_uint)(rounded) << 23)

// For x between -0.5 and 0.5.
INLINE WIDE(float) exp2_near_zero(WIDE(float) x)
{
    return ((((0.00132647266f * x + 0.00967151331f) * x + 0.0555073375f) * x + 0.240222421f) * x + 0.693146978f) * x +
           1.0f;
}

// Its relative error is under 3e-7. It gives 0 below -87.7, and infinity above 88.4.
INLINE WIDE(float) exp_float(WIDE(float) x)
{
    x = clamped(x, -88.0f, 89.0f);
    const WIDE(float) rounded = x * M_LOG2E_F + ROUNDER;
    const float ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;
    const WIDE(float) rest = (x - (rounded - ROUNDER) * ln2_high) - (rounded - ROUNDER) * ln2_low;
    return exp2_near_zero(rest * M_LOG2E_F) * power_of_two(rounded);
}

// Shorter than by way of exp_float. Its relative error is under 3e-7 + |x| * 7e-8.
INLINE WIDE(float) sigmoid_float(WIDE(float) x)
{
    const WIDE(float) exponent = clamped(x * -M_LOG2E_F, -127.0f, 128.0f);
    const WIDE(float) rounded = exponent + ROUNDER;
    return 1.0f / (exp2_near_zero(exponent - (rounded - ROUNDER)) * power_of_two(rounded) + 1.0f);
}

// These two are quotients of polynomials, with relative errors under 4e-7. From where x is
// clamped on, they give exactly 1 or -1.
INLINE WIDE(float) erf_float(WIDE(float) x)
{
    x = clamped(x, -4.25f, 4.25f);
    const WIDE(float) s = x * x;
    const WIDE(float) above =
        ((((2.06647019e-6f * s + 2.85062735e-4f) * s + 3.73836723e-3f) * s + 0.0526681468f) * s + 0.189667314f) * s +
        1.12837911f;
    const WIDE(float) below =
        ((((3.82700164e-5f * s + 1.15738134e-3f) * s + 0.0149143199f) * s + 0.11381916f) * s + 0.501421034f) * s + 1.0f;
    return clamped(x * above / below, -1.0f, 1.0f);
}

INLINE WIDE(float) tanh_float(WIDE(float) x)
{
    x = clamped(x, -10.5f, 10.5f);
    const WIDE(float) s = x * x;
    const WIDE(float) above =
        (((1.33547173e-8f * s + 2.06091281e-5f) * s + 3.49559099e-3f) * s + 0.133810282f) * s + 1.0f;
    const WIDE(float) below =
        (((7.77658272e-7f * s + 3.2856394e-4f) * s + 0.0258769933f) * s + 0.467143446f) * s + 1.0f;
    return clamped(x * above / below, -1.0f, 1.0f);
}
