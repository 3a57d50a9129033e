// Elementwise work and copies: all of it is in the store.

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    store((Vector)0, row, column, lanes);
}
