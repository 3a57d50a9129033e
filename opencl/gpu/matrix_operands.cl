// The operands of gpu/gemm.cl for a product of two tensors with any strides. A group is one pair of matrices.

#define GROUP_FILTERS COLUMNS
#define first_row_of(group) ((group)*GROUP_ROWS)
#define first_column_of(group) 0
typedef int Source;
typedef LEFT_BITS InputBits;
typedef RIGHT_BITS FilterBits;
#define staged_input(bits) staged_from(left, bits)
#define staged_filter(bits) staged_from(right, bits)

INLINE Source source_of(PARAMETERS, int row)
{
    return left_at(row, 0);
}

INLINE InputBits input_vector(PARAMETERS, Source start, int group, int depth)
{
    InputBits bits = 0;
    if (depth < DEPTH)
        bits = fetch_left(start + depth * LEFT_COLUMN_STRIDE, LANES_BEFORE(DEPTH, depth));
    return bits;
}

INLINE FilterBits filter_vector(PARAMETERS, int group, int column, int depth)
{
    FilterBits bits = 0;
    if (depth < DEPTH && column < COLUMNS)
        bits = fetch_right(right_at(first_row_of(group), column) + depth * RIGHT_DEPTH_STRIDE,
                           LANES_BEFORE(COLUMNS, column));
    return bits;
}
