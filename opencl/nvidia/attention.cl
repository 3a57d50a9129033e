// Attention on tensor cores. A warp takes 16 queries through the keys, a block at a time, and rescales what it has
// summed whenever it meets a higher score. Each lane holds two neighbouring columns of two rows, eight apart.

#define AWAITS_INPUTS
#define KEY_STEPS DIVIDE_UP(KEY_DEPTH, 2 * CHUNK_ELEMENTS)
#define VALUE_BLOCKS (2 * DIVIDE_UP(COLUMNS, 16))
#define KEY_CHUNKS (2 * KEY_STEPS)
#define VALUE_CHUNKS (VALUE_BLOCKS * 8 / CHUNK_ELEMENTS)
// A key and its value share a row. The spare chunk spreads the rows over the banks.
#define ROW_BYTES ((KEY_CHUNKS + VALUE_CHUNKS + 1) * CHUNK_BYTES)
#define STAGE_BYTES (BLOCK_KEYS * ROW_BYTES)
// Where there are few queries, KEY_WARPS warps take the same ones, and each a part of every block.
#define QUERY_WARPS (GROUP_SIZE / WARP_SIZE / KEY_WARPS)
#define TILE_QUERIES (QUERY_WARPS * 16)
#define WARP_KEYS (BLOCK_KEYS / KEY_WARPS)
#define SCORES (WARP_KEYS / 2)
#define OWN_LANE ((uint)get_local_id(0) % WARP_SIZE)
// Which of a lane's two rows one of its sums belongs to.
#define side_of(sum) ((sum) / 2 % 2)

INLINE void start_rows(PARAMETERS, __global const KEYS_ELEMENT* from, int stride, int depth, uint chunks, int first_key,
                       uint to)
{
    UNROLLED(i, DIVIDE_UP(BLOCK_KEYS * chunks, GROUP_SIZE))
    {
        const uint place = (uint)get_local_id(0) + i * GROUP_SIZE;
        const int key = place / chunks, element = place % chunks * CHUNK_ELEMENTS;
        if (key < BLOCK_KEYS)
            start_copy(to + key * ROW_BYTES + place % chunks * CHUNK_BYTES,
                       from + ((first_key + key) * stride + element), first_key + key < KEYS && element < depth);
    }
}

INLINE void start_block(PARAMETERS, int row, int first_key, uint buffer)
{
    if (first_key < KEYS)
    {
        start_rows(ARGUMENTS, keys + keys_at(row, 0), KEY_STRIDE, KEY_DEPTH, KEY_CHUNKS, first_key, buffer);
        start_rows(ARGUMENTS, values + values_at(row, 0), VALUE_STRIDE, COLUMNS, VALUE_CHUNKS, first_key,
                   buffer + KEY_CHUNKS * CHUNK_BYTES);
    }
    commit_copies();
}

INLINE uint query_word(PARAMETERS, int row, int chunk)
{
    return chunk * CHUNK_ELEMENTS < KEY_DEPTH
               ? ((__global const uint*)(queries + queries_at(row, 0)))[chunk * 4 + OWN_LANE % 4]
               : 0;
}

// In units that suit exp2(). Keys past the last get minus infinity.
INLINE void score_block(PARAMETERS, const int* rows, const uint4* own_queries, int first_key, uint buffer,
                        float* scores)
{
    UNROLLED(i, SCORES)
        scores[i] = 0;
    UNROLLED(step, KEY_STEPS)
        UNROLLED(pair, WARP_KEYS / 16)
        {
            const uint key = pair * 16 + OWN_LANE / 16 * 8 + OWN_LANE % 8;
            const uint4 right = load_matrices(buffer + key * ROW_BYTES + (step * 2 + OWN_LANE / 8 % 2) * CHUNK_BYTES);
            multiply_add(&scores[pair * 8], own_queries[step], right.lo);
            multiply_add(&scores[pair * 8 + 4], own_queries[step], right.hi);
        }
    UNROLLED(i, SCORES)
        scores[i] *= SCALE * M_LOG2E_F;
#define key_of(score) (first_key + (score) / 4 * 8 + (int)OWN_LANE % 4 * 2 + (score) % 2)
#if HAS_BIAS
    // The lowest float is a usual mask, and must not become an infinity.
    UNROLLED(i, SCORES)
    {
        const float added = load_one_bias(bias_at(rows[side_of(i)], min(key_of(i), KEYS - 1)));
        scores[i] += (added < -FLT_MAX / 2 && added >= -FLT_MAX ? -FLT_MAX / 2 : added) * M_LOG2E_F;
    }
#endif
    if (first_key + WARP_KEYS > KEYS)
        UNROLLED(i, SCORES)
            scores[i] = key_of(i) < KEYS ? scores[i] : -INFINITY;
}

