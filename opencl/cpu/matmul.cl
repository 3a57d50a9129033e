// The product of two activations on a CPU. A tile copies a panel of the right matrix into scratch memory, whatever its
// strides, and multiplies some rows of the left one by it.

#define PANEL_COLUMNS (BLOCK_VECTORS * LANES)
#define FOR_EACH_ROW UNROLLED(row, BLOCK_ROWS)
#define FOR_EACH_VECTOR UNROLLED(vector, BLOCK_VECTORS)

INLINE void multiply_block(PARAMETERS, int block, int last_row, int first_column)
{
    __local const Vector* panel = (__local const Vector*)scratch;
    __global const float* sources[BLOCK_ROWS];
    Vector sums[BLOCK_ROWS][BLOCK_VECTORS];
    FOR_EACH_ROW
    {
        sources[row] = left + left_at(SMALLER(block + row, last_row), 0);
        FOR_EACH_VECTOR
        {
            sums[row][vector] = 0;
        }
    }
#pragma unroll 2
    for (long depth = 0; depth < DEPTH; ++depth)
        FOR_EACH_ROW
    FOR_EACH_VECTOR
    {
        sums[row][vector] += sources[row][depth * LEFT_DEPTH_STRIDE] * panel[depth * BLOCK_VECTORS + vector];
    }
    FOR_EACH_ROW
    FOR_EACH_VECTOR
    {
        const int column = first_column + vector * LANES;
        if (column < COLUMNS)
            store(sums[row][vector], SMALLER(block + row, last_row), column, LANES_BEFORE(COLUMNS, column));
    }
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const int panels = DIVIDE_UP(COLUMNS, PANEL_COLUMNS), tiles_down = DIVIDE_UP(MATRIX_ROWS, TILE_ROWS);
    const int first_column = tile % panels * PANEL_COLUMNS;
    const int rows_above = tile / panels % tiles_down * TILE_ROWS;
    const int first_row = tile / panels / tiles_down * MATRIX_ROWS + rows_above;
    const int last_row = first_row + SMALLER(TILE_ROWS, MATRIX_ROWS - rows_above) - 1;

#pragma unroll 1
    for (int vector = 0; vector < BLOCK_VECTORS; ++vector)
    {
        const int column = first_column + vector * LANES;
#pragma unroll 1
        for (int depth = 0; depth < DEPTH; ++depth)
            ((__local Vector*)scratch)[depth * BLOCK_VECTORS + vector] =
                column < COLUMNS ? load_right(right_at(first_row, column) + depth * RIGHT_DEPTH_STRIDE,
                                              LANES_BEFORE(COLUMNS, column))
                                 : 0;
    }
#pragma unroll 1
    for (int block = first_row; block <= last_row; block += BLOCK_ROWS)
        multiply_block(ARGUMENTS, block, last_row, first_column);
}
