// Items are numbered through LISTS lists, and `ends` holds the running total of their lengths. Finds each item's list.

INLINE void process(PARAMETERS, int item, int column, int lanes)
{
    int first = 0, last = LISTS - 1;
    while (first < last)
    {
        const int middle = first + (last - first) / 2;
        if (load_one_ends(middle * ENDS_STRIDE_0) > item)
            last = middle;
        else
            first = middle + 1;
    }
    store((Vector)first, item, column, lanes);
}
