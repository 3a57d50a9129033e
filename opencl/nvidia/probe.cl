// Takes a 16x16 matrix of halves through each instruction of ptx.cl, and multiplies it by ones. Writes each row's sum.

__kernel __attribute__((reqd_work_group_size(WARP_SIZE, 1, 1))) void run(__global const uint4* matrix,
                                                                         __global float* row_sums)
{
    __local uint4 staged[WARP_SIZE];
    const int lane = get_local_id(0);
    start_copy(shared_address(staged + lane), matrix + lane, true);
    commit_copies();
    wait_for_copies(0);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint two_ones = 0x3c003c00;
    const uint4 left = load_matrices(shared_address(staged + lane % 16 * 2 + lane / 16));
    const float4 sums = multiply_add(left, (uint2)two_ones, (float4)0);
    if (lane % 4 == 0)
    {
        row_sums[lane / 4] = sums.x;
        row_sums[lane / 4 + 8] = sums.z;
    }
}
