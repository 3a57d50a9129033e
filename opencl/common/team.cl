// TEAM_SIZE neighbouring work-items that share one item.

// Gives every member, in `value`, the combination of all members' values, always in the same order. PoCL 7 gets
// it wrong unless the memory is volatile.
#if TEAM_SIZE == 1
#define TEAM_MEMBER 0
#define COMBINE_IN_TEAM(Type, value, combine)
#else
#define TEAM_MEMBER ((int)get_local_id(0) % TEAM_SIZE)
#define COMBINE_IN_TEAM(Type, value, combine)                                                                          \
    {                                                                                                                  \
        volatile __local Type* own = (__local Type*)scratch + get_local_id(0);                                         \
        *own = value;                                                                                                  \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        for (int distance = TEAM_SIZE / 2; distance > 0; distance /= 2)                                                \
        {                                                                                                              \
            if (TEAM_MEMBER < distance)                                                                                \
                *own = combine(*own, own[distance]);                                                                   \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
        }                                                                                                              \
        value = own[-TEAM_MEMBER];                                                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
    }
#endif
