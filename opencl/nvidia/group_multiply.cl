// Multiplies a slab with wgmma: four warps at a time, straight from local memory, while they go on to other work.

#define ROW_BYTES (ROW_CHUNKS * CHUNK_BYTES)

INLINE void start_products(uint buffer, Share share, Sums sums)
{
    const uint inputs = buffer + share.pixel / 64 * 64 * ROW_BYTES;
    const uint filters = buffer + (INPUT_CHUNKS + share.filter) * CHUNK_BYTES;
    const ulong left = describe_matrix(inputs, CHUNK_BYTES, 8 * ROW_BYTES, ROW_BYTES);
    const ulong right = describe_matrix(filters, TILE_FILTERS * CHUNK_BYTES, 8 * CHUNK_BYTES, 0);
    begin_products();
    UNROLLED(pair, ROW_CHUNKS / 2)
        UNROLLED(r, WARP_ROWS)
            if (pair * 2 * CHUNK_ELEMENTS < DEPTH)
                // A description counts its start in chunks.
                start_product(sums[r], left + r * PIXEL_WARPS * FRAGMENT_PIXELS * ROW_CHUNKS + pair * 2,
                              right + pair * 2 * TILE_FILTERS);
    commit_products();
}
