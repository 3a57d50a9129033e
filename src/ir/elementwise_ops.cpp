#include "ir/elementwise_ops.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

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

int64_t truncatingRemainder(int64_t a, int64_t b, int64_t /*unused*/)
{
    return b == 0 || b == -1 ? 0 : a % b;
}

int64_t wrappingAbs(int64_t a, int64_t /*unused*/, int64_t /*unused*/)
{
    return a < 0 ? wrappingNeg(a, 0, 0) : a;
}

template <double (*function)(double)>
double ofFirst(double a, double /*unused*/, double /*unused*/)
{
    return function(a);
}

template <double (*function)(double, double)>
double ofFirstTwo(double a, double b, double /*unused*/)
{
    return function(a, b);
}

constexpr auto bitAnd = [](int64_t a, int64_t b, int64_t) { return a & b; };
constexpr auto bitOr = [](int64_t a, int64_t b, int64_t) { return a | b; };
constexpr auto bitXor = [](int64_t a, int64_t b, int64_t) { return a ^ b; };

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
    // A CPU traps on dividing by zero, and on dividing the lowest integer by -1. For both, the product is the answer.
    static const std::string mayTrap = "((({1} == ({3})0) | ({1} == ({3})-1)) & ({1} < ({3})1))";
    static const std::string safeDivisor = "(" + mayTrap + " ? ({3})1 : {1})";
    static const std::string quotient = mayTrap + " ? {0} * {1} : {0} / " + safeDivisor;
    static const std::string remainder = "{0} % " + safeDivisor;

    static const std::map<Op, OpInfo> table = {
        {Op::Cast, {"cast", 1, "{0}", "{0}", nullptr, nullptr}},
        {Op::Bitcast, {"bitcast", 1, "{0}", "{0}", nullptr, nullptr}},
        {Op::Neg, {"neg", 1, "-{0}", "-{0}", [](double a, double, double) { return -a; }, wrappingNeg}},
        {Op::Abs, {"abs", 1, "fabs({0})", "abs({0})", ofFirst<std::fabs>, wrappingAbs}},
        {Op::Floor, {"floor", 1, "floor({0})", nullptr, ofFirst<std::floor>, nullptr}},
        {Op::Ceil, {"ceil", 1, "ceil({0})", nullptr, ofFirst<std::ceil>, nullptr}},
        {Op::Round, {"round", 1, "rint_{3}({0})", nullptr, ofFirst<std::rint>, nullptr}},
        {Op::Sqrt, {"sqrt", 1, "sqrt({0})", nullptr, ofFirst<std::sqrt>, nullptr}},
        {Op::Exp, {"exp", 1, "exp({0})", nullptr, ofFirst<std::exp>, nullptr}},
        {Op::Log, {"log", 1, "log({0})", nullptr, ofFirst<std::log>, nullptr}},
        {Op::Erf, {"erf", 1, "erf_{3}({0})", nullptr, nullptr, nullptr}},
        {Op::Tanh, {"tanh", 1, "tanh_{3}({0})", nullptr, nullptr, nullptr}},
        {Op::Sigmoid, {"sigmoid", 1, "sigmoid_{3}({0})", nullptr, nullptr, nullptr}},
        {Op::Sin, {"sin", 1, "sin({0})", nullptr, ofFirst<std::sin>, nullptr}},
        {Op::Cos, {"cos", 1, "cos({0})", nullptr, ofFirst<std::cos>, nullptr}},
        {Op::Tan, {"tan", 1, "tan({0})", nullptr, nullptr, nullptr}},
        {Op::Asin, {"asin", 1, "asin({0})", nullptr, nullptr, nullptr}},
        {Op::Acos, {"acos", 1, "acos({0})", nullptr, nullptr, nullptr}},
        {Op::Atan, {"atan", 1, "atan({0})", nullptr, nullptr, nullptr}},
        {Op::Sinh, {"sinh", 1, "sinh({0})", nullptr, nullptr, nullptr}},
        {Op::Cosh, {"cosh", 1, "cosh({0})", nullptr, nullptr, nullptr}},
        {Op::Asinh, {"asinh", 1, "asinh({0})", nullptr, nullptr, nullptr}},
        {Op::Acosh, {"acosh", 1, "acosh({0})", nullptr, nullptr, nullptr}},
        {Op::Atanh, {"atanh", 1, "atanh({0})", nullptr, nullptr, nullptr}},
        {Op::Add, {"add", 2, "{0} + {1}", "{0} + {1}", [](double a, double b, double) { return a + b; }, wrappingAdd}},
        {Op::Sub, {"sub", 2, "{0} - {1}", "{0} - {1}", [](double a, double b, double) { return a - b; }, wrappingSub}},
        {Op::Mul, {"mul", 2, "{0} * {1}", "{0} * {1}", [](double a, double b, double) { return a * b; }, wrappingMul}},
        {Op::Div,
         {"div", 2, "{0} / {1}", quotient.c_str(), [](double a, double b, double) { return a / b; }, truncatingDiv}},
        {Op::Remainder,
         {"remainder", 2, "fmod_of({3}, {0}, {1})", remainder.c_str(), ofFirstTwo<std::fmod>, truncatingRemainder}},
        {Op::Pow, {"pow", 2, "pow({0}, {1})", nullptr, ofFirstTwo<std::pow>, nullptr}},
        {Op::BitAnd, {"bitwise and", 2, nullptr, "{0} & {1}", nullptr, bitAnd}},
        {Op::BitOr, {"bitwise or", 2, nullptr, "{0} | {1}", nullptr, bitOr}},
        {Op::BitXor, {"bitwise xor", 2, nullptr, "{0} ^ {1}", nullptr, bitXor}},
        {Op::ShiftLeft, {"left shift", 2, nullptr, "{0} << {1}", nullptr, nullptr}},
        {Op::ShiftRight, {"right shift", 2, nullptr, "{0} >> {1}", nullptr, nullptr}},
        {Op::Min, {"min", 2, "smaller_{3}({0}, {1})", "min({0}, {1})", smaller, smaller}},
        {Op::Max, {"max", 2, "larger_{3}({0}, {1})", "max({0}, {1})", larger, larger}},
        {Op::Equal, {"equal", 2, "{0} == {1}", "{0} == {1}", equal, equal}},
        {Op::Less, {"less", 2, "{0} < {1}", "{0} < {1}", less, less}},
        {Op::Select, {"select", 3, selectExpression, selectExpression, choose, choose}},
    };
    return table.at(op);
}

} // namespace xmclrt::ir
