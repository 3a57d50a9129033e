// Writes the COUNT best classes of each item, with their scores. Where too few scores are numbers, a class is -1.

INLINE void compute_tile(PARAMETERS, int item)
{
    Entry last = {INFINITY, -1};
    for (int place = 0; place < COUNT; ++place)
    {
        Entry own = NO_ENTRY;
        for (int index = OWN_ITEM; index < CLASSES; index += GROUP_SIZE)
        {
            const Entry entry = {load_one_scores(item * SCORES_STRIDE_0 + index * SCORES_STRIDE_1), index};
            if (beats(last, entry) && beats(entry, own))
                own = entry;
        }
        last = best_of_group(own, scratch);
        if (OWN_ITEM == 0)
            vstore2(last.index != NO_INDEX ? (float2)(last.index, last.score) : (float2)(-1, 0), item * COUNT + place,
                    output);
    }
}
