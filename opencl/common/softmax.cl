// The softmax of each row.

#define exp_scalar JOIN(exp_, SCALAR)
// A CPU keeps the powers of a short row, and so computes them once.
#define KEPT_VECTORS 256
#define is_kept(column) (IS_CPU && (column) < KEPT_VECTORS * LANES)

INLINE void process(PARAMETERS, int row, int unused_column, int exists)
{
    Vector largest = -INFINITY;
    FOR_OWN_COLUMNS(column)
    {
        const Vector scores = within_row(ARGUMENTS, load_from_row(ARGUMENTS, row, column), column, -INFINITY);
        // A NaN reaches the results through the sum.
        largest = scores > largest ? scores : largest;
    }
    const Scalar shift = total_of_row(ARGUMENTS, largest, false);

#define power_at(column) exp_scalar(load_from_row(ARGUMENTS, row, column) - shift)
    Vector kept[IS_CPU ? KEPT_VECTORS : 1];
    Vector sums = 0;
    FOR_OWN_COLUMNS(column)
    {
        const Vector powers = power_at(column);
        if (is_kept(column))
            kept[column / LANES] = powers;
        sums += within_row(ARGUMENTS, powers, column, 0);
    }
    const Scalar scale = 1 / total_of_row(ARGUMENTS, sums, true);

    if (!exists)
        return;
    FOR_OWN_COLUMNS(column)
    {
        store((is_kept(column) ? kept[column / LANES] : power_at(column)) * scale, row, column,
              LANES_BEFORE(COLUMNS, column));
    }
}
