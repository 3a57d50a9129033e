// The kernel of a chain. These macros are generated, and depend on the tile's number, `drawn`:
//   ROUND_OF_DRAWN    its round, from 1 on
//   AWAITED_BY_DRAWN  how many tiles the round before has
//   RUN_STEP          calls its part

__kernel __attribute__((reqd_work_group_size(CHAIN_GROUP_SIZE, 1, 1))) void run(CHAIN_PARAMETERS,
                                                                                __global Round* rounds)
{
    __local uint4 local_memory[CHAIN_SCRATCH_BYTES / 16] __attribute__((aligned(128)));
    __local uchar* scratch = (__local uchar*)local_memory;
    const uint2 draw = draw_tile(rounds, (__local uint2*)scratch);
    const uint drawn = draw.x, round = ROUND_OF_DRAWN;
    const Gate gate = {round > 1 ? rounds + round - 1 : 0, draw.y * (AWAITED_BY_DRAWN)};
    RUN_STEP
    end_tile(rounds + round);
}
