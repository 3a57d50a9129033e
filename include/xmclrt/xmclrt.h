/* The C API of xmcl's runtime. docs/c-api.md has the rules that hold for every call. */
#ifndef XMCLRT_H
#define XMCLRT_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define XMCL_API __attribute__((visibility("default")))

/* ---- The library ---- */

typedef enum xmcl_status
{
    XMCL_OK = 0,
    /* Not an error: the work has not ended yet. */
    XMCL_PENDING = 1,
    XMCL_INVALID_ARGUMENT = -1,
    XMCL_INVALID_OPERATION = -2,
    XMCL_OUT_OF_MEMORY = -3,
    XMCL_UNSUPPORTED = -4,
    XMCL_UNINITIALISED = -5,
    XMCL_DEVICE_LOST = -6,
    XMCL_BAD_MODEL = -7,
    XMCL_NO_DEVICE = -8,
    XMCL_BUILD_FAILED = -9,
    XMCL_DEVICE_FAILURE = -10
} xmcl_status;

typedef struct xmcl_context xmcl_context;
typedef struct xmcl_queue xmcl_queue;
typedef struct xmcl_future xmcl_future;
typedef struct xmcl_memory xmcl_memory;
typedef struct xmcl_program xmcl_program;
typedef struct xmcl_kernel xmcl_kernel;
typedef struct xmcl_model xmcl_model;
typedef struct xmcl_description xmcl_description;
typedef struct xmcl_workspace xmcl_workspace;
typedef struct xmcl_graph xmcl_graph;

/* The calls nest. The last xmcl_uninit withdraws what this API published, and runs the callbacks that are due. */
XMCL_API xmcl_status xmcl_init(void);
XMCL_API xmcl_status xmcl_uninit(void);

/* The message of the calling thread's last error. It lasts until the next. */
XMCL_API const char* xmcl_last_error(void);

/* The process has one, which may be called on any thread. Null removes it. */
typedef void (*xmcl_error_callback)(xmcl_status status, const char* message, void* user_data);
XMCL_API xmcl_status xmcl_set_error_callback(xmcl_error_callback callback, void* user_data);

/* These take any of the handles above, or null, and also work after xmcl_uninit. */
XMCL_API void xmcl_retain(void* handle);
XMCL_API void xmcl_release(void* handle);

/* ---- Devices and contexts ---- */

typedef enum xmcl_device_type
{
    /* The one device that xmcl would choose. */
    XMCL_DEVICE_AUTOMATIC,
    XMCL_DEVICE_CPU,
    XMCL_DEVICE_GPU,
    XMCL_DEVICE_ACCELERATOR,
    XMCL_DEVICE_ALL
} xmcl_device_type;

typedef struct xmcl_device_info
{
    /* Its position in the list of all devices. */
    int id;
    /* The maker's PCI or Khronos id. */
    uint32_t vendor_id;
    xmcl_device_type type;
    char name[256];
    int compute_units;
    size_t max_group_size;
    uint64_t memory_bytes;
    uint64_t max_allocation_bytes;
    uint64_t local_memory_bytes;
    int shares_host_memory;
    int has_fp64;
    cl_platform_id platform;
    cl_device_id handle;
} xmcl_device_info;

/* Fills up to `capacity` entries, and counts all. */
XMCL_API xmcl_status xmcl_get_devices(xmcl_device_type type, size_t capacity, xmcl_device_info* devices, size_t* count);

/* Makes one OpenCL context over devices of one platform, and a handle for each device's side of it. With no ids and a
   count of 1, it takes the automatic device. */
XMCL_API xmcl_status xmcl_context_create(const int* device_ids, size_t count, xmcl_context** contexts);
XMCL_API xmcl_status xmcl_context_adopt(cl_context handle, cl_device_id device, xmcl_context** context);

typedef enum xmcl_sharing
{
    XMCL_SHARING_PINNED,
    XMCL_SHARING_COARSE_GRAIN_BUFFER,
    XMCL_SHARING_FINE_GRAIN_BUFFER,
    XMCL_SHARING_FINE_GRAIN_SYSTEM
} xmcl_sharing;

typedef struct xmcl_context_info
{
    xmcl_device_info device;
    cl_context handle;
    /* What xmcl_memory_create_shared uses. */
    xmcl_sharing sharing;
    size_t memory_in_use;
} xmcl_context_info;

XMCL_API xmcl_status xmcl_context_get_info(const xmcl_context* context, xmcl_context_info* info);
/* Zero means no limit. */
XMCL_API xmcl_status xmcl_context_set_memory_budget(xmcl_context* context, size_t bytes);
/* The workspace of the graphs that were given none. If it is null, each has its own. */
XMCL_API xmcl_status xmcl_context_set_workspace(xmcl_context* context, xmcl_workspace* workspace);
XMCL_API xmcl_status xmcl_context_get_workspace(const xmcl_context* context, xmcl_workspace** workspace);

