// Combines the taps that tables list for each position along up to three axes: as a weighted sum, or else as a maximum.

#define first_tap(axis) (coordinate_##axis(row, column) * TAPS_##axis)
#define FOR_EACH_TAP(axis) for (int i = 0, tap_##axis = first_tap(axis); i < TAPS_##axis; ++i, ++tap_##axis)

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    Vector total = 0;
    bool is_first = true;
    FOR_EACH_TAP(0)
#if AXES > 1
        FOR_EACH_TAP(1)
#endif
#if AXES > 2
            FOR_EACH_TAP(2)
#endif
            {
                int offset = input_at(row, column) + positions_0[tap_0] * STRIDE_0;
                bool is_fill = positions_0[tap_0] < 0;
                float weight = weight_0(tap_0);
#if AXES > 1
                offset += positions_1[tap_1] * STRIDE_1;
                is_fill |= positions_1[tap_1] < 0;
                weight *= weight_1(tap_1);
#endif
#if AXES > 2
                offset += positions_2[tap_2] * STRIDE_2;
                is_fill |= positions_2[tap_2] < 0;
                weight *= weight_2(tap_2);
#endif
                const Vector value = HAS_FILL && is_fill ? (Vector)FILL : load_input(offset, lanes);
#if HAS_WEIGHTS
                total += value * (Scalar)weight;
#else
        total = is_first ? value : LARGER(total, value);
#endif
                is_first = false;
            }
    store(total, row, column, lanes);
}
