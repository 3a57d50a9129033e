// The functions of floats for a GPU.

#define larger_float LARGER
#define smaller_float SMALLER
#define fmod_of(type, a, b) fmod(a, b)
#define rint_float rint
#define tanh_float tanh
#define saturate_to_char JOIN(WIDE(convert_char), _sat)
#define saturate_to_uchar JOIN(WIDE(convert_uchar), _sat)

INLINE WIDE(float) exp_float(WIDE(float) x)
{
    return MAY_APPROXIMATE ? native_exp(x) : exp(x);
}

INLINE WIDE(float) sigmoid_float(WIDE(float) x)
{
    const WIDE(float) divisor = 1.0f + exp_float(-x);
    return MAY_APPROXIMATE ? native_recip(divisor) : 1.0f / divisor;
}

INLINE WIDE(float) erf_float(WIDE(float) x)
{
#if STORES_HALVES
    // Within 4e-5, which is a tenth of a half's step below 1.
    x = x < -4.0f ? -4.0f : x > 4.0f ? 4.0f : x;
    const WIDE(float) square = x * x;
    return 2.0f * sigmoid_float(x * (2.25628676f + square * (0.20816237f - square * 0.00357295f))) - 1.0f;
#else
    return erf(x);
#endif
}
