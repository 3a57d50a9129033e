// Several steps in one launch. They form rounds, whose steps need only what earlier rounds have written.
//
// Tiles are numbered round by round, and each work-group draws one number from a counter when it starts. A tile waits
// until all tiles of the round before it are done. Those have been drawn already, so each is in the hands of a group
// that is running, and the lowest unfinished one waits for nothing. No counter is ever reset: they count on through the
// runs.

#define RESTRICT
#define CONTEXT_PARAMETERS __local uchar *scratch, Gate gate
#define CONTEXT_ARGUMENTS scratch, gate
#define await_inputs() pass_gate(gate)

// As RoundRecord in src/kernels/nvidia/chain.hpp. Before the first round comes one that counts the draws.
typedef struct
{
    ulong count[16];
    ulong nanoseconds_at_end[16];
} Round;

// It opens when the low word of the round's count has reached the goal. Without a round, it is open.
typedef struct
{
    __global const Round* round;
    uint goal;
} Gate;

static inline __attribute__((always_inline)) void pass_gate(Gate gate)
{
    if (get_local_id(0) == 0 && gate.round != 0)
    {
        uint count;
#if HAS_ACQUIRE_FENCE
        do
            __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(gate.round) : "memory");
        while (count != gate.goal);
        __asm__ volatile("fence.acquire.gpu;" ::: "memory");
#else
        do
            __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(gate.round) : "memory");
        while (count != gate.goal);
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

static inline __attribute__((always_inline)) void note_time(__global Round* round)
{
    ulong now;
    __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    round->nanoseconds_at_end[0] = now;
}

// Returns the group's tile, and the run's number from 1 on.
static inline __attribute__((always_inline)) uint2 draw_tile(__global Round* rounds, __local uint2* drawn)
{
    if (get_local_id(0) == 0)
    {
        ulong draw;
        __asm__ volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], 1;" : "=l"(draw) : "l"(rounds) : "memory");
        *drawn = (uint2)(draw % CHAIN_TILES, draw / CHAIN_TILES + 1);
        if (draw % CHAIN_TILES == 0)
            note_time(rounds);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint2 result = *drawn;
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

static inline __attribute__((always_inline)) void end_tile(__global Round* round)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
    {
        __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(round) : "memory");
        note_time(round);
    }
}
