// Finds the best of the entries that the work-items of one group hold.

typedef struct
{
    float score;
    int index;
} Entry;

#define NO_INDEX INT_MAX
#define NO_ENTRY ((Entry){-INFINITY, NO_INDEX})
#define OWN_ITEM ((int)get_local_id(0))

// Of equal scores, the lower index wins. A NaN never does.
INLINE bool beats(Entry first, Entry second)
{
    return first.score > second.score || (first.score == second.score && first.index < second.index);
}

// Every work-item must call this, and gets the same answer.
INLINE Entry best_of_group(Entry own, __local uchar* scratch)
{
    __local Entry* entries = (__local Entry*)scratch;
    entries[OWN_ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = GROUP_SIZE / 2; distance > 0; distance /= 2)
    {
        if (OWN_ITEM < distance && beats(entries[OWN_ITEM + distance], entries[OWN_ITEM]))
            entries[OWN_ITEM] = entries[OWN_ITEM + distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const Entry best = entries[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return best;
}
