// The positions of the COLUMNS best of each row's LENGTH elements. The output row serves as a heap whose root is the
// worst position kept so far, and is sorted in place at the end.

#define kept(slot) ((int)load_one_output(output_at(row, slot)))

INLINE bool is_larger(KEY first, KEY second)
{
    return first > second || (first != first && second == second);
}

INLINE bool is_better(PARAMETERS, int row, int first, int second)
{
    const KEY first_key = load_one_input(input_at(row, first)), second_key = load_one_input(input_at(row, second));
    if (is_larger(first_key, second_key))
        return WANTS_LARGEST;
    return is_larger(second_key, first_key) ? !WANTS_LARGEST : first < second;
}

// Puts `position` into `slot` or below it, in a heap of `size`.
INLINE void sink(PARAMETERS, int row, int position, int slot, int size)
{
    while (slot < size / 2)
    {
        int child = 2 * slot + 1;
        if (child + 1 < size && is_better(ARGUMENTS, row, kept(child), kept(child + 1)))
            ++child;
        if (!is_better(ARGUMENTS, row, position, kept(child)))
            break;
        store(kept(child), row, slot, 1);
        slot = child;
    }
    store(position, row, slot, 1);
}

INLINE void process(PARAMETERS, int row, int unused_column, int unused_lanes)
{
    for (int position = COLUMNS - 1; position >= 0; --position)
        sink(ARGUMENTS, row, position, position, COLUMNS);
    for (int position = COLUMNS; position < LENGTH; ++position)
        if (is_better(ARGUMENTS, row, position, kept(0)))
            sink(ARGUMENTS, row, position, 0, COLUMNS);

    for (int size = COLUMNS - 1; size > 0; --size)
    {
        const int last = kept(size);
        store(kept(0), row, size, 1);
        sink(ARGUMENTS, row, last, 0, size);
    }
}
