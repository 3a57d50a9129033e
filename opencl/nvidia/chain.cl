// Several steps in one launch. They form rounds, whose steps need only what earlier rounds have written.
//
// Tiles are numbered round by round, and each work-group draws one number from a counter when it starts. A tile waits
// until all tiles of the round before it are done. Those have been drawn already, so each is in the hands of a group
// that is running, and the lowest unfinished one waits for nothing. No counter is ever reset: they count on through the
// runs.
//
// Two tiles of one round on one compute unit would each load at half the speed, while other units idle. So in a round
// that has a unit for each tile, a tile holds its unit until it may start, and the next group there draws from a later
// round or after that.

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

typedef struct
{
    uint first_tile;
    uint part;
    // From 1 on.
    uint round;
    // How many tiles the round before has.
    uint awaited;
    // The first tile after its round, if its tiles hold their units. Otherwise FREE.
    uint holds_until;
} Link;

__constant Link links[CHAIN_LINKS] = {EACH_LINK};

// What a tile knows of its place in the chain. Runs count from 1 on.
typedef struct
{
    __global Round* rounds;
    uint link;
    uint run;
    uint unit;
} Gate;

#define CHAIN_INLINE static inline __attribute__((always_inline))

CHAIN_INLINE uint link_of(uint tile)
{
    uint link = 0;
#pragma unroll
    for (uint stride = 1 << 15; stride > 0; stride /= 2)
        if (stride < CHAIN_LINKS && links[min(link + stride, CHAIN_LINKS - 1u)].first_tile <= tile)
            link = min(link + stride, CHAIN_LINKS - 1u);
    return link;
}

// After the rounds comes a word for each unit: the first tile that may be drawn there.
#define FREE 0
#define DRAWING UINT_MAX

#define word_of(rounds, unit) ((volatile __global uint*)((rounds) + 1 + CHAIN_ROUNDS) + (unit))

CHAIN_INLINE void pass_gate(Gate gate)
{
    if (get_local_id(0) == 0)
    {
        const Link link = links[gate.link];
        __global const Round* before = gate.rounds + link.round - 1;
        const uint goal = gate.run * link.awaited;
        uint count;
        if (link.round > 1)
        {
#if HAS_ACQUIRE_FENCE
            do
                __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(before) : "memory");
            while (count != goal);
            __asm__ volatile("fence.acquire.gpu;" ::: "memory");
#else
            do
                __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(before) : "memory");
            while (count != goal);
#endif
        }
        if (link.holds_until != FREE)
            atomic_cmpxchg(word_of(gate.rounds, gate.unit), link.holds_until, FREE);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

CHAIN_INLINE void note_time(__global Round* round)
{
    ulong now;
    __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    round->nanoseconds_at_end[0] = now;
}

CHAIN_INLINE void claim_unit(__global Round* rounds, uint unit)
{
    for (uint expected = FREE, found; (found = atomic_cmpxchg(word_of(rounds, unit), expected, DRAWING)) != expected;)
        expected = found <= *(volatile __global ulong*)rounds % CHAIN_TILES ? found : FREE;
}

// Returns the group's tile, and then its link, run and unit.
CHAIN_INLINE uint4 draw_tile(__global Round* rounds, __local uint4* drawn)
{
    if (get_local_id(0) == 0)
    {
        uint unit;
        __asm__ volatile("mov.u32 %0, %%smid;" : "=r"(unit));
        unit %= CHAIN_UNITS;
        // Groups start roughly in order, so the group's own number tells what it will draw.
        const bool claims = links[link_of(get_group_id(0))].holds_until != FREE;
        if (claims)
            claim_unit(rounds, unit);
        ulong draw;
        __asm__ volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], 1;" : "=l"(draw) : "l"(rounds) : "memory");
        const uint tile = draw % CHAIN_TILES, link = link_of(tile);
        if (claims)
            *word_of(rounds, unit) = links[link].holds_until;
        *drawn = (uint4)(tile, link, draw / CHAIN_TILES + 1, unit);
        if (tile == 0)
            note_time(rounds);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint4 result = *drawn;
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

CHAIN_INLINE void end_tile(Gate gate)
{
    __global Round* round = gate.rounds + links[gate.link].round;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
    {
        __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(round) : "memory");
        note_time(round);
    }
}

// The kernel does not declare the size of its groups, since that would lift the limit on its registers. So the
// compiler learns the range of this here.
#define get_local_id(axis) (get_local_id(axis) % CHAIN_GROUP_SIZE)
