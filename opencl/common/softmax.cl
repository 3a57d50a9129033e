// The softmax of each row.

#define FOR_OWN_COLUMNS(column) for (int column = TEAM_MEMBER * LANES; column < COLUMNS; column += TEAM_SIZE * LANES)
#define exp_scalar JOIN(exp_, SCALAR)

DEFINE_TEAM_COMBINE(team_maximum, LARGER)
DEFINE_TEAM_COMBINE(team_sum, SUM)

__constant Scalar lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Puts `filler` in the lanes that lie past the end of the row.
INLINE Vector within_row(PARAMETERS, Vector values, int column, Scalar filler)
{
    const int lanes = LANES_BEFORE(COLUMNS, column);
    return lanes == LANES ? values : (LOAD_LANES(lane_numbers) < (Scalar)lanes ? values : filler);
}

INLINE Vector load_scores(PARAMETERS, int row, int column)
{
    return load_input(input_at(row, column), LANES_BEFORE(COLUMNS, column));
}

INLINE void process(PARAMETERS, int row, int unused_column, int exists)
{
    Scalar parts[LANES];

    Vector largest = -INFINITY;
    FOR_OWN_COLUMNS(column)
    {
        const Vector scores = within_row(ARGUMENTS, load_scores(ARGUMENTS, row, column), column, -INFINITY);
        largest = LARGER(largest, scores);
    }
    STORE_LANES(team_maximum(largest, scratch), parts);
    Scalar shift = parts[0];
    for (int lane = 1; lane < LANES; ++lane)
        shift = LARGER(shift, parts[lane]);

    Vector sums = 0;
    FOR_OWN_COLUMNS(column)
    {
        sums += within_row(ARGUMENTS, exp_scalar(load_scores(ARGUMENTS, row, column) - shift), column, 0);
    }
    STORE_LANES(team_sum(sums, scratch), parts);
    Scalar sum = 0;
    for (int lane = 0; lane < LANES; ++lane)
        sum += parts[lane];

    if (!exists)
        return;
    FOR_OWN_COLUMNS(column)
    {
        store(exp_scalar(load_scores(ARGUMENTS, row, column) - shift) / sum, row, column,
              LANES_BEFORE(COLUMNS, column));
    }
}
