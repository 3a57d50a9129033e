// Makes a kernel of a template: each work-group computes one tile.

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void run(LAUNCH_PARAMETERS)
{
#if SCRATCH_BYTES > 0
    __local uint4 local_memory[DIVIDE_UP(SCRATCH_BYTES, 16)] __attribute__((aligned(128)));
    __local uchar* scratch = (__local uchar*)local_memory;
#else
    __local uchar* scratch = 0;
#endif
    RUN_TILE(get_group_id(0))
}
