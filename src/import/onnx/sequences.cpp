#include "import/onnx/sequences.hpp"

#include "ir/fail.hpp"

namespace xmclrt::import::onnx {

Expr Sequences::add(ir::Builder& builder, std::vector<Expr> items)
{
    for (const Expr& item : items)
        if (contains(item.value()) || item.dtype() != items.front().dtype())
            fail(ErrorCode::BadModel, "a sequence must hold tensors of one element type");
    const ir::Value handle = builder.constant(HostTensor::fromBytes({DType::F32, {0}}, {}));
    lists_.emplace(handle, std::move(items));
    return {builder, handle};
}

const std::vector<Expr>& Sequences::itemsOf(const Expr& sequence) const
{
    if (!contains(sequence.value()))
        fail(ErrorCode::BadModel, "it takes a sequence, not a tensor");
    return lists_.at(sequence.value());
}

void Sequences::addItemsTo(std::set<ir::Value>& values) const
{
    for (const auto& [handle, items] : lists_)
        if (values.count(handle) != 0)
            for (const Expr& item : items)
                values.insert(item.value());
}

} // namespace xmclrt::import::onnx
