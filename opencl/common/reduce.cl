// Combines LENGTH elements into each output.

// Independent totals hide the latency of each step, and a CPU's compiler can turn single ones into a vector.
#define CHAINS (LANES == 1 && TEAM_SIZE == 1 ? 8 : 4)

DEFINE_TEAM_COMBINE(combine_team, COMBINE)

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    const int origin = input_at(row, column);
    Vector totals[CHAINS];
    UNROLLED(chain, CHAINS)
        totals[chain] = NEUTRAL;

    int index = TEAM_MEMBER;
    for (; index < LENGTH - (CHAINS - 1) * TEAM_SIZE; index += CHAINS * TEAM_SIZE)
    {
        UNROLLED(chain, CHAINS)
        {
            const Vector value = load_input(origin + reduced_offset(index + chain * TEAM_SIZE), lanes);
            totals[chain] = COMBINE(totals[chain], value);
        }
    }
    Vector total = NEUTRAL;
    for (; index < LENGTH; index += TEAM_SIZE)
    {
        const Vector value = load_input(origin + reduced_offset(index), lanes);
        total = COMBINE(total, value);
    }
    UNROLLED(chain, CHAINS)
        total = COMBINE(total, totals[chain]);

    total = combine_team(total, scratch);
    if (TEAM_MEMBER == 0)
        store(IS_MEAN ? total / (Scalar)LENGTH : total, row, column, lanes);
}
