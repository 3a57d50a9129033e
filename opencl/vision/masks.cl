// Paints a mask at a frame's size from maps of 1 x height x width x channels, which cover the model's input.
// This is a whole program on user/arrays.cl. `to_maps` scales and then shifts a pixel of the frame to one of the maps.

typedef struct
{
    __global const float* corners[4];
    float2 share;
    // A centre crop leaves part of the frame unseen.
    bool is_seen;
} Neighbours;

Neighbours neighbours_of(__global const float* maps, xmcl_layout layout, float4 to_maps)
{
    const float2 position = (float2)(get_global_id(0), get_global_id(1)) * to_maps.lo + to_maps.hi;
    const float2 last = (float2)(layout.sizes[2], layout.sizes[1]) - 1;
    const float2 clamped = clamp(position, (float2)0, last);
    const int2 before = convert_int2(clamped), after = min(before + 1, convert_int2(last));
    const int2 left_and_right = (int2)(before.x, after.x) * layout.strides[2];
    __global const float *upper = maps + before.y * layout.strides[1], *lower = maps + after.y * layout.strides[1];
    const Neighbours neighbours = {
        {upper + left_and_right.x, upper + left_and_right.y, lower + left_and_right.x, lower + left_and_right.y},
        clamped - convert_float2(before),
        all(fabs(position - clamped) <= 0.5f)};
    return neighbours;
}

float interpolate(const Neighbours* around, int channel)
{
    return mix(mix(around->corners[0][channel], around->corners[1][channel], around->share.x),
               mix(around->corners[2][channel], around->corners[3][channel], around->share.x), around->share.y);
}

#define OWN_PIXEL(mask) XMCL_DATA(mask)[get_global_id(1) * mask.strides[0] + get_global_id(0) * mask.strides[1]]
#define RETURN_UNLESS_INSIDE(mask)                                                                                     \
    if (get_global_id(0) >= mask.sizes[1] || get_global_id(1) >= mask.sizes[0])                                        \
    return

__kernel void probability(XMCL_ARRAY(float, scores), XMCL_ARRAY(float, mask), float4 to_maps)
{
    RETURN_UNLESS_INSIDE(mask);
    const Neighbours around = neighbours_of(XMCL_DATA(scores), scores, to_maps);
    OWN_PIXEL(mask) = around.is_seen ? interpolate(&around, 0) : 0;
}

// One score is the probability of class 1.
int best_class(Neighbours around, int classes)
{
    float best_score = interpolate(&around, 0);
    int best = classes == 1 && best_score > 0.5f;
    for (int index = 1; index < classes; ++index)
    {
        const float score = interpolate(&around, index);
        best = score > best_score ? index : best;
        best_score = fmax(score, best_score);
    }
    return around.is_seen ? best : 0;
}

#define DEFINE_CLASS_IDS(name, Id)                                                                                     \
    __kernel void name(XMCL_ARRAY(float, scores), XMCL_ARRAY(Id, mask), float4 to_maps)                                \
    {                                                                                                                  \
        RETURN_UNLESS_INSIDE(mask);                                                                                    \
        OWN_PIXEL(mask) = best_class(neighbours_of(XMCL_DATA(scores), scores, to_maps), scores.sizes[3]);              \
    }
DEFINE_CLASS_IDS(class_ids_uint8, uchar)
DEFINE_CLASS_IDS(class_ids_uint16, ushort)

// A detection's mask is where its weighted sum of the prototypes is positive, within its box.
__kernel void instances(XMCL_ARRAY(float, table), XMCL_ARRAY(float, prototypes), XMCL_ARRAY(int, mask), float4 to_maps)
{
    RETURN_UNLESS_INSIDE(mask);
    const Neighbours around = neighbours_of(XMCL_DATA(prototypes), prototypes, to_maps);
    const float2 centre = (float2)(get_global_id(0), get_global_id(1)) + 0.5f;
    const int count = XMCL_DATA(table)[0], masks = prototypes.sizes[3];
    int owner = -1;
    for (int place = 0; place < count && owner < 0; ++place)
    {
        __global const float* row = XMCL_DATA(table) + (1 + place) * table.strides[1];
        const float4 box = vload4(0, row);
        if (any(centre < box.lo || centre >= box.lo + box.hi))
            continue;
        float sum = 0;
        for (int index = 0; index < masks; ++index)
            sum += row[table.sizes[2] - masks + index] * interpolate(&around, index);
        owner = sum > 0 ? place : -1;
    }
    OWN_PIXEL(mask) = owner;
}
