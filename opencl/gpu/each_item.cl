// Calls process() for each vector of a matrix, from one work-item or from each member of a team.

INLINE void compute_tile(PARAMETERS, int tile)
{
    const uint vectors_per_row = DIVIDE_UP(ITEM_COLUMNS, LANES);
    const uint item = (uint)tile * (GROUP_SIZE / TEAM_SIZE) + (uint)get_local_id(0) / TEAM_SIZE;
    // Neighbours take ROW_RUN rows of one vector, and then those of the next.
    const uint row = item / (vectors_per_row * ROW_RUN) * ROW_RUN + item % ROW_RUN;
    const int column = item / ROW_RUN % vectors_per_row * LANES;
    const bool exists = row < ITEM_ROWS;
#if TEAM_SIZE > 1
    // A team with no item must still reach the barriers. It has no lanes to store.
    process(ARGUMENTS, exists ? row : 0, column, exists ? LANES_BEFORE(ITEM_COLUMNS, column) : 0);
#else
    if (exists)
        process(ARGUMENTS, row, column, LANES_BEFORE(ITEM_COLUMNS, column));
#endif
}
