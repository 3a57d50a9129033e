// The arithmetic of gpu/gemm.cl on pairs of halves. Short runs of products are summed so, and then join sums in single
// precision.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#ifdef cl_khr_fp16
typedef half2 Pair;
#define pair_of(word) as_half2(word)
#else
// A compiler that does not list the extension may still know the type. A probe tells.
typedef half Pair __attribute__((ext_vector_type(2)));
#define pair_of(word) __builtin_astype(word, Pair)
#endif

typedef uint2 Staged;
typedef struct
{
    Pair low;
    Pair high;
} Products;
#define staged_from(name, bits) (uint2)(upsample((bits).y, (bits).x), upsample((bits).w, (bits).z))
#define products_after(sums) ((Products){pair_of(0u), pair_of(0u)})
#define sums_with(sums, products)                                                                                      \
    ((sums) +                                                                                                          \
     (float4)((float)(products).low.x, (float)(products).low.y, (float)(products).high.x, (float)(products).high.y))

INLINE Products add_row(Products products, Pair twice, Staged row)
{
    products.low += twice * pair_of(row.x);
    products.high += twice * pair_of(row.y);
    return products;
}

// Adds the product of a vector and four rows that lie `pitch` apart.
INLINE Products add_products(Products products, Staged values, __local const Staged* rows, int pitch)
{
    products = add_row(products, pair_of(values.x).xx, rows[0]);
    products = add_row(products, pair_of(values.x).yy, rows[pitch]);
    products = add_row(products, pair_of(values.y).xx, rows[2 * pitch]);
    return add_row(products, pair_of(values.y).yy, rows[3 * pitch]);
}
