#pragma once

#include "import/expr.hpp"
#include "import/tflite/model_reader.hpp"
#include "ir/fail.hpp"

namespace xmclrt::import::tflite {

constexpr int imageRank = 4;

/// The file's images are NHWC, and the primitives' NCHW. Transposing costs nothing, but no work is fused across it, so
/// a tensor stays in the layout that it was made in until an operator needs the other.
enum class Layout
{
    AsInFile,
    ChannelsFirst
};

/// A tensor of the file while it is translated. A quantised one is held as the float32 numbers that it stands for.
struct Operand
{
    Expr value;
    Layout layout = Layout::AsInFile;

    /// For ChannelsFirst, a lower rank is first raised to an image's, as broadcasting would.
    Expr in(Layout wanted) const;
};

/// Converts from the file's type to what an Operand holds, and back.
Expr fromStored(const Expr& stored, const TensorEntry& tensor);
Expr toStored(const Expr& value, const TensorEntry& tensor);

/// What an operator sees of its node. Its results are in the layout of its inputs.
class Node
{
public:
    Node(const ModelFile& file, const OperatorEntry& entry, std::vector<std::optional<Operand>> inputs, Layout layout);

    int outputCount() const { return static_cast<int>(entry_.outputs.size()); }
    const TensorEntry& output(int index = 0) const { return file_.tensors[entry_.outputs.at(index)]; }

    bool hasInput(int index) const { return index < static_cast<int>(inputs_.size()) && inputs_[index]; }
    Expr input(int index) { return operand(index).in(layout_); }
    /// There is at least one.
    std::vector<Expr> inputs();
    /// An input that is not an image, such as a bias.
    Expr parameter(int index) { return operand(index).in(Layout::AsInFile); }
    std::optional<Expr> findParameter(int index);
    /// Input 1 of a convolution or a fully connected layer.
    Expr weights();
    /// The integers of a quantised input, or any other as it is.
    Expr storedInput(int index);

    // The contents of inputs that decide shapes.
    Integers integers(int index, std::optional<std::size_t> count = std::nullopt);
    int64_t integer(int index) { return integers(index, 1).front(); }
    double number(int index);

    /// Where an axis of the file, which may count from the end, lies in input `x`.
    int axis(int64_t fileAxis, const Expr& x) const;

    template <typename Options>
    const Options* findOptions() const
    {
        if (entry_.table->options_type() != schema::OptionsTraits<Options>::enum_value)
            return nullptr;
        return static_cast<const Options*>(entry_.table->options());
    }

    template <typename Options>
    const Options& options() const
    {
        if (const auto* found = findOptions<Options>())
            return *found;
        fail(ErrorCode::BadModel, "its options are missing");
    }

    /// The options of a custom operator that stores them as int32 fields.
    Integers customIntegers(int64_t fewest, int64_t most) const;
    /// The options of one that stores them as a FlexBuffers map.
    std::map<std::string, double> customNumbers() const;

    /// Gives all inputs and options to the user's operator of the node's type.
    std::vector<Expr> applyCustomOperator();

    /// Throws if the node has an input that its operator did not ask for.
    void requireAllRead() const;

private:
    const Operand& operand(int index);

    const ModelFile& file_;
    const OperatorEntry& entry_;
    std::vector<std::optional<Operand>> inputs_;
    std::vector<bool> inputsRead_;
    Layout layout_;
};

} // namespace xmclrt::import::tflite