INLINE void add_values(PARAMETERS, const float* weights, uint buffer, float* sums)
{
    buffer += KEY_CHUNKS * CHUNK_BYTES;
    UNROLLED(step, WARP_KEYS / (2 * CHUNK_ELEMENTS))
    {
        const float* own = weights + step * CHUNK_ELEMENTS;
#if STORES_HALVES
        const uint4 left = (uint4)(pack_halves(own[0], own[1]), pack_halves(own[2], own[3]),
                                   pack_halves(own[4], own[5]), pack_halves(own[6], own[7]));
        UNROLLED(pair, VALUE_BLOCKS / 2)
        {
            const uint4 right = load_transposed_halves(buffer + (step * 16 + OWN_LANE % 16) * ROW_BYTES +
                                                       (pair * 2 + OWN_LANE / 16) * CHUNK_BYTES);
            multiply_add(&sums[pair * 8], left, right.lo);
            multiply_add(&sums[pair * 8 + 4], left, right.hi);
        }
#else
        // The even keys stand for the first chunk, and the odd ones for the second.
        const uint4 left = as_uint4((float4)(own[0], own[2], own[1], own[3]));
        __local const uint* even = (__local const uint*)(scratch + (buffer - shared_address(scratch)) +
                                                         (step * 8 + OWN_LANE % 4 * 2) * ROW_BYTES) +
                                   OWN_LANE / 4;
        UNROLLED(block, VALUE_BLOCKS)
            multiply_add(&sums[block * 4], left, (uint2)(even[block * 8], even[block * 8 + ROW_BYTES / 4]));
#endif
    }
}

// Turns scores into weights, relative to the highest score so far, and brings the earlier sums to that scale.
INLINE void weigh(float* scores, float* highest, float* totals, float* sums)
{
    float shifts[2], factors[2];
    UNROLLED(side, 2)
    {
        float best = highest[side];
        UNROLLED(i, SCORES)
            best = side_of(i) == side ? fmax(best, scores[i]) : best;
        best = fmax(best, swap_with_lane(best, 1));
        best = fmax(best, swap_with_lane(best, 2));
        shifts[side] = best == -INFINITY ? 0 : best;
        factors[side] = native_exp2(highest[side] - shifts[side]);
        highest[side] = best;
        totals[side] *= factors[side];
    }
    UNROLLED(i, SCORES)
    {
        scores[i] = native_exp2(scores[i] - shifts[side_of(i)]);
        totals[side_of(i)] += scores[i];
    }
    UNROLLED(i, VALUE_BLOCKS * 4)
        sums[i] *= factors[side_of(i)];
}

// The warps that share some queries also share the blocks of the result.
#define OWN_BLOCKS DIVIDE_UP(COLUMNS / 8, KEY_WARPS)
#define own_block(index) ((index)*KEY_WARPS + (uint)get_local_id(0) / LAYER_SIZE % KEY_WARPS)
#define LAYER_SIZE (QUERY_WARPS * WARP_SIZE)
#define handed_over(layer, quad)                                                                                       \
    ((__local float4*)scratch)[(quad)*GROUP_SIZE + (layer)*LAYER_SIZE + get_local_id(0) % LAYER_SIZE]

// No more than these fit local memory at once. After them comes each warp's state.
#define HANDED_BLOCKS (VALUE_BLOCKS < 8 ? VALUE_BLOCKS : 8)

// Adds up what all warps have of a block, each part by its warp's factor.
INLINE float4 joined_block(PARAMETERS, const float2* factors, uint block)
{
    float4 sum = 0;
    UNROLLED(layer, KEY_WARPS)
        sum += handed_over(layer, min(block, HANDED_BLOCKS - 1u)) * factors[layer].xxyy;
    return sum;
}

