// Functions that elementwise expressions and reductions are made of.

#define SUM(a, b) ((a) + (b))
// Unlike fmax and fmin, these keep a NaN.
#define LARGER(a, b) ((((a) < (b)) | ((b) != (b))) ? (b) : (a))
#define SMALLER(a, b) ((((b) < (a)) | ((b) != (b))) ? (b) : (a))

#define exp_double exp
#define erf_double erf
#define sigmoid_double(x) (1.0 / (1.0 + exp(-(x))))

#if IS_CPU
// A CPU driver's exp is a call, which spills the caller's sums. This one is inlined. Its relative error is under
// 3e-7. It gives 0 below -87.7, and infinity above 88.4.
INLINE WIDE(float) exp_float(WIDE(float) x)
{
    x = x < -88.0f ? -88.0f : x;
    x = x > 89.0f ? 89.0f : x;

    // Adding 1.5 * 2^23 rounds to a whole number, and leaves that number in the lowest bits.
    const float rounder = 0x1.8p23f;
    const WIDE(float) shifted = x * M_LOG2E_F + rounder;
    const WIDE(float) exponent = shifted - rounder;
    const float ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;
    const WIDE(float) rest = (x - exponent * ln2_high) - exponent * ln2_low;

    WIDE(float) series = rest * 0.00829030573f + 0.0418979749f;
    series = series * rest + 0.166676372f;
    series = series * rest + 0.499991506f;
    series = series * rest + 0.999999702f;
    series = series * rest + 1.0f;
    return series * WIDE(as_float)((WIDE(as_uint)(shifted) << 23) + as_uint(1.0f));
}
#else
INLINE WIDE(float) exp_float(WIDE(float) x)
{
    return MAY_APPROXIMATE ? native_exp(x) : exp(x);
}
#endif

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
