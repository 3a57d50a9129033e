// Divides each row by its root mean square, after taking off its mean if IS_CENTRED. It is read only once.

#define OWN_VECTORS DIVIDE_UP(COLUMNS, TEAM_SIZE* LANES)
#define own_column(index) (((index)*TEAM_SIZE + TEAM_MEMBER) * LANES)
#if OWN_VECTORS <= 4
#define FOR_OWN_VECTORS(index)                                                                                         \
    UNROLLED(index, OWN_VECTORS)                                                                                       \
        if (own_column(index) < COLUMNS)
#else
#define FOR_OWN_VECTORS(index) for (int index = 0; own_column(index) < COLUMNS; ++index)
#endif

INLINE void process(PARAMETERS, int row, int unused_column, int exists)
{
    Vector values[OWN_VECTORS];
    Operands operands[IS_CPU ? 1 : OWN_VECTORS];
    Vector sums = 0;
    FOR_OWN_VECTORS(index)
    {
        const int column = own_column(index);
        values[index] = within_row(ARGUMENTS, load_from_row(ARGUMENTS, row, column), column, 0);
        if (!IS_CPU)
            operands[index] = fetch_operands(ARGUMENTS, row, column, LANES_BEFORE(COLUMNS, column));
        sums += values[index];
    }
    const Scalar mean = IS_CENTRED ? total_of_row(ARGUMENTS, sums, true) / COLUMNS : 0;

    sums = 0;
    FOR_OWN_VECTORS(index)
    {
        values[index] = within_row(ARGUMENTS, values[index] - mean, own_column(index), 0);
        sums += values[index] * values[index];
    }
    const Scalar scale = 1 / sqrt(total_of_row(ARGUMENTS, sums, true) / COLUMNS + EPSILON);

    if (!exists)
        return;
    FOR_OWN_VECTORS(index)
    {
        const int column = own_column(index), lanes = LANES_BEFORE(COLUMNS, column);
        store_with(ARGUMENTS, values[index] * scale,
                   IS_CPU ? fetch_operands(ARGUMENTS, row, column, lanes) : operands[index], row, column, lanes);
    }
}
