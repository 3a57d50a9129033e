// A detector's thresholding and suppression, with each box in its best class. Writes a count, and then a record for
// each box that survives, the best first.

#define load_pair(name, NAME, anchor, pair)                                                                            \
    (float2)(load_one_##name((anchor)*NAME##_STRIDE_0 + (pair)*NAME##_STRIDE_1),                                       \
             load_one_##name((anchor)*NAME##_STRIDE_0 + (pair)*NAME##_STRIDE_1 + NAME##_STRIDE_2))

INLINE float score_of(PARAMETERS, int tile, int anchor)
{
    return load_one_scores(anchor * SCORES_STRIDE_0);
}

INLINE float4 corners_of(PARAMETERS, int tile, int anchor)
{
    return corners_around(load_pair(boxes, BOXES, anchor, 0), load_pair(boxes, BOXES, anchor, 1));
}

INLINE bool is_candidate(PARAMETERS, int tile, Entry entry)
{
    return entry.score > load_one_thresholds(0) && !any(isnan(corners_of(ARGUMENTS, tile, entry.index)));
}

INLINE int class_of(PARAMETERS, int anchor)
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

INLINE void keep(PARAMETERS, int tile, int place, Entry entry, int class_id)
{
    __global float* record = output + (1 + place) * RECORD_SIZE;
    vstore4(corners_of(ARGUMENTS, tile, entry.index), 0, record);
    vstore2((float2)(entry.score, class_id), 2, record);
#if KEYPOINTS > 0
    for (int point = 0; point < KEYPOINTS; ++point)
        vstore2(load_pair(keypoints, KEYPOINTS, entry.index, point), 3 + point, record);
#endif
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    __global Candidate* candidates = (__global Candidate*)(output + (1 + ANCHORS) * RECORD_SIZE);
    const int count = suppress_greedily(ARGUMENTS, tile, candidates, load_one_thresholds(1), ANCHORS);
    if (OWN_ITEM == 0)
        output[0] = count;
}
