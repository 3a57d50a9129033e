// The portable matrix product: any strides, any element type.

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    Vector sum = 0;
    for (int depth = 0; depth < DEPTH; ++depth)
        sum += load_one_left(left_at(row, column) + depth * LEFT_DEPTH_STRIDE) *
               load_right(right_at(row, column) + depth * RIGHT_DEPTH_STRIDE, lanes);
    store(sum, row, column, lanes);
}
