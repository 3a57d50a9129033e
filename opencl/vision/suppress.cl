// Thresholding and greedy non-maximum suppression within each class. Writes a count, and then a record for each box
// that survives, the best first.
//
// Each work-item keeps a list of its own candidates, so the group only has to agree on which box is the best so far.

typedef struct
{
    int anchor;
    int class_id;
} Candidate;

#define score_of(anchor) load_one_scores((anchor)*SCORES_STRIDE_0)
#define load_pair(name, NAME, anchor, pair)                                                                            \
    (float2)(load_one_##name((anchor)*NAME##_STRIDE_0 + (pair)*NAME##_STRIDE_1),                                       \
             load_one_##name((anchor)*NAME##_STRIDE_0 + (pair)*NAME##_STRIDE_1 + NAME##_STRIDE_2))

// Left, top, right and bottom.
INLINE float4 corners_of(PARAMETERS, int anchor)
{
    const float2 centre = load_pair(boxes, BOXES, anchor, 0);
    const float2 reach = load_pair(boxes, BOXES, anchor, 1) / 2;
    return (float4)(centre - reach, centre + reach);
}

INLINE int best_class(PARAMETERS, int anchor)
{
    Entry best = {-INFINITY, 0};
    for (int index = 0; index < CLASSES; ++index)
    {
        const Entry entry = {load_one_class_scores(anchor * CLASS_SCORES_STRIDE_0 + index * CLASS_SCORES_STRIDE_1),
                             index};
        if (entry.score > best.score)
            best = entry;
    }
    return best.index;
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

INLINE void write_record(PARAMETERS, __global float* record, Entry entry, int class_id)
{
    vstore4(corners_of(ARGUMENTS, entry.index), 0, record);
    vstore2((float2)(entry.score, class_id), 2, record);
#if KEYPOINTS > 0
    for (int point = 0; point < KEYPOINTS; ++point)
        vstore2(load_pair(keypoints, KEYPOINTS, entry.index, point), 3 + point, record);
#endif
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const float score_threshold = load_one_thresholds(0), overlap_threshold = load_one_thresholds(1);
    __global Candidate* list = (__global Candidate*)(output + (1 + ANCHORS) * RECORD_SIZE) + OWN_ITEM;
    __local int* winning_class = (__local int*)((__local Entry*)scratch + GROUP_SIZE);

    int length = 0;
    Entry own = NO_ENTRY;
    int own_class = 0;
    for (int anchor = OWN_ITEM; anchor < ANCHORS; anchor += GROUP_SIZE)
    {
        const Entry entry = {score_of(anchor), anchor};
        if (!(entry.score > score_threshold) || any(isnan(corners_of(ARGUMENTS, anchor))))
            continue;
        const Candidate candidate = {anchor, best_class(ARGUMENTS, anchor)};
        list[GROUP_SIZE * length++] = candidate;
        if (beats(entry, own))
            own = entry, own_class = candidate.class_id;
    }

    int count = 0;
    for (Entry best = best_of_group(own, scratch); best.index != NO_INDEX; best = best_of_group(own, scratch))
    {
        ++count;
        if (best.index == own.index)
        {
            write_record(ARGUMENTS, output + count * RECORD_SIZE, best, own_class);
            *winning_class = own_class;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        const float4 winner = corners_of(ARGUMENTS, best.index);
        const int old_length = length;
        length = 0;
        own = NO_ENTRY;
        for (int i = 0; i < old_length; ++i)
        {
            const Candidate candidate = list[GROUP_SIZE * i];
            if (candidate.anchor == best.index ||
                (candidate.class_id == *winning_class &&
                 intersection_over_union(winner, corners_of(ARGUMENTS, candidate.anchor)) > overlap_threshold))
                continue;
            list[GROUP_SIZE * length++] = candidate;
            const Entry entry = {score_of(candidate.anchor), candidate.anchor};
            if (beats(entry, own))
                own = entry, own_class = candidate.class_id;
        }
    }
    if (OWN_ITEM == 0)
        output[0] = count;
}
