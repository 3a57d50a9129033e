// A recurrent layer. A work-group takes one item through all steps, and reads each state back from the output.

#define FOR_EACH_OWN_COLUMN for (int column = get_local_id(0) * LANES; column < COLUMNS; column += GROUP_SIZE * LANES)

// The state before the step starts at `row`, and the operands of the step belong to that row.
INLINE void advance(PARAMETERS, int row, int column, int lanes)
{
    Vector recalled[GATES];
    UNROLLED(gate, GATES)
        recalled[gate] = 0;
#pragma unroll 4
    for (int unit = 0; unit < COLUMNS; ++unit)
    {
        const Scalar hidden = output[row * COLUMNS + unit];
        UNROLLED(gate, GATES)
            recalled[gate] +=
                hidden * load_weights(weights_at(0, column) + unit * UNIT_STRIDE + gate * GATE_STRIDE, lanes);
    }

    Vector state[PARTS];
    UNROLLED(part, PARTS)
        state[part] = JOIN(read_, SCALAR)(output + (row + part) * COLUMNS + column, 1, lanes, false);
    run_cell(state);
    UNROLLED(part, PARTS)
        store(state[part], row + PARTS + part, column, lanes);
}

INLINE void compute_tile(PARAMETERS, int item)
{
    const int first_row = item * (STEPS + 1) * PARTS;
    for (int row = first_row; row < first_row + PARTS; ++row)
        FOR_EACH_OWN_COLUMN
        {
            const int lanes = LANES_BEFORE(COLUMNS, column);
            store(load_first(first_at(row, column), lanes), row, column, lanes);
        }
    for (int step = 0; step < STEPS; ++step)
    {
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_EACH_OWN_COLUMN
        {
            advance(ARGUMENTS, first_row + step * PARTS, column, LANES_BEFORE(COLUMNS, column));
        }
    }
}
