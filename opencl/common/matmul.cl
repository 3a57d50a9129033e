// The portable matrix product: any strides, any element type. An item is one vector of columns in STRIP neighbouring
// rows of one matrix, which share what they read of the right operand.

INLINE void process(PARAMETERS, int strip, int column, int lanes)
{
    const uint strips_per_matrix = DIVIDE_UP(MATRIX_ROWS, STRIP);
    const int rows_above = strip % strips_per_matrix * STRIP;
    const int first_row = STRIP == 1 ? strip : strip / strips_per_matrix * MATRIX_ROWS + rows_above;
    const int rows = MATRIX_ROWS % STRIP == 0 ? STRIP : min(STRIP, MATRIX_ROWS - rows_above);

    Vector sums[STRIP];
    int starts[STRIP];
    UNROLLED(row, STRIP)
    {
        sums[row] = 0;
        starts[row] = left_at(first_row + min(row, rows - 1), column);
    }
    for (int depth = 0; depth < DEPTH; ++depth)
    {
        const Vector shared = load_right(right_at(first_row, column) + depth * RIGHT_DEPTH_STRIDE, lanes);
        UNROLLED(row, STRIP)
            sums[row] += load_one_left(starts[row] + depth * LEFT_DEPTH_STRIDE) * shared;
    }
    UNROLLED(row, STRIP)
        if (row < rows)
            store(sums[row], first_row + row, column, lanes);
}
