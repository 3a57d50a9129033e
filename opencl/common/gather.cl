// Picks slices by index. An index cannot reach outside the data.

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    const long index = load_one_indices(indices_at(row, column));
    const int position = clamp(index < 0 ? index + AXIS_LENGTH : index, 0L, (long)AXIS_LENGTH - 1);
    store(load_data(data_at(row, column) + position * AXIS_STRIDE, lanes), row, column, lanes);
}
