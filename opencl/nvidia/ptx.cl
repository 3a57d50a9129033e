// The PTX instructions behind the tensor-core kernels. They need compute capability 8.0.

#define WARP_SIZE 32

// Instructions take an address in local memory as a 32-bit number.
#define shared_address(pointer) ((uint)(size_t)(pointer))

// Starts copying 16 bytes to local memory. Where `is_real` is false, it reads nothing and writes zeros.
INLINE void start_copy(uint to, __global const void* from, bool is_real)
{
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(is_real ? 16 : 0)
                     : "memory");
}

// Ends a batch of copies.
INLINE void commit_copies(void)
{
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until no more than `pending` of this work-item's batches are unfinished.
#define wait_for_copies(pending) __asm__ volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")

// Loads four 8x8 matrices of halves. Each lane gives the address of one row.
INLINE uint4 load_matrices(uint row)
{
    uint a, b, c, d;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                     : "r"(row)
                     : "memory");
    return (uint4)(a, b, c, d);
}

// Adds the product of a 16x16 and a 16x8 matrix of halves, each spread over the warp, to 16x8 floats.
INLINE float4 multiply_add(uint4 left, uint2 right, float4 sums)
{
    float a = sums.x, b = sums.y, c = sums.z, d = sums.w;
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(a), "+f"(b), "+f"(c), "+f"(d)
                     : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
    return (float4)(a, b, c, d);
}
