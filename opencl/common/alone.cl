// What a template sees when it has a launch to itself.

#define RESTRICT restrict
#define CONTEXT_PARAMETERS __local uchar* scratch
#define CONTEXT_ARGUMENTS scratch
#define await_inputs()

// A launch that repeats the template for several sets of arguments has its own of these.
#ifndef RUN_TILE
#define LAUNCH_PARAMETERS KERNEL_PARAMETERS
#define RUN_TILE(tile) KERNEL_POINTERS compute_tile(ARGUMENTS, tile);
#endif
