// Writes a count, and then the COUNT best classes with their scores.

INLINE void compute_tile(PARAMETERS, int tile)
{
    Entry last = {INFINITY, -1};
    int count = 0;
    for (int round = 0; round < COUNT; ++round)
    {
        Entry own = NO_ENTRY;
        for (int index = OWN_ITEM; index < CLASSES; index += GROUP_SIZE)
        {
            const Entry entry = {load_one_scores(index * SCORES_STRIDE_0), index};
            if (beats(last, entry) && beats(entry, own))
                own = entry;
        }
        last = best_of_group(own, scratch);
        if (OWN_ITEM == 0 && last.index != NO_INDEX)
            vstore2((float2)(last.index, last.score), ++count, output);
    }
    if (OWN_ITEM == 0)
        output[0] = count;
}
