// A graph after layout and fusion: launches in order, each with the place of everything that it touches.
#pragma once

#include "ir/addressing.hpp"
#include "ir/device_traits.hpp"

namespace xmclrt::ir {

/// These types are computed in FP32, and either can hold the other in memory.
inline bool isSingleOrHalf(DType dtype)
{
    return dtype == DType::F32 || dtype == DType::F16;
}

/// What a graph is compiled for.
struct Target
{
    DeviceTraits device;
    /// Activations and weights are kept in half precision.
    bool storesHalves = false;
    /// Batch, image sizes and strides are compiled into the kernels, not passed to them.
    bool pinsSizes = true;
    bool fuses = true;

    /// Which steps share a launch depends on their sizes, so a new size would mean new programs.
    bool chainsSteps() const { return (device.hasTensorCores || device.isCpu) && pinsSizes && fuses; }
};

/// One flat array.
struct Storage
{
    enum class Kind
    {
        Workspace,
        Constant,
        Input,
        InputByValue,
        Output
    };
    Kind kind = Kind::Workspace;
    /// The element type in memory, which for floats may differ from the tensor's own.
    TensorType type;
    /// Which of the graph's inputs or outputs.
    int index = 0;
    HostTensor constant;
};

/// Where a storage lies in the workspace.
struct WorkspacePlace
{
    std::size_t block = 0;
    std::size_t offset = 0;
};

/// A tensor and where it lies.
struct Operand
{
    TensorType type;
    int storage = 0;
    Addressing addressing;
    /// How many zeros follow the last element along `paddedAxis`. The launch that stores the tensor writes them.
    int64_t zeroPadding = 0;
    int paddedAxis = 0;
};

/// One value in the elementwise work that ends a launch.
struct Term
{
    /// What the launch's heavy node computed.
    struct Result
    {
    };
    struct Apply
    {
        Op op = Op::Cast;
        /// Positions of earlier terms.
        std::vector<int> operands;
    };
    std::variant<Result, Operand, Apply> source;
    DType dtype = DType::F32;
};

struct Step
{
    /// The heavy node; Elementwise if there is none.
    Primitive primitive = Elementwise{};
    std::vector<Operand> inputs;
    /// Above 1, the first input is laid out for tensor cores: aligned, and padded to this many channels.
    int64_t channelMultiple = 1;
    /// The last one is stored.
    std::vector<Term> terms;
    Operand output;
    /// The names of the model's nodes.
    std::string name;
    /// What a Custom step writes in place of `output`.
    std::vector<Operand> results{};
    /// Above 1, a layer sums this many equal parts of its channels apart, and each part has its own filters in
    /// `output`.
    int64_t depthParts = 1;
    /// What endsAsHalves() says of the step that adds them up.
    bool partsEndAsHalves = false;
    /// The step needs nothing from the one before, nor from any other of that one's round, and may run beside them.
    bool joinsRound = false;
    /// For a layer: how much of the products of its round's layers are its own.
    double shareOfRound = 1;
};

/// Steps that take turns on a few lines of an image, so that what passes between them stays in a CPU's cache. A storage
/// that only they touch is a window: it has room for just the lines that each thread still needs.
struct Band
{
    static constexpr int lineAxis = 2;

    /// Computes these lines of a step's output, counted through the batch.
    struct Lines
    {
        std::size_t step = 0;
        int64_t first = 0;
        int64_t end = 0;
    };
    /// Moves a window on. All are in bytes.
    struct Slide
    {
        int storage = 0;
        /// The lines that stay are copied within the storage.
        int64_t from = 0;
        int64_t to = 0;
        int64_t kept = 0;
        /// From now on, this is added to the offset of every operand in the storage.
        int64_t shift = 0;
    };
    using Turns = std::vector<std::variant<Lines, Slide>>;

    std::size_t firstStep = 0;
    std::size_t endStep = 0;
    /// One for each thread. None needs anything that another computes.
    std::vector<Turns> shares;
};

struct Schedule
{
    std::vector<Storage> storages;
    std::vector<Step> steps;
    /// By their first steps.
    std::map<std::size_t, Band> bands{};
};

/// All that a step reads, and last what it writes.
std::vector<Operand> operandsOf(const Step& step);

/// Whether a convolution or a matrix product takes uint8 and int8, and gives int32. Only scheduling makes one.
bool multipliesBytes(const Step& step);

/// Whether the result is kept as a half, and is not a count that must come out exactly.
bool endsAsHalves(const Step& step, const std::vector<Storage>& storages);

/// Empty unless the step is a layer: a 1-D or 2-D convolution, or a matrix product, with constant weights.
std::optional<int> channelAxisOfLayer(const Step& step, const std::vector<Storage>& storages);

/// Whether a CPU computes the step with Winograd's minimal filtering.
bool suitsWinograd(const Step& step, const std::vector<Storage>& storages, const Target& target);

/// Whether every vector of `lanes` elements along an operand's contiguous axis starts on a multiple of its size.
bool isAligned(const Operand& operand, const Storage& storage, int64_t lanes);

/// Whether the elements along an axis are neighbours in memory.
inline bool isContiguous(const Operand& operand, int axis)
{
    return operand.type.shape[axis] == 1 || operand.addressing.strides[axis] == 1;
}

} // namespace xmclrt::ir
