#include "exec/bindings.hpp"

#include "device/tensor_layout.hpp"
#include "ir/fail.hpp"
#include "vision/frames.hpp"

namespace xmclrt::exec {
namespace {

using namespace vision;

/// Checks one argument, fills in its parts, and returns its signature.
struct Binder
{
    const TensorInfo& declared;
    const GraphOptions& options;
    const Context& context;
    Binding* parts;

    const ImageOptions& image() const
    {
        const auto found = options.images.find(declared.name);
        if (found == options.images.end())
            fail(ErrorCode::InvalidArgument, "input '{}' takes a tensor, since it has no image options", declared.name);
        return found->second;
    }

    void bind(int part, const DeviceTensor& tensor) const
    {
        checkOwner(tensor.buffer, context, declared.name);
        checkLayout(tensor, declared.name);
        parts[part] = {tensor.buffer, tensor.offset};
    }

    InputSignature operator()(const DeviceTensor& tensor) const
    {
        if (options.images.count(declared.name) != 0)
            fail(ErrorCode::InvalidArgument, "input '{}' takes a frame", declared.name);
        InputSignature signature = tensorSignature(declared, tensor.type, tensor.strides);
        bind(0, tensor);
        return signature;
    }

    InputSignature operator()(const Frame& frame) const
    {
        const ImageOptions& how = image();
        const std::array<std::size_t, 3> bytes = checkedPlaneBytes(frame);
        const std::array<Plane, 3> components = componentsOf(frame);
        for (int index = 0; index < 3; ++index)
        {
            if (const Plane& plane = frame.planes[index]; bytes[index] > 0)
            {
                checkOwner(plane.buffer, context, declared.name);
                checkFits(plane.buffer, plane.offset, bytes[index], declared.name);
            }
            parts[FirstComponent + index] = {components[index].buffer, components[index].offset};
        }
        const Placement placement = placeFrame(how, declared, {frame.width, frame.height});
        parts[LayoutPart].value = ValueArgument::of(layoutOf(frame));
        parts[ColourPart].value = ValueArgument::of(colourOf(frame));
        parts[RegionPart].value = ValueArgument::of(placement.region);
        return {placement.tensor, {}, 1, FrameKind{frame.depth, isYuv(frame.format)}};
    }

    InputSignature operator()(const CroppedFrame& cropped) const
    {
        InputSignature signature = (*this)(cropped.frame);
        if (sizeFollowsFrame(image(), declared))
            fail(ErrorCode::InvalidArgument, "crops need a size, but the model leaves that of '{}' open; give one",
                 declared.name);
        const TensorType& table = cropped.table.type;
        if (const int64_t columns = cropColumns(cropped.style);
            table.dtype != DType::F32 || table.rank() != 2 || table.shape[1] < columns)
            fail(ErrorCode::InvalidArgument, "these crops need a float32 table of {} columns, but have one of {}",
                 columns, toString(table));
        bind(RegionPart, cropped.table);
        signature.batch = table.shape[0];
        signature.frames->crops = cropped.style;
        signature.frames->cropStrides = stridesOf(cropped.table);
        return signature;
    }

    InputSignature operator()(const StagedFrames& staged) const
    {
        const Shape& slots = staged.slots.type.shape;
        ImageOptions sized = image();
        sized.height = static_cast<int>(slots.at(1));
        sized.width = static_cast<int>(slots.at(2));
        bind(FirstComponent, staged.slots);
        bind(SecondComponent, staged.indices);
        bind(RegionPart, staged.regions);
        return {placeFrame(sized, declared, {sized.width, sized.height}).tensor,
                {},
                staged.indices.type.elements(),
                FrameKind{staged.slots.type.dtype, false, {}, {}, slots[0]}};
    }
};

} // namespace

BoundInputs bindInputs(const std::vector<TensorInfo>& declared, const GraphOptions& options,
                       const std::vector<Argument>& arguments, const Context& context)
{
    if (arguments.size() != declared.size())
        fail(ErrorCode::InvalidArgument, "the model takes {} inputs, but {} were given", declared.size(),
             arguments.size());
    BoundInputs bound{{}, std::vector<Binding>(arguments.size() * partsPerInput)};
    for (std::size_t i = 0; i < arguments.size(); ++i)
        bound.signature.push_back(
            std::visit(Binder{declared[i], options, context, &bound.bindings[i * partsPerInput]}, arguments[i]));
    return bound;
}

} // namespace xmclrt::exec
