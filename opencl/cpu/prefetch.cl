// OpenCL's own prefetch() does nothing on a CPU. This one fills the level-2 cache, and any address is safe.

#if defined(__x86_64__) || defined(__aarch64__)
#define fetch_ahead(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define fetch_ahead(address)
#endif
