// Calls process() for each vector of a matrix. A tile is a few whole rows, or part of one long row.

INLINE void compute_area(PARAMETERS, int first_row, int end_row, int first_column, int end_column)
{
#pragma unroll 1
    for (int row = first_row; row < end_row; ++row)
    {
#if HAS_SHORT_VECTOR
        // With code of its own for the last vector, no load has to ask how long it is.
        const int whole_columns = ITEM_COLUMNS / LANES * LANES;
#pragma unroll 1
        for (int column = first_column; column < SMALLER(end_column, whole_columns); column += LANES)
            process(ARGUMENTS, row, column, LANES);
        if (end_column == ITEM_COLUMNS && first_column < end_column)
            process(ARGUMENTS, row, whole_columns, ITEM_COLUMNS % LANES);
#else
        for (int column = first_column; column < end_column; column += LANES)
            process(ARGUMENTS, row, column, LANES_BEFORE(ITEM_COLUMNS, column));
#endif
    }
}

INLINE void compute_rows(PARAMETERS, int first_row, int end_row)
{
    compute_area(ARGUMENTS, first_row, end_row, 0, ITEM_COLUMNS);
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const int tile_columns = DIVIDE_UP(DIVIDE_UP(ITEM_COLUMNS, LANES), TILES_PER_ROW) * LANES;
    const int first_row = tile / TILES_PER_ROW * TILE_ROWS;
    const int first_column = tile % TILES_PER_ROW * tile_columns;
    compute_area(ARGUMENTS, first_row, first_row + SMALLER(TILE_ROWS, ITEM_ROWS - first_row), first_column,
                 first_column + SMALLER(tile_columns, ITEM_COLUMNS - first_column));
}
