// A large layer on tensor cores. Its operands stream through STAGES buffers in local memory, a slab at a time. The
// templates before this one say what a slab holds, and multiply it.

#define SLABS_AHEAD (STAGES - BUSY_STAGES)

INLINE void start_slab(PARAMETERS, Share share, const Source* sources, uint step, uint buffer)
{
    start_inputs(ARGUMENTS, sources, step, buffer);
    start_weights(ARGUMENTS, share, step, buffer);
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const Share share = share_of(ARGUMENTS, tile);
    uint buffers = shared_address(scratch);
#ifdef LARGE_SCRATCH_BYTES
    declare_local_memory(buffers, LARGE_SCRATCH_BYTES);
#endif
    Source sources[INPUT_COPIES];
    UNROLLED(i, INPUT_COPIES)
        sources[i] = source_of(ARGUMENTS, share, get_local_id(0) + i * GROUP_SIZE);
    await_inputs();
    UNROLLED(step, SLABS_AHEAD)
    {
        start_slab(ARGUMENTS, share, sources, step, buffers + step * STAGE_BYTES);
        commit_copies();
    }
    Operands operands[OPERAND_BATCH];
    if (FETCHES_EARLY)
        fetch_batch(ARGUMENTS, share, 0, operands);

    Sums sums;
    clear(sums);
    uint stage = 0, free_stage = SLABS_AHEAD;
#pragma unroll 1
    for (uint step = 0; step < STEPS; ++step)
    {
        // After the barrier this slab has arrived, and no warp still reads the free stage.
        wait_for_copies(SLABS_AHEAD - 1);
        publish_slab();
        barrier(CLK_LOCAL_MEM_FENCE);
        if (MULTIPLIES_IN_BACKGROUND)
            start_products(buffers + stage * STAGE_BYTES, share, sums);
        if (STEPS > SLABS_AHEAD && step + SLABS_AHEAD < STEPS)
            start_slab(ARGUMENTS, share, sources, step + SLABS_AHEAD, buffers + free_stage * STAGE_BYTES);
        commit_copies();
        if (!MULTIPLIES_IN_BACKGROUND)
            start_products(buffers + stage * STAGE_BYTES, share, sums);
        wait_for_products(sums, BUSY_STAGES - 1);
        stage = stage + 1 == STAGES ? 0 : stage + 1;
        free_stage = free_stage + 1 == STAGES ? 0 : free_stage + 1;
    }
    wait_for_products(sums, 0);
    store_tile(ARGUMENTS, share, operands, sums);
}
