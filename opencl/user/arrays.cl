// What a user's source can use to take N-dimensional arrays.

typedef struct
{
    int rank;
    int elements;
    int sizes[8];
    // In elements.
    int strides[8];
} xmcl_layout;

// Declares the parameters for one array. `name` is its xmcl_layout.
#define XMCL_ARRAY(Element, name) __global Element *name##_buffer, const ulong name##_offset, const xmcl_layout name

// A pointer to the array's first element.
#define XMCL_DATA(name) (name##_buffer + name##_offset / sizeof *name##_buffer)

// The element that comes at `index` in row-major order, whatever the strides.
#define XMCL_ELEMENT(name, index) XMCL_DATA(name)[xmcl_offset(name, index)]

long xmcl_offset(const xmcl_layout layout, int index)
{
    long offset = 0;
    for (int axis = layout.rank - 1; axis >= 0; index /= layout.sizes[axis--])
        offset += (long)(index % layout.sizes[axis]) * layout.strides[axis];
    return offset;
}
