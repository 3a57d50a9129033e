// The running total of each row.

INLINE void process(PARAMETERS, int row, int unused_column, int unused_lanes)
{
    Scalar total = 0;
    for (int column = 0; column < COLUMNS; ++column)
    {
        const Scalar value = load_one_input(input_at(row, column));
        total = column == 0 ? value : (Scalar)(COMBINE(total, value));
        store(total, row, column, 1);
    }
}
