// The one way in which a template writes its result, with the elementwise work that is fused to it.

// What that work reads from memory. A template may fetch it early, so as not to wait for it at the end.
typedef struct
{
    FUSED_OPERANDS
    char unused;
} Operands;

INLINE Operands fetch_operands(PARAMETERS, int row, int column, int lanes)
{
    Operands operands;
    FETCH_OPERANDS
    return operands;
}

INLINE void store_with(PARAMETERS, Vector result, Operands operands, int row, int column, int lanes)
{
    FUSED_WORK
#if PADDING_ENDS_VECTOR
    OUTPUT_ELEMENT parts[LANES];
    STORE_LANES(STORED_VALUE, parts);
    UNROLLED(lane, LANES)
        parts[lane] = lane < lanes ? parts[lane] : 0;
    write_output(LOAD_LANES(parts), output_at(row, column), LANES);
#else
    write_output(STORED_VALUE, output_at(row, column), lanes);
#endif

#if ZERO_PADDING > 0 && !PADDING_ENDS_VECTOR
    for (int lane = 0; lane < lanes; ++lane)
        if (padded_coordinate(row, column + lane) == PADDED_LENGTH - 1)
            for (int zero = 1; zero <= ZERO_PADDING; ++zero)
                output[output_at(row, column + lane) + zero] = 0;
#endif
}

#define store(result, row, column, lanes)                                                                              \
    store_with(ARGUMENTS, result, fetch_operands(ARGUMENTS, row, column, lanes), row, column, lanes)