// Leaves the warp's own blocks at the start of `sums`.
INLINE void join_warps(PARAMETERS, const float* highest, float* totals, float* sums)
{
    const uint own_layer = get_local_id(0) / LAYER_SIZE;
    handed_over(own_layer, HANDED_BLOCKS) = (float4)(highest[0], highest[1], totals[0], totals[1]);
    UNROLLED(block, HANDED_BLOCKS)
        handed_over(own_layer, block) = vload4(block, sums);
    barrier(CLK_LOCAL_MEM_FENCE);

    float2 best = -FLT_MAX, total = 0, factors[KEY_WARPS];
    UNROLLED(layer, KEY_WARPS)
        best = fmax(best, handed_over(layer, HANDED_BLOCKS).lo);
    UNROLLED(layer, KEY_WARPS)
    {
        const float4 state = handed_over(layer, HANDED_BLOCKS);
        factors[layer] = native_exp2(state.lo - best);
        total += state.hi * factors[layer];
    }
    vstore2(total, 0, totals);

    UNROLLED(i, OWN_BLOCKS)
    {
        if (i * KEY_WARPS == HANDED_BLOCKS)
        {
            barrier(CLK_LOCAL_MEM_FENCE);
            UNROLLED(block, VALUE_BLOCKS - HANDED_BLOCKS)
                handed_over(own_layer, block) = vload4(HANDED_BLOCKS + block, sums);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        vstore4(joined_block(ARGUMENTS, factors, own_block(i) - (i * KEY_WARPS < HANDED_BLOCKS ? 0 : HANDED_BLOCKS)), i,
                sums);
    }
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const uint tiles_per_head = DIVIDE_UP(QUERIES, TILE_QUERIES);
    const int head_row = tile / tiles_per_head * QUERIES;
    const int warp_query = tile % tiles_per_head * TILE_QUERIES + get_local_id(0) / WARP_SIZE % QUERY_WARPS * 16;
    const int warp_key = get_local_id(0) / WARP_SIZE / QUERY_WARPS % KEY_WARPS * WARP_KEYS;
    const int query = warp_query + OWN_LANE / 4;
    const int rows[2] = {head_row + min(query, QUERIES - 1), head_row + min(query + 8, QUERIES - 1)};
    const uint buffers = shared_address(scratch);

    await_inputs();
    start_block(ARGUMENTS, head_row, 0, buffers);
    start_block(ARGUMENTS, head_row, BLOCK_KEYS, buffers + STAGE_BYTES);
    uint4 own_queries[KEY_STEPS];
    UNROLLED(step, KEY_STEPS)
        own_queries[step] =
            (uint4)(query_word(ARGUMENTS, rows[0], step * 2), query_word(ARGUMENTS, rows[1], step * 2),
                    query_word(ARGUMENTS, rows[0], step * 2 + 1), query_word(ARGUMENTS, rows[1], step * 2 + 1));

    float highest[2] = {-INFINITY, -INFINITY}, totals[2] = {0, 0}, sums[VALUE_BLOCKS * 4];
    UNROLLED(i, VALUE_BLOCKS * 4)
        sums[i] = 0;
#pragma unroll 1
    for (int first_key = 0, stage = 0; first_key < KEYS; first_key += BLOCK_KEYS, stage ^= 1)
    {
        wait_for_copies(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (warp_query < QUERIES)
        {
            float scores[SCORES];
            const uint buffer = buffers + stage * STAGE_BYTES + warp_key * ROW_BYTES;
            score_block(ARGUMENTS, rows, own_queries, first_key + warp_key, buffer, scores);
            weigh(scores, highest, totals, sums);
            add_values(ARGUMENTS, scores, buffer, sums);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        start_block(ARGUMENTS, head_row, first_key + 2 * BLOCK_KEYS, buffers + stage * STAGE_BYTES);
    }
    if (KEY_WARPS > 1)
        join_warps(ARGUMENTS, highest, totals, sums);

    UNROLLED(side, 2)
    {
        totals[side] += swap_with_lane(totals[side], 1);
        const float scale = 1 / (totals[side] + swap_with_lane(totals[side], 2));
        UNROLLED(i, OWN_BLOCKS)
            if (query + side * 8 < QUERIES && own_block(i) < COLUMNS / 8)
                store(vload2(i * 2 + side, sums) * scale, rows[side], own_block(i) * 8 + OWN_LANE % 4 * 2, LANES);
    }
}
