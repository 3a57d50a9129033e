#include "import/integer_products.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace xmclrt::import {
namespace {

constexpr double largestOperand = 255;
/// Up to here, float32 holds every whole number.
constexpr double largestExactSum = 1 << 24;

/// An operand, and the axis of it that the sum runs along.
struct Factor
{
    Expr values;
    int depthAxis;

    int64_t depth() const { return values.shape()[depthAxis]; }
    Factor part(int64_t first, int64_t count) const { return {values.slice(depthAxis, first, count), depthAxis}; }
};

struct Product
{
    std::function<Expr(const Expr& x, const Expr& weights)> compute;
    /// The axis of the weights that has one position for each output channel.
    int filterAxis = 0;
    /// How many terms each position along the depth adds to a sum.
    int64_t termsPerDepth = 1;
};

double largestFilterNorm(const HostTensor& weights, int filterAxis)
{
    const auto stride = static_cast<std::size_t>(denseStrides(weights.type.shape)[filterAxis]);
    const std::vector<float> values = weights.toFloats();
    std::vector<double> norms(weights.type.shape[filterAxis]);
    for (std::size_t first = 0; first < values.size();)
        for (double& norm : norms)
            for (const std::size_t end = first + stride; first < end; ++first)
                norm += std::abs(values[first]);
    return norms.empty() ? 0 : *std::max_element(norms.begin(), norms.end());
}

bool isExactInFloat(const Factor& weights, const Product& product)
{
    const auto terms = static_cast<double>(weights.depth() * product.termsPerDepth);
    if (terms * largestOperand * largestOperand <= largestExactSum)
        return true;
    const std::optional<HostTensor> known = weights.values.builder().findConstant(weights.values.value());
    return known && largestFilterNorm(*known, product.filterAxis) * largestOperand <= largestExactSum;
}

/// Halves the depth until no partial sum can be rounded.
void appendPartialSums(const Factor& x, const Factor& weights, const Product& product, std::vector<Expr>& sums)
{
    if (isExactInFloat(weights, product))
    {
        sums.push_back(product.compute(x.values, weights.values).cast(DType::I32));
        return;
    }
    const int64_t depth = weights.depth();
    if (x.depth() != depth)
        fail(ErrorCode::BadModel, "an input of depth {} does not fit weights of depth {}", x.depth(), depth);
    if (depth == 1)
        fail(ErrorCode::Unsupported, "an integer window of {} elements is not supported", product.termsPerDepth);
    const int64_t half = depth / 2;
    appendPartialSums(x.part(0, half), weights.part(0, half), product, sums);
    appendPartialSums(x.part(half, depth - half), weights.part(half, depth - half), product, sums);
}

Expr exactSum(const Factor& x, const Factor& weights, const Product& product)
{
    std::vector<Expr> sums;
    appendPartialSums(x, weights, product, sums);
    if (sums.size() == 1)
        return sums.front();

    // An Add would take the casts into its own launch, and leave the products to be stored as floats, or as halves.
    const Shape shape = sums.front().shape();
    Shape layer = shape;
    layer.insert(layer.begin(), 1);
    for (Expr& sum : sums)
        sum = sum.reshape(layer);
    return concat(sums, 0).reduce(ir::Reduce::Kind::Sum, {0}).reshape(shape);
}

} // namespace

Expr integerMatmul(const Expr& left, const Expr& right)
{
    if (left.rank() < 1 || right.rank() < 2)
        return left.cast(DType::I32).matmul(right.cast(DType::I32));
    return exactSum({left, left.rank() - 1}, {right, right.rank() - 2}, {&Expr::matmul, right.rank() - 1});
}

Expr integerConvolution(const Expr& x, const Expr& weights, const ir::Convolution& convolution)
{
    const int64_t groups = convolution.groups;
    if (groups < 1 || x.shape()[1] % groups != 0)
        fail(ErrorCode::BadModel, "{} channels do not make {} groups", x.shape()[1], groups);
    Shape grouped = x.shape();
    grouped[1] /= groups;
    grouped.insert(grouped.begin() + 1, groups);

    const auto convolve = [&](const Expr& part, const Expr& filters) {
        Shape shape = x.shape();
        shape[1] = groups * part.shape()[2];
        return part.reshape(shape).convolve(filters, convolution);
    };
    const int64_t windowSize = elementCount({weights.shape().begin() + 2, weights.shape().end()});
    return exactSum({x.reshape(grouped), 2}, {weights, 1}, {convolve, 0, windowSize});
}

} // namespace xmclrt::import
