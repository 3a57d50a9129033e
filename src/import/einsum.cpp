#include "import/einsum.hpp"

#include "import/formulas.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <string_view>

namespace xmclrt::import {
namespace {

/// One for each axis: a letter, or for an axis within an ellipsis, its negative position from the ellipsis's end.
using Labels = std::vector<int>;

struct Term
{
    Expr value;
    Labels labels;
};

constexpr std::string_view ellipsis = "...";
constexpr std::string_view arrow = "->";

bool contains(const Labels& labels, int label)
{
    return std::find(labels.begin(), labels.end(), label) != labels.end();
}

Labels operator+(Labels first, const Labels& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Labels without(Labels labels, const Labels& unwanted)
{
    labels.erase(std::remove_if(labels.begin(), labels.end(), [&](int label) { return contains(unwanted, label); }),
                 labels.end());
    return labels;
}

Labels common(const Labels& first, const Labels& second)
{
    return without(first, without(first, second));
}

Labels parseLabels(std::string_view text, int ellipsisRank)
{
    const auto letters = [text](std::string_view part) {
        for (const char c : part)
            if ((c < 'a' || c > 'z') && (c < 'A' || c > 'Z'))
                fail(ErrorCode::BadModel, "'{}' is not a term of an equation", text);
        return Labels(part.begin(), part.end());
    };
    const std::size_t dots = text.find(ellipsis);
    if (dots == std::string_view::npos)
        return letters(text);
    Labels labels = letters(text.substr(0, dots));
    for (int label = -ellipsisRank; label < 0; ++label)
        labels.push_back(label);
    return labels + letters(text.substr(dots + ellipsis.size()));
}

std::vector<Term> parseTerms(std::string_view text, const std::vector<Expr>& operands)
{
    if (static_cast<std::size_t>(std::count(text.begin(), text.end(), ',')) + 1 != operands.size())
        fail(ErrorCode::BadModel, "'{}' does not have one term for each of {} operands", text, operands.size());
    std::vector<Term> terms;
    for (const Expr& operand : operands)
    {
        const std::string_view term = text.substr(0, text.find(','));
        text.remove_prefix(std::min(term.size() + 1, text.size()));
        const int letterCount = static_cast<int>(parseLabels(term, 0).size());
        terms.push_back({operand, parseLabels(term, operand.rank() - letterCount)});
        if (static_cast<int>(terms.back().labels.size()) != operand.rank())
            fail(ErrorCode::BadModel, "the term '{}' does not fit a tensor of shape {}", term,
                 toString(operand.shape()));
    }
    return terms;
}

Labels labelsFrom(const std::vector<Term>& terms, std::size_t first)
{
    Labels labels;
    for (std::size_t i = first; i < terms.size(); ++i)
        labels = std::move(labels) + terms[i].labels;
    return labels;
}

/// The size that each label has after broadcasting.
std::map<int, int64_t> sizesOf(const std::vector<Term>& terms)
{
    std::map<int, int64_t> sizes;
    for (const Term& term : terms)
        for (int axis = 0; axis < term.value.rank(); ++axis)
        {
            int64_t& size = sizes.try_emplace(term.labels[axis], 1).first->second;
            size = ir::broadcastShapes({size}, {term.value.shape()[axis]}).front();
        }
    return sizes;
}

/// The ellipsis, then the letters that appear once, in order.
Labels implicitResult(const Labels& all)
{
    Labels result;
    for (const int label : std::set<int>(all.begin(), all.end()))
        if (label < 0 || std::count(all.begin(), all.end(), label) == 1)
            result.push_back(label);
    return result;
}

Labels parseResult(std::string_view text, const Labels& all)
{
    const int ellipsisRank = all.empty() ? 0 : -*std::min_element(all.begin(), all.end());
    Labels result = parseLabels(text, ellipsisRank);
    if (!without(result, all).empty() || std::set<int>(result.begin(), result.end()).size() != result.size())
        fail(ErrorCode::BadModel, "the result '{}' repeats a letter, or has one that no operand has", text);
    return result;
}

std::vector<int> axesOf(const Term& term, const Labels& labels)
{
    std::vector<int> axes;
    for (const int label : labels)
        axes.push_back(
            static_cast<int>(std::find(term.labels.begin(), term.labels.end(), label) - term.labels.begin()));
    return axes;
}

Shape shapeOf(const Term& term, const Labels& labels)
{
    Shape shape;
    for (const int axis : axesOf(term, labels))
        shape.push_back(term.value.shape()[axis]);
    return shape;
}

/// Gives each label one axis, the diagonal where it had several. Axes of size 1 go, which is what broadcasts them.
Term withDistinctLabels(const Term& term)
{
    const Strides strides = denseStrides(term.value.shape());
    Labels labels;
    Shape shape;
    std::map<int, int64_t> steps;
    for (int axis = 0; axis < term.value.rank(); ++axis)
    {
        const int label = term.labels[axis];
        if (term.value.shape()[axis] == 1)
            continue;
        steps[label] += strides[axis];
        if (contains(labels, label))
            continue;
        labels.push_back(label);
        shape.push_back(term.value.shape()[axis]);
    }
    const int64_t elements = elementCount(term.value.shape());
    if (elementCount(shape) == elements)
        return {term.value.reshape(shape), labels};

    ir::Builder& builder = term.value.builder();
    Expr offsets(builder, builder.scalar(0, DType::I32));
    for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis)
        offsets = offsets + coordinates(builder, shape, axis) * static_cast<double>(steps[labels[axis]]);
    return {term.value.reshape({elements}).gather(offsets, 0), labels};
}

Term sumAllBut(const Term& term, const Labels& needed)
{
    const Labels kept = common(term.labels, needed);
    const Expr sums = term.value.reduce(ir::Reduce::Kind::Sum, axesOf(term, without(term.labels, needed)));
    return {sums.reshape(shapeOf(term, kept)), kept};
}

Expr asMatrices(const Term& term, const Labels& batch, const Labels& rows, const Labels& columns)
{
    Shape shape = shapeOf(term, batch);
    shape.insert(shape.end(), {elementCount(shapeOf(term, rows)), elementCount(shapeOf(term, columns))});
    return term.value.transpose(axesOf(term, batch + rows + columns)).reshape(shape);
}

/// The product of two terms, summed over the labels that they share and that are not needed later.
Term contract(const Term& left, const Term& right, const Labels& needed)
{
    const Labels shared = common(left.labels, right.labels);
    const Labels batch = common(shared, needed);
    const Labels depth = without(shared, needed);
    const Labels rows = without(left.labels, shared);
    const Labels columns = without(right.labels, shared);
    const Expr a = asMatrices(left, batch, rows, depth);
    const Expr b = asMatrices(right, batch, depth, columns);

    Shape shape = shapeOf(left, batch + rows);
    const Shape columnSizes = shapeOf(right, columns);
    shape.insert(shape.end(), columnSizes.begin(), columnSizes.end());
    return {(depth.empty() ? a * b : a.matmul(b)).reshape(shape), batch + rows + columns};
}

} // namespace

Expr einsum(const std::string& equation, const std::vector<Expr>& operands)
{
    std::string text = equation;
    text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
    const std::size_t split = text.find(arrow);
    std::vector<Term> terms = parseTerms(text.substr(0, split), operands);
    const Labels all = labelsFrom(terms, 0);
    const Labels result =
        split == std::string::npos ? implicitResult(all) : parseResult(text.substr(split + arrow.size()), all);
    const std::map<int, int64_t> sizes = sizesOf(terms);

    std::transform(terms.begin(), terms.end(), terms.begin(), withDistinctLabels);
    Term product = sumAllBut(terms.front(), result + labelsFrom(terms, 1));
    for (std::size_t i = 1; i < terms.size(); ++i)
    {
        const Labels needed = result + labelsFrom(terms, i + 1);
        product = contract(product, sumAllBut(terms[i], needed + product.labels), needed);
    }

    Shape shape;
    for (const int label : result)
        shape.push_back(sizes.at(label));
    return product.value.transpose(axesOf(product, common(result, product.labels))).reshape(shape);
}

} // namespace xmclrt::import
