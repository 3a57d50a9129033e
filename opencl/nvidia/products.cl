// Defines multiply_add(). It adds the product of two matrices that are spread over a warp to 16x8 floats, of which each
// lane holds four. The left one has 16 rows and the right one 8 columns, each of two chunks.

#define MMA(shape, type, sums, left, right)                                                                            \
    __asm__ volatile("mma.sync.aligned." shape ".row.col.f32." type "." type ".f32 "                                   \
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                 \
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                      \
                     : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y))

#if STORES_HALVES
#define CHUNK_ELEMENTS 8

INLINE void multiply_add(float* sums, uint4 left, uint2 right)
{
    MMA("m16n8k16", "f16", sums, left, right);
}
#else
#define CHUNK_ELEMENTS 4

// Tensor cores see only a float's high 11 bits. The products with the low bits need less precision, so one instruction
// on pairs of bfloat16 does both: left's low bits times right, and left's high bits times right's low bits.
INLINE uint pair_of_parts(uint bits, bool is_left)
{
    const float whole = as_float(bits), high = as_float(bits & 0xffffe000), low = whole - high;
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(is_left ? low : whole), "f"(is_left ? high : low));
    return pair;
}

INLINE void multiply_add(float* sums, uint4 left, uint2 right)
{
    const uint4 left_pairs = (uint4)(pair_of_parts(left.x, true), pair_of_parts(left.y, true),
                                     pair_of_parts(left.z, true), pair_of_parts(left.w, true));
    const uint2 right_pairs = (uint2)(pair_of_parts(right.x, false), pair_of_parts(right.y, false));
    // Tensor cores round towards zero, which would shrink a long sum.
    float products[4] = {0, 0, 0, 0};
    MMA("m16n8k16", "bf16", products, left_pairs, right_pairs);
    MMA("m16n8k8", "tf32", products, left, right);
    UNROLLED(i, 4)
        sums[i] += products[i];
}
#endif
