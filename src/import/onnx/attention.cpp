#include "import/onnx/attention.hpp"

#include "import/formulas.hpp"
#include "import/operands.hpp"
#include "ir/fail.hpp"

#include <cmath>

namespace xmclrt::import::onnx {

Expr splitHeads(const Expr& x, int64_t heads)
{
    requireRank(x, 3);
    const Shape& shape = x.shape();
    if (heads < 1 || shape[2] % heads != 0)
        fail(ErrorCode::BadModel, "{} features do not make {} equal heads", shape[2], heads);
    return swapAxes(x.reshape({shape[0], shape[1], heads, shape[2] / heads}), 1, 2);
}

Expr mergeHeads(const Expr& x)
{
    const Shape& shape = x.shape();
    return swapAxes(x, 1, 2).reshape({shape[0], shape[2], shape[1] * shape[3]});
}

Expr attentionScores(const Expr& queries, const Expr& keys, std::optional<float> scale)
{
    requireRank(queries, 4);
    requireRank(keys, 4);
    const double factor = scale ? *scale : 1 / std::sqrt(static_cast<double>(queries.shape()[3]));
    // Scaling first keeps a product of halves from overflowing.
    return productByHead(queries * factor, swapAxes(keys, 2, 3));
}

Expr productByHead(const Expr& left, const Expr& right)
{
    requireRank(right, 4);
    const Shape& shape = left.shape();
    const int64_t groups = right.shape()[1];
    if (shape[0] != right.shape()[0] || groups == 0 || shape[1] % groups != 0)
        fail(ErrorCode::BadModel, "the batches or heads of {} and {} do not match", toString(shape),
             toString(right.shape()));
    const Expr stacked = left.reshape({shape[0], groups, shape[1] / groups * shape[2], shape[3]});
    return stacked.matmul(right).reshape({shape[0], shape[1], shape[2], right.shape()[3]});
}

Expr isWithinLength(const Expr& scores, const Expr& lengths)
{
    const int64_t batch = scores.shape()[0];
    if (lengths.shape() != Shape{batch})
        fail(ErrorCode::Unsupported, "a list of lengths of shape {} is not supported for a batch of {}",
             toString(lengths.shape()), batch);
    return countUpTo(scores.builder(), scores.shape()[3]).cast(lengths.dtype()) < lengths.reshape({batch, 1, 1, 1});
}

} // namespace xmclrt::import::onnx