/* ---- Queues and futures ---- */

XMCL_API xmcl_status xmcl_queue_create(xmcl_context* context, xmcl_queue** queue);
/* The queue must be in-order. */
XMCL_API xmcl_status xmcl_queue_adopt(xmcl_context* context, cl_command_queue handle, xmcl_queue** queue);
XMCL_API xmcl_status xmcl_queue_get_handle(const xmcl_queue* queue, cl_command_queue* handle);
/* Makes later work wait for earlier work, and for futures of any queue. */
XMCL_API xmcl_status xmcl_queue_barrier(xmcl_queue* queue, xmcl_future* const* futures, size_t count);
XMCL_API xmcl_status xmcl_queue_sync(xmcl_queue* queue);
/* The future stands for all that was enqueued so far. */
XMCL_API xmcl_status xmcl_queue_marker(xmcl_queue* queue, xmcl_future** future);

#define XMCL_FOREVER INT64_C(-1)

/* Returns the work's status, or XMCL_PENDING. A time-out of zero polls. */
XMCL_API xmcl_status xmcl_future_wait(const xmcl_future* future, int64_t timeout_nanoseconds);
/* Calls back once, with the work's status, on a thread that all futures share. */
typedef void (*xmcl_completion_callback)(xmcl_status status, void* user_data);
XMCL_API xmcl_status xmcl_future_on_completion(xmcl_future* future, xmcl_completion_callback callback, void* user_data);
/* Waits. */
XMCL_API xmcl_status xmcl_future_get_device_time(const xmcl_future* future, int64_t* nanoseconds);
XMCL_API xmcl_status xmcl_future_get_event(const xmcl_future* future, cl_event* event);

/* ---- Memory ---- */

/* Device memory alone. */
XMCL_API xmcl_status xmcl_memory_create(xmcl_context* context, size_t bytes, xmcl_memory** memory);
XMCL_API xmcl_status xmcl_memory_adopt(cl_mem buffer, xmcl_memory** memory);
/* The caller's SVM block, from its start. It must outlive the work that uses it. */
XMCL_API xmcl_status xmcl_memory_wrap_svm(xmcl_context* context, void* block, size_t bytes, xmcl_memory** memory);

/* Views, which the host and the device take turns with. The host has the first. */
XMCL_API xmcl_status xmcl_memory_tie(xmcl_context* context, void* host, size_t bytes, xmcl_memory** memory);
XMCL_API xmcl_status xmcl_memory_create_shared(xmcl_context* context, size_t bytes, xmcl_memory** memory);
/* These copy a tied view, hand a shared one over, and wait. */
XMCL_API xmcl_status xmcl_memory_to_device(xmcl_memory* memory, xmcl_queue* queue);
XMCL_API xmcl_status xmcl_memory_to_host(xmcl_memory* memory, xmcl_queue* queue);

typedef struct xmcl_memory_info
{
    size_t bytes;
    /* Null for device memory alone, and for shared memory while the device has it. */
    void* host;
    cl_mem device;
    /* The one address that both sides use. Null unless it is a view in SVM. */
    void* shared;
} xmcl_memory_info;

XMCL_API xmcl_status xmcl_memory_get_info(const xmcl_memory* memory, xmcl_memory_info* info);

typedef enum xmcl_element_type
{
    XMCL_FLOAT32,
    XMCL_FLOAT16,
    XMCL_FLOAT64,
    XMCL_INT8,
    XMCL_UINT8,
    XMCL_INT16,
    XMCL_UINT16,
    XMCL_INT32,
    XMCL_UINT32,
    XMCL_INT64,
    XMCL_UINT64,
    XMCL_BOOL
} xmcl_element_type;

#define XMCL_MAX_RANK 8

typedef struct xmcl_tensor_type
{
    xmcl_element_type element;
    int rank;
    int64_t shape[XMCL_MAX_RANK];
} xmcl_tensor_type;

typedef struct xmcl_tensor
{
    xmcl_tensor_type type;
    /* One of these two. Only xmcl_copy takes host memory. */
    xmcl_memory* memory;
    void* host;
    /* In bytes. */
    size_t offset;
    /* In elements. All zero means row-major. */
    int64_t strides[XMCL_MAX_RANK];
} xmcl_tensor;

/* Both must have one type and shape, and one must be on the device. A copy to or from the host waits. */
XMCL_API xmcl_status xmcl_copy(xmcl_queue* queue, const xmcl_tensor* from, const xmcl_tensor* to);

/* ---- Programs and kernels ---- */

