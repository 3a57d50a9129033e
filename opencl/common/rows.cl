// For templates whose item is a whole row, which a team shares vector by vector.

#define FOR_OWN_COLUMNS(column) for (int column = TEAM_MEMBER * LANES; column < COLUMNS; column += TEAM_SIZE * LANES)

__constant Scalar lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Puts `filler` in the lanes that lie past the end of the row.
INLINE Vector within_row(PARAMETERS, Vector values, int column, Scalar filler)
{
    const int lanes = LANES_BEFORE(COLUMNS, column);
    return lanes == LANES ? values : (LOAD_LANES(lane_numbers) < (Scalar)lanes ? values : filler);
}

INLINE Vector load_from_row(PARAMETERS, int row, int column)
{
    return load_input(input_at(row, column), LANES_BEFORE(COLUMNS, column));
}

// The sum or the maximum of all lanes of all members. A maximum need not keep a NaN.
INLINE Scalar total_of_row(PARAMETERS, Vector values, bool is_sum)
{
#define SUM_OR_LARGER(a, b) (is_sum ? SUM(a, b) : (a) > (b) ? (a) : (b))
    Scalar parts[LANES];
    STORE_LANES(values, parts);
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        UNROLLED(lane, LANES / 2)
            if (lane < distance)
                parts[lane] = SUM_OR_LARGER(parts[lane], parts[lane + distance]);
    Scalar total = parts[0];
    COMBINE_IN_TEAM(Scalar, total, SUM_OR_LARGER)
    return total;
}
