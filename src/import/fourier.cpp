#include "import/fourier.hpp"

#include "import/formulas.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <cmath>

namespace xmclrt::import {
namespace {

/// The matrix grows with the square of the length.
constexpr int64_t longestSignal = 8192;

/// [length, 2, 2]: for each root of unity, the matrix that multiplies a row of real and imaginary parts by it.
Expr rootsOfUnity(const Expr& x, const Fourier& fourier)
{
    const double turn = (fourier.isInverse ? 2 : -2) * std::acos(-1.0);
    std::vector<double> entries;
    for (int64_t i = 0; i < fourier.length; ++i)
    {
        const double angle = turn * static_cast<double>(i) / static_cast<double>(fourier.length);
        entries.insert(entries.end(), {std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle)});
    }
    return x.sibling(x.builder().constant(HostTensor::fromReals({x.dtype(), {fourier.length, 2, 2}}, entries)));
}

/// [inputs, input parts, outputs, output parts].
Expr transformMatrix(const Expr& x, const Fourier& fourier, int64_t inputs, int64_t outputs)
{
    const auto length = static_cast<double>(fourier.length);
    const Expr rows = countUpTo(x.builder(), inputs).reshape({inputs, 1});
    const Expr powers = (rows * countUpTo(x.builder(), outputs)).apply(ir::Op::Remainder, length);
    const Expr matrix = swapAxes(rootsOfUnity(x, fourier).gather(powers, 0), 1, 2).slice(1, 0, x.shape().back());
    if (!fourier.isInverse || !fourier.isOneSided)
        return matrix;
    // A frequency stands for its mirror image too, unless it is its own.
    const Expr isOwnMirror = isZero((rows * 2).apply(ir::Op::Remainder, length)).reshape({inputs, 1, 1, 1});
    return matrix.slice(3, 0, 1) * select(isOwnMirror, x.scalar(1), x.scalar(2));
}

void check(const Expr& x, const Fourier& fourier)
{
    const int64_t parts = x.shape().back();
    const bool fits = fourier.isOneSided ? parts == (fourier.isInverse ? 2 : 1) : parts == 1 || parts == 2;
    if (!fits || !isFloat(x.dtype()) || fourier.axis == x.rank() - 1)
        fail(ErrorCode::BadModel, "this Fourier transform cannot take {} {} along axis {}", toString(x.dtype()),
             toString(x.shape()), fourier.axis);
    if (fourier.length < 1 || fourier.length > longestSignal)
        fail(ErrorCode::Unsupported, "a Fourier transform of length {} is not supported; the range is 1 to {}",
             fourier.length, longestSignal);
}

} // namespace

Expr fourierTransform(const Expr& x, const Fourier& fourier)
{
    check(x, fourier);
    const int64_t frequencies = fourier.isOneSided ? fourier.length / 2 + 1 : fourier.length;
    const int64_t inputs = std::min(x.shape()[fourier.axis], fourier.isInverse ? frequencies : fourier.length);
    const int64_t outputs = fourier.isInverse ? fourier.length : frequencies;
    const Expr matrix = transformMatrix(x, fourier, inputs, outputs);
    const int64_t depth = inputs * x.shape().back();
    const int64_t outputParts = matrix.shape().back();

    const int lastSignalAxis = x.rank() - 2;
    const Expr signals = swapAxes(x.slice(fourier.axis, 0, inputs), fourier.axis, lastSignalAxis);
    Shape shape(signals.shape().begin(), signals.shape().end() - 2);
    const Expr product =
        signals.reshape({elementCount(shape), depth}).matmul(matrix.reshape({depth, outputs * outputParts}));
    shape.insert(shape.end(), {outputs, outputParts});
    const Expr scaled = fourier.isInverse ? product / static_cast<double>(fourier.length) : product;
    return swapAxes(scaled.reshape(shape), fourier.axis, lastSignalAxis);
}

} // namespace xmclrt::import
