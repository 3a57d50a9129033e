#include "ir/elementwise_ops.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace xmclrt::ir {
namespace {

// Integer arithmetic wraps, as it does on the device.
int64_t wrappingAdd(int64_t a, int64_t b, int64_t /*unused*/)
{
    return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

int64_t wrappingSub(int64_t a, int64_t b, int64_t /*unused*/)
{
    return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}

int64_t wrappingMul(int64_t a, int64_t b, int64_t /*unused*/)
{
    return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

int64_t wrappingNeg(int64_t a, int64_t /*unused*/, int64_t /*unused*/)
{
    return wrappingSub(0, a, 0);
}

int64_t truncatingDiv(int64_t a, int64_t b, int64_t /*unused*/)
{
    if (b == 0)
        return 0;
    return b == -1 ? wrappingNeg(a, 0, 0) : a / b;
}

// Min and Max keep a NaN from either side.
constexpr auto smaller = [](auto a, auto b, auto) { return b < a || std::isnan(b) ? b : a; };
constexpr auto larger = [](auto a, auto b, auto) { return a < b || std::isnan(b) ? b : a; };
constexpr auto equal = [](auto a, auto b, auto) -> decltype(a) { return a == b; };
constexpr auto less = [](auto a, auto b, auto) -> decltype(a) { return a < b; };
constexpr auto choose = [](auto condition, auto a, auto b) { return condition != 0 ? a : b; };

// A vector condition must be as wide as what it chooses between.
constexpr const char* selectExpression = "WIDE(convert_{3})({0}) != ({3})0 ? {1} : {2}";

} // namespace

const OpInfo& infoOf(Op op)
{
    static const std::map<Op, OpInfo> table = {
        {Op::Cast, {"cast", 1, "{0}", "{0}", nullptr, nullptr}},
        {Op::Bitcast, {"bitcast", 1, "{0}", "{0}", nullptr, nullptr}},
        {Op::Neg, {"neg", 1, "-{0}", "-{0}", [](double a, double, double) { return -a; }, wrappingNeg}},
        {Op::Abs, {"abs", 1, "fabs({0})", "abs({0})", nullptr, nullptr}},
        {Op::Floor,
         {"floor", 1, "floor({0})", nullptr, [](double a, double, double) { return std::floor(a); }, nullptr}},
        {Op::Ceil, {"ceil", 1, "ceil({0})", nullptr, [](double a, double, double) { return std::ceil(a); }, nullptr}},
        {Op::Round, {"round", 1, "rint({0})", nullptr, nullptr, nullptr}},
        {Op::Sqrt, {"sqrt", 1, "sqrt({0})", nullptr, [](double a, double, double) { return std::sqrt(a); }, nullptr}},
        {Op::Exp, {"exp", 1, "exp({0})", nullptr, nullptr, nullptr}},
        {Op::Log, {"log", 1, "log({0})", nullptr, nullptr, nullptr}},
        {Op::Erf, {"erf", 1, "erf({0})", nullptr, nullptr, nullptr}},
        {Op::Tanh, {"tanh", 1, "tanh({0})", nullptr, nullptr, nullptr}},
        {Op::Sigmoid, {"sigmoid", 1, "sigmoid_{3}({0})", nullptr, nullptr, nullptr}},
        {Op::Add, {"add", 2, "{0} + {1}", "{0} + {1}", [](double a, double b, double) { return a + b; }, wrappingAdd}},
        {Op::Sub, {"sub", 2, "{0} - {1}", "{0} - {1}", [](double a, double b, double) { return a - b; }, wrappingSub}},
        {Op::Mul, {"mul", 2, "{0} * {1}", "{0} * {1}", [](double a, double b, double) { return a * b; }, wrappingMul}},
        {Op::Div,
         {"div", 2, "{0} / {1}", "{0} / {1}", [](double a, double b, double) { return a / b; }, truncatingDiv}},
        {Op::Pow, {"pow", 2, "pow({0}, {1})", nullptr, nullptr, nullptr}},
        {Op::Min, {"min", 2, "SMALLER({0}, {1})", "min({0}, {1})", smaller, smaller}},
        {Op::Max, {"max", 2, "LARGER({0}, {1})", "max({0}, {1})", larger, larger}},
        {Op::Equal, {"equal", 2, "{0} == {1}", "{0} == {1}", equal, equal}},
        {Op::Less, {"less", 2, "{0} < {1}", "{0} < {1}", less, less}},
        {Op::Select, {"select", 3, selectExpression, selectExpression, choose, choose}},
    };
    return table.at(op);
}

} // namespace xmclrt::ir
