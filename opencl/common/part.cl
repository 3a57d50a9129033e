// Makes a function of a template, for a kernel that chooses its arguments.

INLINE void run_part(KERNEL_PARAMETERS, CONTEXT_PARAMETERS, int tile)
{
    KERNEL_POINTERS
#ifndef AWAITS_INPUTS
    await_inputs();
#endif
    compute_tile(ARGUMENTS, tile);
}
