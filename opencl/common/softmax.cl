// The softmax of each row.

#define exp_scalar JOIN(exp_, SCALAR)

INLINE void process(PARAMETERS, int row, int unused_column, int exists)
{
    Vector largest = -INFINITY;
    FOR_OWN_COLUMNS(column)
    {
        const Vector scores = within_row(ARGUMENTS, load_from_row(ARGUMENTS, row, column), column, -INFINITY);
        largest = LARGER(largest, scores);
    }
    const Scalar shift = total_of_row(ARGUMENTS, largest, false);

    Vector sums = 0;
    FOR_OWN_COLUMNS(column)
    {
        sums += within_row(ARGUMENTS, exp_scalar(load_from_row(ARGUMENTS, row, column) - shift), column, 0);
    }
    const Scalar scale = 1 / total_of_row(ARGUMENTS, sums, true);

    if (!exists)
        return;
    FOR_OWN_COLUMNS(column)
    {
        store(exp_scalar(load_from_row(ARGUMENTS, row, column) - shift) * scale, row, column,
              LANES_BEFORE(COLUMNS, column));
    }
}
