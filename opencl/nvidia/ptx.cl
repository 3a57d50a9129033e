// The PTX instructions behind NVIDIA's kernels. They need compute capability 8.0.

#define WARP_SIZE 32
// What one instruction moves for a work-item.
#define CHUNK_BYTES 16

// Instructions take an address in local memory as a 32-bit number.
#define shared_address(pointer) ((uint)(size_t)(pointer))

// Starts copying a chunk to local memory. Where `is_real` is false, it reads nothing and writes zeros.
INLINE void start_copy(uint to, __global const void* from, bool is_real)
{
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(is_real ? 16 : 0)
                     : "memory");
}

INLINE uint4 chunk_or_zeros(__global const void* from, bool is_real)
{
    uint a = 0, b = 0, c = 0, d = 0;
    __asm__ volatile("{.reg .pred real; setp.ne.u32 real, %5, 0; @real ld.global.v4.u32 {%0, %1, %2, %3}, [%4];}"
                     : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
                     : "l"(from), "r"((uint)is_real)
                     : "memory");
    return (uint4)(a, b, c, d);
}

// Ends a batch of copies.
INLINE void commit_copies(void)
{
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until no more than `pending` of this work-item's batches are unfinished.
#define wait_for_copies(pending) __asm__ volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")

INLINE void bring_to_cache(__global const void* line)
{
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

// Exchanges values with the lane whose number differs in these bits. The whole warp must call it.
INLINE float swap_with_lane(float value, int bits)
{
    float partners;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(partners) : "f"(value), "r"(bits));
    return partners;
}

// Loads four matrices, each of eight rows of one chunk. Each lane gives the address of one row.
INLINE uint4 load_matrices(uint row)
{
    uint a, b, c, d;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                     : "r"(row)
                     : "memory");
    return (uint4)(a, b, c, d);
}

INLINE uint4 load_transposed_halves(uint row)
{
    uint a, b, c, d;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                     : "r"(row)
                     : "memory");
    return (uint4)(a, b, c, d);
}

INLINE uint pack_halves(float first, float second)
{
    uint pair;
    __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    return pair;
}