typedef struct xmcl_compiler_options
{
    int fast_math;
    int no_optimisation;
    /* 110, 120, 200 or 300. Zero means 120. */
    int language_version;
} xmcl_compiler_options;

XMCL_API xmcl_status xmcl_program_from_source(xmcl_context* context, const char* source,
                                              const xmcl_compiler_options* options, xmcl_program** program);
XMCL_API xmcl_status xmcl_program_from_file(xmcl_context* context, const char* path,
                                            const xmcl_compiler_options* options, xmcl_program** program);
/* A binary is native code: pass only one that you trust. */
XMCL_API xmcl_status xmcl_program_from_binary(xmcl_context* context, const void* binary, size_t bytes,
                                              xmcl_program** program);
XMCL_API xmcl_status xmcl_program_adopt(xmcl_context* context, cl_program handle, xmcl_program** program);
XMCL_API xmcl_status xmcl_program_get_handles(const xmcl_program* program, cl_program* handle, cl_device_id* device);
/* Tells the size, and copies the binary unless `binary` is null. */
XMCL_API xmcl_status xmcl_program_get_binary(const xmcl_program* program, size_t capacity, void* binary, size_t* bytes);

/* Set one of the three pointers, or for a local array only `bytes`. */
typedef struct xmcl_argument
{
    /* A __global pointer to its start. */
    xmcl_memory* buffer;
    /* An XMCL_ARRAY. */
    const xmcl_tensor* array;
    const void* value;
    size_t bytes;
} xmcl_argument;

typedef struct xmcl_range
{
    /* 1 to 3. */
    int axes;
    size_t global[3];
    /* All zero leaves the work-group's size to the driver. */
    size_t local[3];
} xmcl_range;

XMCL_API xmcl_status xmcl_kernel_create(xmcl_program* program, const char* name, xmcl_kernel** kernel);
/* `future` may be null. */
XMCL_API xmcl_status xmcl_kernel_launch(xmcl_kernel* kernel, xmcl_queue* queue, const xmcl_range* range,
                                        const xmcl_argument* arguments, size_t count, xmcl_future** future);

/* ---- Custom operators ---- */

/* A node of a model. It is valid only during the call of a shape function. */
typedef struct xmcl_node xmcl_node;

XMCL_API xmcl_status xmcl_node_get_inputs(const xmcl_node* node, const xmcl_tensor_type** inputs, size_t* count);
/* For an attribute that the node lacks, these give null. A number is a list of one. */
XMCL_API xmcl_status xmcl_node_get_numbers(const xmcl_node* node, const char* name, const double** numbers,
                                           size_t* count);
XMCL_API xmcl_status xmcl_node_get_text(const xmcl_node* node, const char* name, const char** text);
XMCL_API xmcl_status xmcl_node_add_output(xmcl_node* node, const xmcl_tensor_type* type);
/* Without this, each element of the first output gets one work-item. */
XMCL_API xmcl_status xmcl_node_set_range(xmcl_node* node, const xmcl_range* range);
/* A value or a local array, to follow the arrays. */
XMCL_API xmcl_status xmcl_node_add_argument(xmcl_node* node, const xmcl_argument* argument);

typedef struct xmcl_operator
{
    /* "domain.Name" in ONNX, and the custom code in TFLite. */
    const char* name;
    /* The kernel takes a row-major XMCL_ARRAY for each input, and then for each output. */
    const char* source;
    const char* kernel_name;
    xmcl_compiler_options options;
    xmcl_status (*infer_shapes)(xmcl_node* node, void* user_data);
    void* user_data;
} xmcl_operator;

/* ---- Models ---- */

typedef enum xmcl_precision
{
    XMCL_FP32,
    XMCL_FP16
} xmcl_precision;

typedef struct xmcl_load_options
{
    const xmcl_operator* operators;
    size_t operator_count;
    /* Lets graphs run the device binaries in a .xmcl file. They are native code. */
    int trust_binaries;
} xmcl_load_options;

/* An ONNX, TFLite or .xmcl file. A buffer is copied. */
XMCL_API xmcl_status xmcl_model_from_file(const char* path, const xmcl_load_options* options, xmcl_model** model);
XMCL_API xmcl_status xmcl_model_from_buffer(const void* data, size_t bytes, const xmcl_load_options* options,
                                            xmcl_model** model);

typedef struct xmcl_tensor_info
{
    const char* name;
    /* An open size is -1, and so is the rank where the file gives no shape. */
    xmcl_tensor_type type;
} xmcl_tensor_info;

