// A detector's thresholding and suppression, with each box in its best class. A tile is one item. It gets a header row,
// a row in the frame's pixels for each box that survives, the best first, and then the candidates.

#define table_of(item) (output + (item)*TABLE_ROWS * TABLE_COLUMNS)
#define load_at(name, NAME, item, anchor, column)                                                                      \
    load_one_##name((item)*NAME##_STRIDE_0 + (anchor)*NAME##_STRIDE_1 + (column)*NAME##_STRIDE_2)
#define load_pair(name, NAME, item, anchor, column)                                                                    \
    (float2)(load_at(name, NAME, item, anchor, column), load_at(name, NAME, item, anchor, (column) + 1))

INLINE float score_of(PARAMETERS, int item, int anchor)
{
    return load_at(scores, SCORES, item, anchor, 0);
}

INLINE float4 corners_of(PARAMETERS, int item, int anchor)
{
    const float2 first = load_pair(boxes, BOXES, item, anchor, 0), second = load_pair(boxes, BOXES, item, anchor, 2);
    return BOXES_ARE_CORNERS ? (float4)(first, second) : corners_around(first, second);
}

INLINE bool is_candidate(PARAMETERS, int item, Entry entry)
{
    return entry.score > load_one_thresholds(0) && !any(isnan(corners_of(ARGUMENTS, item, entry.index)));
}

INLINE int best_class(PARAMETERS, int item, int anchor)
{
    if (CLASSES_ARE_IDS)
        return convert_int_sat(load_at(classes, CLASSES, item, anchor, 0));
    Entry best = {-INFINITY, 0};
    for (int index = 0; index < CLASS_COUNT; ++index)
    {
        const Entry entry = {load_at(classes, CLASSES, item, anchor, index), index};
        if (entry.score > best.score)
            best = entry;
    }
    return best.index;
}

INLINE int class_of(PARAMETERS, int item, int anchor)
{
    return IS_CLASS_AGNOSTIC ? 0 : best_class(ARGUMENTS, item, anchor);
}

// A model's coordinates count from the edge of the first pixel, and so do the results.
INLINE float2 in_frame(PARAMETERS, int item, float2 point)
{
    return position_in_frame(load_region(item), point - 0.5f) + 0.5f;
}

// x, y, width and height, clipped to the frame.
INLINE float4 box_in_frame(PARAMETERS, int item, int anchor)
{
    const float4 corners = corners_of(ARGUMENTS, item, anchor);
    const float4 bounds = (load_region(item)).region_bounds;
    const float2 first = clamp(in_frame(ARGUMENTS, item, corners.lo), bounds.lo, bounds.hi);
    return (float4)(first, clamp(in_frame(ARGUMENTS, item, corners.hi), bounds.lo, bounds.hi) - first);
}

// Clipping leaves nothing of a box that lies in a letterbox's padding.
INLINE bool is_reported(PARAMETERS, int item, int anchor)
{
    const float4 box = box_in_frame(ARGUMENTS, item, anchor);
    return box.z > 0 && box.w > 0;
}

INLINE void keep(PARAMETERS, int item, int place, Entry entry, int class_id)
{
    const int anchor = entry.index;
    __global float* next = table_of(item) + (1 + place) * TABLE_COLUMNS;
    vstore4(box_in_frame(ARGUMENTS, item, anchor), 0, next);
    vstore3((float3)(entry.score, IS_CLASS_AGNOSTIC ? best_class(ARGUMENTS, item, anchor) : class_id, anchor), 0,
            next + 4);
    next += 7;
#if KEYPOINT_COUNT > 0
    for (int column = 0; column < KEYPOINT_COUNT * KEYPOINT_COLUMNS; column += KEYPOINT_COLUMNS, next += 3)
        vstore3((float3)(in_frame(ARGUMENTS, item, load_pair(keypoints, KEYPOINTS, item, anchor, column)),
                         KEYPOINT_COLUMNS > 2 ? load_at(keypoints, KEYPOINTS, item, anchor, column + 2) : 1),
                0, next);
#endif
#if MASK_COUNT > 0
    for (int mask = 0; mask < MASK_COUNT; ++mask)
        next[mask] = load_at(mask_weights, MASK_WEIGHTS, item, anchor, mask);
#endif
}

INLINE void compute_tile(PARAMETERS, int item)
{
    __global Candidate* candidates = (__global Candidate*)(table_of(item) + (1 + LIMIT) * TABLE_COLUMNS);
    const int count = suppress_greedily(ARGUMENTS, item, candidates, load_one_thresholds(1), LIMIT);
    if (OWN_ITEM == 0)
        vstore2((float2)(count, KEYPOINT_COUNT), 0, table_of(item));
}
