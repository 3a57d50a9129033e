// Makes a function of a template, for a chain. It computes a range of rows if IS_IN_BAND, and of tiles otherwise.

static __attribute__((noinline)) void run_part(KERNEL_PARAMETERS, CONTEXT_PARAMETERS, int first_index, int end_index)
{
    KERNEL_POINTERS
#if IS_IN_BAND
    compute_rows(ARGUMENTS, first_index, end_index);
#else
#pragma unroll 1
    for (int tile = first_index; tile < end_index; ++tile)
        compute_tile(ARGUMENTS, tile);
#endif
}