/* Its pointers last as long as the description. */
typedef struct xmcl_model_info
{
    const char* format;
    const xmcl_tensor_info* inputs;
    size_t input_count;
    const xmcl_tensor_info* outputs;
    size_t output_count;
    /* The rest is zero or empty unless it is a .xmcl file. */
    int version;
    uint32_t crc;
    const char* preset;
    const void* private_data;
    size_t private_bytes;
} xmcl_model_info;

/* The first two take a .xmcl file, and do not load its model. */
XMCL_API xmcl_status xmcl_describe_file(const char* path, xmcl_description** description);
XMCL_API xmcl_status xmcl_describe_buffer(const void* data, size_t bytes, xmcl_description** description);
XMCL_API xmcl_status xmcl_describe_model(const xmcl_model* model, xmcl_description** description);
XMCL_API xmcl_status xmcl_describe_graph(const xmcl_graph* graph, xmcl_description** description);
XMCL_API xmcl_status xmcl_description_get_info(const xmcl_description* description, xmcl_model_info* info);

typedef struct xmcl_compile_options
{
    const char* preset;
    const void* private_data;
    size_t private_bytes;
    /* If set, the file gets binaries for this context's device and the precision. */
    const xmcl_context* binaries_for;
    xmcl_precision precision;
    /* The shapes of the inputs whose own are open. Element types are ignored. */
    const xmcl_tensor_info* shapes;
    size_t shape_count;
    const xmcl_operator* operators;
    size_t operator_count;
} xmcl_compile_options;

/* Writes a .xmcl file, whole or not at all. */
XMCL_API xmcl_status xmcl_compile(const char* model_path, const char* path, const xmcl_compile_options* options);

/* ---- Graphs ---- */

/* Without memory, it grows to what its largest user needs. */
XMCL_API xmcl_status xmcl_workspace_create(xmcl_memory* memory, xmcl_workspace** workspace);
XMCL_API xmcl_status xmcl_workspace_get_size(const xmcl_workspace* workspace, size_t* bytes);

typedef struct xmcl_graph_options
{
    xmcl_precision precision;
    /* The tensors to compute, by name. None means the model's outputs. */
    const char* const* outputs;
    size_t output_count;
    /* Shapes in place of those that the model declares. Element types are ignored. */
    const xmcl_tensor_info* shapes;
    size_t shape_count;
    /* Null takes the context's. */
    xmcl_workspace* workspace;
    xmcl_memory* weight_memory;
} xmcl_graph_options;

/* Allocates and compiles nothing. */
XMCL_API xmcl_status xmcl_graph_create(xmcl_model* model, xmcl_context* context, const xmcl_graph_options* options,
                                       xmcl_graph** graph);

/* A binding keeps its memory alive, and lasts until the next. A tensor without memory only gives the shape. */
XMCL_API xmcl_status xmcl_graph_bind_input(xmcl_graph* graph, size_t index, const xmcl_tensor* tensor);
/* An output is row-major and overlaps no other tensor. One that is unbound, or null, gets memory from the graph. */
XMCL_API xmcl_status xmcl_graph_bind_output(xmcl_graph* graph, size_t index, xmcl_memory* memory, size_t offset);

typedef struct xmcl_memory_needs
{
    size_t weight_bytes;
    size_t workspace_bytes;
    /* These last until the next query. A model whose sizes depend on data has no outputs here. */
    const size_t* input_bytes;
    size_t input_count;
    const size_t* output_bytes;
    size_t output_count;
} xmcl_memory_needs;

/* These two go by the bound inputs' shapes, or else the declared ones. The first allocates and compiles nothing. */
XMCL_API xmcl_status xmcl_graph_get_memory_needs(xmcl_graph* graph, xmcl_memory_needs* needs);
XMCL_API xmcl_status xmcl_graph_load(xmcl_graph* graph);

/* `future` may be null. */
XMCL_API xmcl_status xmcl_graph_submit(xmcl_graph* graph, xmcl_queue* queue, xmcl_future** future);
/* Submits and waits. */
XMCL_API xmcl_status xmcl_graph_run(xmcl_graph* graph, xmcl_queue* queue);
/* An output of the last run. Retain its memory to keep it past the next. */
XMCL_API xmcl_status xmcl_graph_get_output(const xmcl_graph* graph, size_t index, xmcl_tensor* tensor);

/* Each taker gets a handle with bindings of its own, which outlasts a withdrawal, and may ask for the context. */
XMCL_API xmcl_status xmcl_graph_publish(xmcl_graph* graph, int64_t id);
XMCL_API xmcl_status xmcl_graph_take(int64_t id, xmcl_graph** graph);
XMCL_API xmcl_status xmcl_graph_withdraw(int64_t id);
XMCL_API xmcl_status xmcl_graph_get_context(const xmcl_graph* graph, xmcl_context** context);

#ifdef __cplusplus
}
#endif

#endif
