// The arithmetic of gpu/gemm.cl in single precision.

#define TRANSPOSES_WEIGHTS 0
#define RUN_DEPTH 16

typedef float4 Staged;
typedef float4 Products;
#define staged_from(name, bits) decode_##name(bits)
#define products_after(sums) (sums)
#define sums_with(sums, products) (products)

// Adds the product of a vector and four rows that lie `pitch` apart.
INLINE Products add_products(Products products, Staged values, __local const Staged* rows, int pitch)
{
    products += values.x * rows[0];
    products += values.y * rows[pitch];
    products += values.z * rows[2 * pitch];
    return products + values.w * rows[3 * pitch];
}
