// The operations that every model is expressed in. Axes are counted from zero and never negative.
#pragma once

#include "ir/elementwise_ops.hpp"
#include "xmclrt/tensor.hpp"

#include <map>
#include <optional>
#include <variant>

namespace xmclrt::ir {

struct CustomKernel;
struct Dequantization;
struct Graph;

/// How many axes one Pad, Convolution, Pool or Resample works along.
constexpr std::size_t maxWindowAxes = 3;

/// A tensor that the caller provides on each run.
struct Input
{
    int index = 0;
    Strides strides;
    /// A few scalars that travel as a kernel argument, with no buffer. Only an Opaque node can read them.
    bool byValue = false;
};

struct Constant
{
    HostTensor stored;
    /// If set, what is stored are the levels of floats.
    std::shared_ptr<const Dequantization> pending{};

    /// Dequantises them, unless an earlier result is still held.
    HostTensor tensor() const;
};

/// Operands are broadcast as in NumPy.
struct Elementwise
{
    Op op = Op::Cast;
};

/// Any mix of transposing, slicing and broadcasting.
struct View
{
    /// A step along this axis of the view is `step` elements along `source`. A step of zero repeats.
    struct Axis
    {
        int source = 0;
        int64_t step = 0;
    };
    std::vector<Axis> axes;
    /// The source's coordinates of the view's first element.
    std::vector<int64_t> origin;
};

struct Reshape
{
};

struct Pad
{
    enum class Mode
    {
        Constant,
        Edge,
        Reflect,
        Wrap
    };
    /// One amount for each axis; the builder turns a negative one into a slice.
    std::vector<int64_t> before;
    std::vector<int64_t> after;
    Mode mode = Mode::Constant;
    double fill = 0;
};

struct Concat
{
    int axis = 0;
};

/// Takes data and indices. A negative index counts from the end, and one out of range is clamped.
struct Gather
{
    int axis = 0;
    /// Each index picks one element, at its own coordinates along the other axes. Otherwise it picks a whole slice.
    bool picksElements = false;
};

/// The reduced axes stay, with size 1.
struct Reduce
{
    enum class Kind
    {
        Sum,
        Mean,
        Product,
        Max,
        Min
    };
    Kind kind = Kind::Sum;
    std::vector<int> axes;
};

/// The operation that joins two elements.
inline Op combiningOp(Reduce::Kind kind)
{
    switch (kind)
    {
    case Reduce::Kind::Product: return Op::Mul;
    case Reduce::Kind::Max: return Op::Max;
    case Reduce::Kind::Min: return Op::Min;
    default: return Op::Add;
    }
}

/// Takes data, and indices and updates of one shape. Each update goes to its own coordinates, but for the one along
/// `axis`, which its index gives. They apply in order. A negative index counts from the end; one out of range is
/// skipped.
struct Scatter
{
    int axis = 0;
    /// How an update joins what is there. Without it, the update replaces that.
    std::optional<Reduce::Kind> combine;
};

/// The running total along an axis, each element included in its own.
struct Scan
{
    Reduce::Kind kind = Reduce::Kind::Sum;
    int axis = 0;
};

/// The positions, as int64, of the best elements along an axis, the best first. Of equal ones the earlier is better,
/// and a NaN is larger than any number.
struct TopK
{
    int axis = 0;
    bool largest = true;
};

/// How a window slides along one spatial axis.
struct WindowAxis
{
    int64_t size = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t padBefore = 0;
    int64_t padAfter = 0;

    int64_t span() const { return (size - 1) * dilation + 1; }
    bool isPadded() const { return padBefore + padAfter > 0; }
};

/// The spatial axes, which follow the batch and the channels.
using Window = std::vector<WindowAxis>;

/// Takes the input and weights shaped [output channels, input channels / groups, window...]. A bias is an addition.
struct Convolution
{
    Window window;
    int64_t groups = 1;
};

/// [..., M, K] times [..., K, N]. The leading axes are broadcast.
struct MatMul
{
};

struct Pool
{
    enum class Kind
    {
        Max,
        Average,
        AverageWithPadding
    };
    Kind kind = Kind::Max;
    Window window;
    /// Keeps a last window that reaches past the padding, provided it starts before the padding.
    bool ceilMode = false;
};

/// Each output is a weighted sum of inputs, separably along each axis. Every way of resizing is one.
struct Resample
{
    struct Axis
    {
        int axis = 0;
        int tapsPerOutput = 1;
        /// `tapsPerOutput` source positions for each output position. A position of -1 reads `fill`.
        std::vector<int32_t> positions;
        /// As many as positions; or none where one tap is copied, which works for any element type.
        std::vector<float> weights;
    };
    std::vector<Axis> axes;
    double fill = 0;
};

struct Softmax
{
    int axis = 0;
};

/// Divides each line along an axis by the root of its mean square plus epsilon. Only scheduling makes one.
struct Normalize
{
    int axis = 0;
    double epsilon = 0;
    /// The line's mean is taken off first.
    bool isCentred = false;
};

/// softmax(queries x transposed keys * scale + bias) x values. The first three are [..., rows, depth] with the same
/// leading axes, and the bias is optional. Only scheduling makes one, and only where the target has a kernel for it.
struct Attention
{
    double scale = 1;
};

/// A recurrent layer. Takes weights [size, gates, size], first states [items..., 1, parts, size], and operands
/// [items..., steps, 1, size]; the last two may be broadcast. Gives the first states and those after each step.
struct Recurrence
{
    /// Elementwise nodes on scalars, which give each part of a unit's next state. Their inputs are each gate's product
    /// of the first part and the weights, then each part, and then each operand.
    std::shared_ptr<const Graph> cell;
};

/// A kernel template that the compiler knows nothing about but its operands.
struct Opaque
{
    enum class Schedule
    {
        /// The template defines process(), which stores all channels of one pixel. It can take fused work.
        EachPixel,
        /// The template defines compute_tile(), which fills `output`. One work-group runs it for each of the size
        /// named TILES, or once.
        OneGroup
    };
    /// How much local memory a OneGroup template has for each work-item, and once more for the group.
    static constexpr int64_t scratchBytesPerWorkItem = 8;

    /// Paths under opencl/.
    std::vector<std::string> sources;
    Schedule schedule = Schedule::OneGroup;
    std::vector<std::string> inputNames;
    std::map<std::string, int64_t> constants;
    /// Like constants, but kernel arguments unless the plan's sizes are pinned.
    std::map<std::string, int64_t> sizes;
    /// The axis of the output that holds a pixel's channels.
    int channelAxis = 0;
    /// The first axis of the output, and of every input that varies, counts items, so one launch takes a whole batch.
    /// A OneGroup template then has a tile for each.
    bool takesItems = false;
};

/// A user's kernel. It may have several results, so its own value is only what its CustomResult nodes read.
struct Custom
{
    std::shared_ptr<const CustomKernel> kernel;
};

struct CustomResult
{
    int index = 0;
};

using Primitive = std::variant<Input, Constant, Elementwise, View, Reshape, Pad, Concat, Gather, Reduce, Scatter, Scan,
                               TopK, Convolution, MatMul, Pool, Resample, Softmax, Normalize, Attention, Recurrence,
                               Opaque, Custom, CustomResult>;

} // namespace xmclrt::ir
