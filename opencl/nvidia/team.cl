// As common/team.cl, for floats in a team that lies within one warp.

#define TEAM_MEMBER ((int)get_local_id(0) % TEAM_SIZE)

#define COMBINE_IN_TEAM(Type, value, combine)                                                                          \
    UNROLLED(level, 5)                                                                                                 \
        if (1 << level < TEAM_SIZE)                                                                                    \
        {                                                                                                              \
            Type partners = value;                                                                                     \
            UNROLLED(lane, sizeof(Type) / sizeof(float))                                                               \
                ((float*)&partners)[lane] = swap_with_lane(((float*)&partners)[lane], 1 << level);                     \
            value = combine(value, partners);                                                                          \
        }
