// The operands of gpu/gemm.cl for a layer with packed weights.

#define DEPTH (TAPS * PADDED_CHANNELS)
#define GROUP_ROWS ROWS
#define first_row_of(group) 0
#define first_column_of(group) ((group)*GROUP_FILTERS)
typedef Window Source;
#define source_of window_of
typedef INPUT_BITS InputBits;
typedef WEIGHTS_BITS FilterBits;
#define staged_input(bits) staged_from(input, bits)
#define staged_filter(bits) staged_from(weights, bits)

INLINE InputBits input_vector(PARAMETERS, Source window, int group, uint depth)
{
    const int tap = depth / PADDED_CHANNELS, channel = depth % PADDED_CHANNELS;
    const int tap_y = (uint)tap / TAPS_X, tap_x = (uint)tap % TAPS_X;
    const int offset = tap_offset(tap_y, tap_x) + (group * GROUP_CHANNELS + channel) * INPUT_COLUMN_STRIDE;
    InputBits bits = 0;
    if (tap < TAPS && is_inside(window, tap_y, tap_x))
        bits = fetch_input(window.offset + offset, LANES_BEFORE(GROUP_CHANNELS, channel));
    return bits;
}

INLINE FilterBits filter_vector(PARAMETERS, int group, uint filter, uint depth)
{
    const int panel = group * PANELS_PER_GROUP + min(filter / PANEL_FILTERS, (uint)PANELS_PER_GROUP - 1);
    const int row = TRANSPOSES_WEIGHTS ? depth % LANES : 0;
    const int place = TRANSPOSES_WEIGHTS ? (filter % PANEL_FILTERS + row) * LANES : filter % PANEL_FILTERS;
    return fetch_weights((panel * PANEL_DEPTH + depth - row) * PANEL_FILTERS + place);
}
