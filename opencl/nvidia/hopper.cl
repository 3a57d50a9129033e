// The instructions of compute capability 9.0 that the driver's own target refuses. They stand in comments, which
// src/device/hopper_ptx.cpp uncovers in the built program.

#define HOPPER "// hopper: "

// A matrix in local memory, made of blocks of eight rows. With rows of 64 or 128 bytes, its chunks are swizzled.
INLINE ulong describe_matrix(uint start, uint chunk_stride, uint block_stride, uint swizzled_bytes)
{
    const uint swizzle = swizzled_bytes == 128 ? 1 : swizzled_bytes == 64 ? 2 : 0;
    return upsample(block_stride >> 4 | swizzle << 30, start >> 4 | chunk_stride >> 4 << 16);
}

// Lets the tensor cores see what this work-item has put in local memory.
#define publish_slab() __asm__ volatile(HOPPER "fence.proxy.async.shared::cta;" ::: "memory")

#define begin_products() __asm__ volatile(HOPPER "wgmma.fence.sync.aligned;" ::: "memory")
#define commit_products() __asm__ volatile(HOPPER "wgmma.commit_group.sync.aligned;" ::: "memory")
#define wait_for_batches(pending) __asm__ volatile(HOPPER "wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory")

// Four warps start adding the product of 64 rows and some columns, each of 16 halves. The instruction names each sum,
// so the three macros that depend on their number are generated.
#define start_product(sums, left, right)                                                                               \
    __asm__ volatile(HOPPER "wgmma.mma_async.sync.aligned." PRODUCT_SHAPE ".f32.f16.f16 " PRODUCT_OPERANDS             \
                            ", 1, 1, 1, 0, 0;"                                                                         \
                     : EACH_SUM(sums)                                                                                  \
                     : "l"(left), "l"(right))
#define MULTIPLIES_IN_BACKGROUND 1

// The empty statements keep the compiler from reading the sums any earlier.
#define wait_for_products(sums, pending)                                                                               \
    wait_for_batches(pending);                                                                                         \
    UNROLLED(r, pending == 0 ? WARP_ROWS : 0)                                                                          \
    __asm__ volatile("" : EACH_SUM(sums[r]))

// More than the 48 KB that the driver's own target allows.
#define declare_local_memory(address, bytes)                                                                           \
    __asm__ volatile(HOPPER ".shared .align 1024 .b8 large_scratch[%1]; mov.u32 %0, large_scratch;"                    \
                     : "=r"(address)                                                                                   \
                     : "n"(bytes))
