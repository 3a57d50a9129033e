// Calls process() for each vector of a matrix. A tile is a few whole rows, or part of one long row.

INLINE void compute_tile(PARAMETERS, int tile)
{
    const int tile_columns = DIVIDE_UP(DIVIDE_UP(ITEM_COLUMNS, LANES), TILES_PER_ROW) * LANES;
    const int first_row = tile / TILES_PER_ROW * TILE_ROWS;
    const int first_column = tile % TILES_PER_ROW * tile_columns;
    const int end_row = first_row + min(TILE_ROWS, ITEM_ROWS - first_row);
    const int end_column = first_column + min(tile_columns, ITEM_COLUMNS - first_column);
    for (int row = first_row; row < end_row; ++row)
        for (int column = first_column; column < end_column; column += LANES)
            process(ARGUMENTS, row, column, LANES_BEFORE(ITEM_COLUMNS, column));
}
