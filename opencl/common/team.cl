// TEAM_SIZE neighbouring work-items that share one item.

#define TEAM_MEMBER ((int)get_local_id(0) % TEAM_SIZE)

// Defines a function that gives every member the combination of all members' values, always in the same order.
#if TEAM_SIZE == 1
#define DEFINE_TEAM_COMBINE(name, combine)                                                                             \
    INLINE Vector name(Vector value, __local uchar* scratch)                                                           \
    {                                                                                                                  \
        return value;                                                                                                  \
    }
#else
#define DEFINE_TEAM_COMBINE(name, combine)                                                                             \
    INLINE Vector name(Vector value, __local uchar* scratch)                                                           \
    {                                                                                                                  \
        __local Vector* own = (__local Vector*)scratch + get_local_id(0);                                              \
        *own = value;                                                                                                  \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        for (int distance = TEAM_SIZE / 2; distance > 0; distance /= 2)                                                \
        {                                                                                                              \
            if (TEAM_MEMBER < distance)                                                                                \
                *own = combine(*own, own[distance]);                                                                   \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
        }                                                                                                              \
        const Vector total = own[-TEAM_MEMBER];                                                                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        return total;                                                                                                  \
    }
#endif
