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

// Both halves of a pair belong to one sum, so no value has to be doubled, which can halve the speed. For that, the
// weights come in transposed blocks: each of the four rows is one filter's.
#define TRANSPOSES_WEIGHTS 1
#define RUN_DEPTH 32

typedef uint2 Staged;
typedef struct
{
    Pair of_filter[4];
} Products;
#define staged_from(name, bits) (bits)
#define products_after(sums) ((Products){{pair_of(0u), pair_of(0u), pair_of(0u), pair_of(0u)}})

INLINE float4 sums_with(float4 sums, Products products)
{
    float totals[4];
    UNROLLED(filter, 4)
        totals[filter] = (float)products.of_filter[filter].x + (float)products.of_filter[filter].y;
    return sums + vload4(0, totals);
}

// Adds the product of a vector and a block of weights, whose four rows lie `pitch` apart.
INLINE Products add_products(Products products, Staged values, __local const Staged* rows, int pitch)
{
    UNROLLED(filter, 4)
    {
        products.of_filter[filter] += pair_of(values.x) * pair_of(rows[filter * pitch].x);
        products.of_filter[filter] += pair_of(values.y) * pair_of(rows[filter * pitch].y);
    }
    return products;
}
