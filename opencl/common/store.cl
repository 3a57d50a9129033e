// The one way in which a template writes its result, with the elementwise work that is fused to it.

INLINE void store_result(PARAMETERS, Vector result, int row, int column, int lanes)
{
    FUSED_WORK
    write_output(output_at(row, column), lanes);

#if ZERO_PADDING > 0
    for (int lane = 0; lane < lanes; ++lane)
        if (padded_coordinate(row, column + lane) == PADDED_LENGTH - 1)
            for (int zero = 1; zero <= ZERO_PADDING; ++zero)
                output[output_at(row, column + lane) + zero] = 0;
#endif
}

#define store(result, row, column, lanes) store_result(ARGUMENTS, result, row, column, lanes)
