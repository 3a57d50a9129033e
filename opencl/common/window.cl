// Where the taps of a layer's window fall in its input. A matrix product is a layer with one tap.

#define TAPS (TAPS_Y * TAPS_X)

// A window's first tap, which may lie in the padding.
typedef struct
{
    Offset offset;
    int y;
    int x;
} Window;

INLINE Window window_of(PARAMETERS, int pixel)
{
    const Window window = {input_at(pixel, 0) - PAD_Y * INPUT_STRIDE_Y - PAD_X * INPUT_STRIDE_X,
                           output_y(pixel, 0) * STEP_Y - PAD_Y, output_x(pixel, 0) * STEP_X - PAD_X};
    return window;
}

#define tap_offset(tap_y, tap_x) ((tap_y)*DILATION_Y * INPUT_STRIDE_Y + (tap_x)*DILATION_X * INPUT_STRIDE_X)

// A negative position becomes a large unsigned one.
#define is_inside_y(window, tap_y) (!IS_PADDED_Y || (uint)((window).y + (tap_y)*DILATION_Y) < INPUT_LENGTH_Y)
#define is_inside_x(window, tap_x) (!IS_PADDED_X || (uint)((window).x + (tap_x)*DILATION_X) < INPUT_LENGTH_X)
#define is_inside(window, tap_y, tap_x) (is_inside_y(window, tap_y) & is_inside_x(window, tap_x))
