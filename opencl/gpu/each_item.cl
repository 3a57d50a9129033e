// Calls process() for each vector of a matrix, from one work-item or from each member of a team.

INLINE void compute_tile(PARAMETERS, int tile)
{
    const uint vectors_per_row = DIVIDE_UP(ITEM_COLUMNS, LANES);
    const uint item = (uint)tile * (GROUP_SIZE / TEAM_SIZE) + (uint)get_local_id(0) / TEAM_SIZE;
    // Neighbours take a block of ROW_RUN rows by VECTOR_RUN vectors, and then the one beside it.
    const uint row = item / (vectors_per_row * ROW_RUN) * ROW_RUN + item / VECTOR_RUN % ROW_RUN;
    const int column =
        (item / (ROW_RUN * VECTOR_RUN) % (vectors_per_row / VECTOR_RUN) * VECTOR_RUN + item % VECTOR_RUN) * LANES;
    const bool exists = row < ITEM_ROWS;
#if TEAM_SIZE > 1
    // A team with no item must still reach the barriers. It has no lanes to store.
    process(ARGUMENTS, exists ? row : 0, column, exists ? LANES_BEFORE(ITEM_COLUMNS, column) : 0);
#else
    if (exists)
        process(ARGUMENTS, row, column, LANES_BEFORE(ITEM_COLUMNS, column));
#endif
}
