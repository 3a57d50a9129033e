// Suppression where every box has a score for every class. A tile is one class of one image. Its row of the output has
// a count, room for the anchors of LIMIT survivors, and then the candidates.

#define row_of(tile) (output + (tile)*ROW_LENGTH)

INLINE float score_of(PARAMETERS, int tile, int anchor)
{
    return load_one_scores(tile / CLASSES * SCORES_STRIDE_0 + tile % CLASSES * SCORES_STRIDE_1 +
                           anchor * SCORES_STRIDE_2);
}

INLINE float4 corners_of(PARAMETERS, int tile, int anchor)
{
    const int box = tile / CLASSES * BOXES_STRIDE_0 + anchor * BOXES_STRIDE_1;
    const float2 first = (float2)(load_one_boxes(box), load_one_boxes(box + BOXES_STRIDE_2));
    const float2 second = (float2)(load_one_boxes(box + 2 * BOXES_STRIDE_2), load_one_boxes(box + 3 * BOXES_STRIDE_2));
    return BOXES_ARE_CENTRED ? corners_around(first, second) : (float4)(fmin(first, second), fmax(first, second));
}

INLINE bool is_candidate(PARAMETERS, int tile, Entry entry)
{
    return !HAS_SCORE_THRESHOLD || entry.score > load_one_score_threshold(0);
}

INLINE int class_of(PARAMETERS, int tile, int anchor)
{
    return 0;
}

INLINE bool is_reported(PARAMETERS, int tile, int anchor)
{
    return true;
}

INLINE void keep(PARAMETERS, int tile, int place, Entry entry, int class_id)
{
    row_of(tile)[1 + place] = entry.index;
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    __global Candidate* candidates = (__global Candidate*)(row_of(tile) + 1 + LIMIT);
    const int count = suppress_greedily(ARGUMENTS, tile, candidates, load_one_overlap_threshold(0), LIMIT);
    if (OWN_ITEM == 0)
        row_of(tile)[0] = count;
}
