// The kernel of a chain. EACH_PART is generated: its cases choose their arguments by the tile's number, `drawn`.

__kernel void run(CHAIN_PARAMETERS, __global Round* rounds)
{
    __local uint4 local_memory[CHAIN_SCRATCH_BYTES / 16] __attribute__((aligned(128)));
    __local uchar* scratch = (__local uchar*)local_memory;
    const uint4 draw = draw_tile(rounds, (__local uint4*)scratch);
    const Gate gate = {rounds, draw.y, draw.z, draw.w};
    const uint drawn = draw.x, tile = drawn - links[gate.link].first_tile;
    switch (links[gate.link].part)
    {
        EACH_PART
    }
    end_tile(gate);
}
