// The nodes that make a model's input from frames.
#pragma once

#include "ir/builder.hpp"
#include "vision/placement.hpp"

namespace xmclrt::vision {

/// The graph's inputs that stand for one image input of the model, counted from a first one.
enum ImagePart
{
    /// The frame's three components. For staged frames, the first two are their tensors and their indices.
    FirstComponent,
    SecondComponent,
    ThirdComponent,
    LayoutPart,
    ColourPart,
    /// A Region by value, a table of crops, or the Region of each staged frame.
    RegionPart,
    ImageParts
};

/// All about the frames of one image input that a plan depends on.
struct FrameKind
{
    DType depth = DType::U8;
    bool isYuv = false;
    /// With crops, the strides are those of their table.
    std::optional<CropStyle> crops{};
    Strides cropStrides{};
    /// If not zero, the frames have been sampled into this many slots of `depth` already.
    int64_t slots = 0;

    bool operator==(const FrameKind& other) const
    {
        return depth == other.depth && isYuv == other.isYuv && crops == other.crops &&
               cropStrides == other.cropStrides && slots == other.slots;
    }

    /// The parts that have something for each item of a batch. A whole frame is never one.
    std::vector<ImagePart> batchedParts() const;
};

/// Throws unless the style is valid. Returns how many columns of the table it reads.
int64_t cropColumns(const CropStyle& style);

struct ImageValues
{
    ir::Value tensor;
    /// A Region for each item. Only an Opaque node can be sure to read it.
    ir::Value regions;
};

/// `tensor` has a first size of as many items as the batched parts.
ImageValues addImageInput(ir::Builder& builder, const ImageOptions& options, const TensorInfo& input,
                          const TensorType& tensor, const FrameKind& kind, int firstPart);

/// A 2x3 matrix for each region, from the input's pixels to the frame's.
ir::Value transformsOf(ir::Builder& builder, ir::Value regions);

/// A tensor that is laid out as the model's input, seen as items x height x width x channels.
ir::Value channelsLast(ir::Builder& builder, const TensorInfo& input, ir::Value image);

ir::Value addImageOutput(ir::Builder& builder, const ImageOutput& options, const std::string& name, ir::Value value);

} // namespace xmclrt::vision
