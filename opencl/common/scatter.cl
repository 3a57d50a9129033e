// Copies each row, and then applies its updates in order. An index cannot reach outside the row.

INLINE void process(PARAMETERS, int row, int unused_column, int unused_lanes)
{
    for (int column = 0; column < COLUMNS; ++column)
        store(load_one_input(input_at(row, column)), row, column, 1);
    if (!has_updates(row))
        return;

    for (int update = 0; update < UPDATES; ++update)
    {
        const long index = load_one_indices(indices_at(row, update));
        if (index < -COLUMNS || index >= COLUMNS)
            continue;
        const int column = index < 0 ? index + COLUMNS : index;
        const Scalar present = load_one_output(output_at(row, column));
        const Scalar value = load_one_updates(updates_at(row, update));
        store(COMBINE(present, value), row, column, 1);
    }
}
