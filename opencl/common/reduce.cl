// Combines LENGTH elements into each output.

// Independent totals hide the latency of each step, and a CPU's compiler can turn single ones into a vector.
#define CHAINS (LANES == 1 && TEAM_SIZE == 1 ? 8 : 4)
// How many loads a GPU has under way.
#define BATCH 8
// A long run is summed in parts, because a small number that is added to a large total loses digits.
#define PART_LENGTH (256 * CHAINS * TEAM_SIZE)

// This member's share of the elements from `first` up to `end`.
INLINE Vector reduce_part(PARAMETERS, int origin, int lanes, int first, int end)
{
#if !IS_CPU
    Vector total = NEUTRAL;
#pragma unroll 1
    for (int index = first + TEAM_MEMBER; index < end; index += min(BATCH * TEAM_SIZE, end - index))
    {
        INPUT_BITS bits[BATCH];
        UNROLLED(i, BATCH)
            bits[i] =
                fetch_input(origin + reduced_offset(index + (i * TEAM_SIZE < end - index ? i * TEAM_SIZE : 0)), lanes);
        UNROLLED(i, BATCH)
        {
            const Vector value = decode_input(bits[i]);
            if (i * TEAM_SIZE < end - index)
                total = COMBINE(total, value);
        }
    }
#else
    Vector totals[CHAINS];
    UNROLLED(chain, CHAINS)
        totals[chain] = NEUTRAL;

    int index = first + TEAM_MEMBER;
    for (; index < end - (CHAINS - 1) * TEAM_SIZE; index += CHAINS * TEAM_SIZE)
        UNROLLED(chain, CHAINS)
        {
            const Vector value = load_input(origin + reduced_offset(index + chain * TEAM_SIZE), lanes);
            totals[chain] = COMBINE(totals[chain], value);
        }
    Vector total = NEUTRAL;
    for (; index < end; index += TEAM_SIZE)
    {
        const Vector value = load_input(origin + reduced_offset(index), lanes);
        total = COMBINE(total, value);
    }
    UNROLLED(chain, CHAINS)
        total = COMBINE(total, totals[chain]);
#endif
    return total;
}

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    Vector total = NEUTRAL;
    for (int first = 0, count; first < LENGTH; first += count)
    {
        count = min(PART_LENGTH, LENGTH - first);
        const Vector part = reduce_part(ARGUMENTS, input_at(row, column), lanes, first, first + count);
        total = COMBINE(total, part);
    }
    COMBINE_IN_TEAM(Vector, total, COMBINE)
    if (TEAM_MEMBER == 0 && lanes > 0)
        store(IS_MEAN ? total / (Scalar)LENGTH : total, row, column, lanes);
}
