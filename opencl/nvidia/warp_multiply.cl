// Multiplies a slab with mma.sync, each warp on its own.

#define MULTIPLIES_IN_BACKGROUND 0
#define publish_slab()
#define wait_for_products(sums, pending)

INLINE void start_products(uint buffer, Share share, Sums sums)
{
    UNROLLED(i, ROW_CHUNKS / 2)
    {
        const uint chunk = i * 2;
        if (i * 2 * CHUNK_ELEMENTS >= DEPTH)
            break;
        uint4 inputs[WARP_ROWS];
        UNROLLED(r, WARP_ROWS)
        {
            const uint row = first_pixel_of(share, r) + share.lane % FRAGMENT_PIXELS;
            inputs[r] = load_matrices(buffer + input_chunk(row, chunk + share.lane / FRAGMENT_PIXELS) * CHUNK_BYTES);
        }
        UNROLLED(pair, WARP_BLOCKS / 2)
        {
            const uint row = share.filter + pair * 16 + share.lane / 16 * 8 + share.lane % 8;
            const uint4 filters = load_matrices(
                buffer + (INPUT_CHUNKS + (chunk + share.lane / 8 % 2) * TILE_FILTERS + row) * CHUNK_BYTES);
            UNROLLED(r, WARP_ROWS)
            {
                multiply_add(&sums[r][pair * 8], inputs[r], filters.lo);
                multiply_add(&sums[r][pair * 8 + 4], inputs[r], filters.hi);
            }
        }
    }
}
