// Functions that elementwise expressions and reductions are made of.

#define SUM(a, b) ((a) + (b))
// Unlike fmax and fmin, these keep a NaN.
#define LARGER(a, b) ((((a) < (b)) | ((b) != (b))) ? (b) : (a))
#define SMALLER(a, b) ((((b) < (a)) | ((b) != (b))) ? (b) : (a))

// Those for floats are in cpu/math.cl and gpu/math.cl.
#define larger_double LARGER
#define smaller_double SMALLER
#define exp_double exp
#define erf_double erf
#define tanh_double tanh
#define rint_double rint
#define sigmoid_double(x) (1.0 / (1.0 + exp(-(x))))
