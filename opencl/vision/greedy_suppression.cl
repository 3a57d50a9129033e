// Greedy non-maximum suppression of ANCHORS boxes by one work-group. A box suppresses only those of its own class.
//
// Each work-item keeps a list of its own candidates, so the group only has to agree on which box is the best so far.

typedef struct
{
    int anchor;
    int class_id;
} Candidate;

// The template that follows defines these.
INLINE float score_of(PARAMETERS, int tile, int anchor);
// The lower two coordinates, and then the higher two.
INLINE float4 corners_of(PARAMETERS, int tile, int anchor);
INLINE bool is_candidate(PARAMETERS, int tile, Entry entry);
INLINE int class_of(PARAMETERS, int tile, int anchor);
// A survivor that is not reported still suppresses others.
INLINE bool is_reported(PARAMETERS, int tile, int anchor);
// One work-item calls this for each survivor. The best has place 0.
INLINE void keep(PARAMETERS, int tile, int place, Entry entry, int class_id);

INLINE float4 corners_around(float2 centre, float2 size)
{
    return (float4)(centre - size / 2, centre + size / 2);
}

INLINE float area(float4 corners)
{
    const float2 size = fmax(corners.hi - corners.lo, 0.0f);
    return size.x * size.y;
}

INLINE float intersection_over_union(float4 first, float4 second)
{
    const float shared = area((float4)(fmax(first.lo, second.lo), fmin(first.hi, second.hi)));
    return shared / (area(first) + area(second) - shared);
}

// Returns the number of survivors, at most `limit`. `candidates` is working memory with room for every anchor.
INLINE int suppress_greedily(PARAMETERS, int tile, __global Candidate* candidates, float most_overlap, int limit)
{
    __global Candidate* list = candidates + OWN_ITEM;
    __local int* winning_class = (__local int*)((__local Entry*)scratch + GROUP_SIZE);

    int length = 0;
    Entry own = NO_ENTRY;
    int own_class = 0;
    for (int anchor = OWN_ITEM; anchor < ANCHORS; anchor += GROUP_SIZE)
    {
        const Entry entry = {score_of(ARGUMENTS, tile, anchor), anchor};
        if (!is_candidate(ARGUMENTS, tile, entry))
            continue;
        const Candidate candidate = {anchor, class_of(ARGUMENTS, tile, anchor)};
        list[GROUP_SIZE * length++] = candidate;
        if (beats(entry, own))
            own = entry, own_class = candidate.class_id;
    }

    int count = 0;
    for (Entry best = best_of_group(own, scratch); best.index != NO_INDEX && count < limit;
         best = best_of_group(own, scratch))
    {
        const bool counts = is_reported(ARGUMENTS, tile, best.index);
        if (best.index == own.index)
            *winning_class = own_class;
        if (best.index == own.index && counts)
            keep(ARGUMENTS, tile, count, best, own_class);
        count += counts;
        barrier(CLK_LOCAL_MEM_FENCE);

        const float4 winner = corners_of(ARGUMENTS, tile, best.index);
        const int old_length = length;
        length = 0;
        own = NO_ENTRY;
        for (int i = 0; i < old_length; ++i)
        {
            const Candidate candidate = list[GROUP_SIZE * i];
            if (candidate.anchor == best.index ||
                (candidate.class_id == *winning_class &&
                 intersection_over_union(winner, corners_of(ARGUMENTS, tile, candidate.anchor)) > most_overlap))
                continue;
            list[GROUP_SIZE * length++] = candidate;
            const Entry entry = {score_of(ARGUMENTS, tile, candidate.anchor), candidate.anchor};
            if (beats(entry, own))
                own = entry, own_class = candidate.class_id;
        }
    }
    return count;
}
