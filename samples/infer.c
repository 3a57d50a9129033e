/* Runs a model of one float32 input on a ramp, in plain C and without OpenCV, and prints each output's shape and its
   first value. */
#include <xmclrt/xmclrt.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* With this installed, no call below needs a check of its own. */
static void exit_on_error(xmcl_status status, const char* message, void* unused)
{
    (void)unused;
    fprintf(stderr, "error %d: %s\n", status, message);
    exit(1);
}

/* Takes 1 for the sizes that the model leaves open. */
static xmcl_tensor make_input(xmcl_context* context, xmcl_queue* queue, xmcl_tensor_type type)
{
    size_t count = 1;
    for (int axis = 0; axis < type.rank; ++axis)
    {
        type.shape[axis] = type.shape[axis] < 0 ? 1 : type.shape[axis];
        count *= (size_t)type.shape[axis];
    }
    type.element = XMCL_FLOAT32;

    xmcl_tensor input = {.type = type};
    xmcl_memory_create_shared(context, count * sizeof(float), &input.memory);
    xmcl_memory_info view;
    xmcl_memory_get_info(input.memory, &view);
    for (size_t i = 0; i < count; ++i)
        ((float*)view.host)[i] = (float)(i % 256) / 255;
    xmcl_memory_to_device(input.memory, queue);
    return input;
}

static void print_output(xmcl_queue* queue, const char* name, xmcl_tensor output)
{
    printf("%s:", name);
    for (int axis = 0; axis < output.type.rank; ++axis)
        printf(" %" PRId64, output.type.shape[axis]);

    float first = 0;
    const xmcl_tensor on_host = {.type = {.element = XMCL_FLOAT32}, .host = &first};
    output.type.rank = 0;
    xmcl_copy(queue, &output, &on_host);
    printf(", starting with %g\n", first);
}

int main(int argc, char** argv)
{
    if (argc != 2)
    {
        fprintf(stderr, "usage: %s MODEL\n", argv[0]);
        return 2;
    }
    xmcl_init();
    xmcl_set_error_callback(exit_on_error, NULL);

    xmcl_model* model;
    xmcl_description* description;
    xmcl_model_info info;
    xmcl_model_from_file(argv[1], NULL, &model);
    xmcl_describe_model(model, &description);
    xmcl_description_get_info(description, &info);
    if (info.input_count != 1)
        exit_on_error(XMCL_INVALID_ARGUMENT, "the model must have one input", NULL);

    xmcl_context* context;
    xmcl_queue* queue;
    xmcl_graph* graph;
    xmcl_context_create(NULL, 1, &context);
    xmcl_queue_create(context, &queue);
    xmcl_graph_create(model, context, NULL, &graph);

    const xmcl_tensor input = make_input(context, queue, info.inputs[0].type);
    xmcl_graph_bind_input(graph, 0, &input);
    xmcl_graph_run(graph, queue);
    for (size_t index = 0; index < info.output_count; ++index)
    {
        xmcl_tensor output;
        xmcl_graph_get_output(graph, index, &output);
        print_output(queue, info.outputs[index].name, output);
    }

    void* handles[] = {model, description, context, queue, graph, input.memory};
    for (size_t index = 0; index < sizeof handles / sizeof *handles; ++index)
        xmcl_release(handles[index]);
    xmcl_uninit();
    return 0;
}
