// Models and their files.
#include "c_api/handles.hpp"
#include "xmclrt/package.hpp"

using namespace xmclrt;
using namespace xmclrt::c_api;

struct xmcl_description : Handle<PackageInfo>
{
    explicit xmcl_description(PackageInfo info)
        : Handle(std::move(info)), inputs(listed(value.model.inputs)), outputs(listed(value.model.outputs))
    {
    }

    static std::vector<xmcl_tensor_info> listed(const std::vector<TensorInfo>& tensors)
    {
        std::vector<xmcl_tensor_info> list;
        for (const TensorInfo& tensor : tensors)
        {
            list.push_back({tensor.name.c_str(), toC(tensor.type)});
            if (!tensor.hasShape)
                list.back().type.rank = -1;
        }
        return list;
    }

    std::vector<xmcl_tensor_info> inputs;
    std::vector<xmcl_tensor_info> outputs;
};

namespace {

LoadOptions loadOptionsOf(const xmcl_load_options* options)
{
    if (options == nullptr)
        return {};
    return {operatorsFromC(options->operators, options->operator_count), options->trust_binaries != 0};
}

std::vector<std::byte> bytesOf(const void* data, size_t count, const char* name)
{
    return listOf(static_cast<const std::byte*>(data), count, name);
}

} // namespace

Precision c_api::fromC(xmcl_precision precision)
{
    if (precision != XMCL_FP32 && precision != XMCL_FP16)
        fail(ErrorCode::InvalidArgument, "the precision must be XMCL_FP32 or XMCL_FP16");
    return precision == XMCL_FP16 ? Precision::FP16 : Precision::FP32;
}

InputShapes c_api::shapesFromC(const xmcl_tensor_info* shapes, std::size_t count)
{
    InputShapes byName;
    for (const xmcl_tensor_info& input : listOf(shapes, count, "shapes"))
        byName[&XMCL_REQUIRED(input.name)] = fromC(input.type).shape;
    return byName;
}

xmcl_status xmcl_model_from_file(const char* path, const xmcl_load_options* options, xmcl_model** model)
{
    return create(model, [&] { return Model::fromFile(&XMCL_REQUIRED(path), loadOptionsOf(options)); });
}

xmcl_status xmcl_model_from_buffer(const void* data, size_t bytes, const xmcl_load_options* options, xmcl_model** model)
{
    return create(model, [&] { return Model::fromBytes(bytesOf(data, bytes, "data"), loadOptionsOf(options)); });
}

xmcl_status xmcl_describe_file(const char* path, xmcl_description** description)
{
    return create(description, [&] { return readPackageInfo(&XMCL_REQUIRED(path)); });
}

xmcl_status xmcl_describe_buffer(const void* data, size_t bytes, xmcl_description** description)
{
    return create(description,
                  [&] { return readPackageInfo(&required(static_cast<const char*>(data), "data"), bytes); });
}

xmcl_status xmcl_describe_model(const xmcl_model* model, xmcl_description** description)
{
    return create(description, [&] { return packageInfoOf(*XMCL_REQUIRED(model).value); });
}

xmcl_status xmcl_describe_graph(const xmcl_graph* graph, xmcl_description** description)
{
    return create(description, [&] { return packageInfoOf(modelOf(XMCL_REQUIRED(graph))); });
}

xmcl_status xmcl_description_get_info(const xmcl_description* description, xmcl_model_info* info)
{
    return guard([&] {
        const PackageInfo& held = XMCL_REQUIRED(description).value;
        XMCL_REQUIRED(info) = {held.model.format.c_str(),
                               description->inputs.data(),
                               description->inputs.size(),
                               description->outputs.data(),
                               description->outputs.size(),
                               held.version,
                               held.crc,
                               held.presetName.c_str(),
                               held.privateData.data(),
                               held.privateData.size()};
    });
}

xmcl_status xmcl_compile(const char* model_path, const char* path, const xmcl_compile_options* options)
{
    return guard([&] {
        const xmcl_compile_options given = options != nullptr ? *options : xmcl_compile_options{};
        PackageOptions package;
        package.preset = given.preset != nullptr ? given.preset : "";
        if (given.private_data != nullptr || given.private_bytes > 0)
            package.privateData = bytesOf(given.private_data, given.private_bytes, "private_data");
        if (given.binaries_for != nullptr)
            package.binariesFor = given.binaries_for->value->device();
        package.precision = fromC(given.precision);
        package.shapes = shapesFromC(given.shapes, given.shape_count);
        package.operators = operatorsFromC(given.operators, given.operator_count);
        writePackage(&XMCL_REQUIRED(model_path), &XMCL_REQUIRED(path), package);
    });
}
