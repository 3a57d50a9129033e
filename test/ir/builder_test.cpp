#include "device/helpers.hpp"
#include "ir/builder.hpp"

namespace xmclrt::ir {
namespace {

using device_test::failsWith;
using testing::ElementsAre;

class Building : public testing::Test, protected Builder
{
protected:
    Value floats(const Shape& shape) { return input({inputCount_++, {}}, {DType::F32, shape}); }
    Value integers(const Shape& shape, const std::vector<int64_t>& values)
    {
        return constant(HostTensor::fromIntegers({DType::I64, shape}, values));
    }

private:
    int inputCount_ = 0;
};

TEST_F(Building, ShapeArithmeticFoldsAway)
{
    const Value sizes = integers({4}, {1, 3, 9, -7});
    const Value halves = withScalar(Op::Div, gather(sizes, integers({2}, {-1, 2}), 0), 2);
    const Value scaled = cast(withScalar(Op::Mul, cast(halves, DType::F32), 1.5), DType::I64);
    EXPECT_THAT(valueOf(concat({slice(sizes, 0, 1, 2, -1), scaled}, 0)).toIntegers(), ElementsAre(3, 1, -4, 6));
}

TEST_F(Building, ReductionsOfSizesFoldInAnyType)
{
    const Value sizes = integers({2, 2}, {2, 3, 5, 7});
    EXPECT_THAT(valueOf(reduce(cast(sizes, DType::I32), {Reduce::Kind::Product, {0}})).toIntegers(),
                ElementsAre(10, 21));
    EXPECT_THAT(valueOf(reduce(cast(sizes, DType::F32), {Reduce::Kind::Min, {1}})).toFloats(), ElementsAre(2, 5));
}

TEST_F(Building, QuantizedWeightsStayBytesWhileTheyMove)
{
    const Value levels = constant(HostTensor::fromReals({DType::U8, {2, 3}}, {0, 1, 2, 253, 254, 255}));
    const Value scales = constant(HostTensor::fromReals({DType::F32, {2, 1}}, {0.5, -2}));
    const Value weights = elementwise(Op::Mul, {withScalar(Op::Sub, cast(levels, DType::F32), 2), scales});
    const Value turned = transpose(weights, {1, 0});
    EXPECT_EQ(node(turned).as<Constant>()->stored.type.dtype, DType::U8);
    EXPECT_EQ(valueOf(turned).toFloats(), (std::vector<float>{-1, -502, -0.5, -504, 0, -506}));
    EXPECT_EQ(valueOf(slice(turned, 1, 1, 1)).toFloats(), (std::vector<float>{-502, -504, -506}));
    const HostTensor held = valueOf(weights);
    EXPECT_EQ(valueOf(reshape(weights, {2, 1, 3})).data, held.data);
    EXPECT_EQ(node(elementwise(Op::Mul, {scales, weights})).as<Constant>()->stored.type.dtype, DType::U8);
    // No strides could say which scale belongs to each of these.
    EXPECT_EQ(valueOf(reshape(turned, {2, 3})).toFloats(), valueOf(turned).toFloats());
    EXPECT_EQ(valueOf(cast(weights, DType::I32)).toIntegers(), (std::vector<int64_t>{-1, 0, 0, -502, -504, -506}));
}

TEST_F(Building, WeightsAreRearrangedButNotRepeated)
{
    const Value matrix = integers({2, 3}, {1, 2, 3, 4, 5, 6});
    EXPECT_THAT(valueOf(transpose(matrix, {1, 0})).toIntegers(), ElementsAre(1, 4, 2, 5, 3, 6));
    EXPECT_FALSE(findConstant(broadcast(matrix, {1000000, 2, 3})));
}

TEST_F(Building, ViewsThatCancelLeaveNothing)
{
    const Value image = floats({2, 3, 4});
    EXPECT_EQ(transpose(transpose(image, {1, 2, 0}), {2, 0, 1}), image);
    EXPECT_EQ(reshape(reshape(image, {24}), {2, 3, 4}), image);
    EXPECT_EQ(slice(slice(image, 2, 3, 4, -1), 2, 3, 4, -1), image);
}

TEST_F(Building, CeilModeDropsAWindowThatStartsInThePadding)
{
    EXPECT_THAT(shapeOf(pool(floats({1, 1, 5, 2}), {Pool::Kind::Max, {{2, 2}, {1, 2}}, true})),
                ElementsAre(1, 1, 3, 1));
}

TEST_F(Building, MatMulTreatsVectorsAsNumPyDoes)
{
    EXPECT_THAT(shapeOf(matmul(floats({3}), floats({2, 3, 5}))), ElementsAre(2, 5));
    EXPECT_THAT(shapeOf(matmul(floats({2, 5, 3}), floats({3}))), ElementsAre(2, 5));
    EXPECT_THAT(shapeOf(matmul(floats({3}), floats({3}))), ElementsAre());
}

TEST_F(Building, OperandsThatDoNotFitAreNamed)
{
    const Value image = floats({1, 3, 4, 4});
    const auto isRefused = [](const char* text) { return failsWith(ErrorCode::BadModel, text); };
    EXPECT_THAT([&] { elementwise(Op::Add, {image, floats({5})}); }, isRefused("1x3x4x4 and 5"));
    EXPECT_THAT([&] { elementwise(Op::Add, {image, integers({}, {1})}); }, isRefused("int64"));
    EXPECT_THAT([&] { reshape(image, {47}); }, isRefused("47"));
    EXPECT_THAT([&] { transpose(image, {0, 1, 1, 2}); }, isRefused("permutation"));
    EXPECT_THAT([&] { slice(image, 2, 1, 3, 2); }, isRefused("axis of 4"));
    EXPECT_THAT([&] { softmax(image, 4); }, isRefused("no axis 4"));
    EXPECT_THAT([&] { gather(image, integers({}, {3}), 1); }, isRefused("index 3"));
    EXPECT_THAT([&] { convolution(image, floats({8, 2, 1, 1}), {{{}, {}}, 1}); }, isRefused("8x2x1x1"));
    EXPECT_THAT([&] { pool(image, {Pool::Kind::Max, {{5}, {5}}}); }, isRefused("window of 5"));
    EXPECT_THAT([&] { broadcast(image, {1 << 30, 3, 4, 4}); }, failsWith(ErrorCode::Unsupported, "limit"));
}

TEST_F(Building, AValueFromTheDeviceIsAskedForOnceAndThenFolds)
{
    const auto doubledSize = [](Builder& builder) {
        const Value size = builder.elementwise(Op::Neg, {builder.input({}, {DType::I64, {}})});
        builder.valueOf(size);
        return builder.valueOf(builder.withScalar(Op::Mul, size, 2)).toIntegers();
    };
    EXPECT_THAT([&] { doubledSize(*this); }, testing::Throws<ValueNeeded>(testing::Field(&ValueNeeded::value, 1)));
    Builder informed({{1, HostTensor::fromIntegers({DType::I64, {}}, {21})}});
    EXPECT_THAT(doubledSize(informed), ElementsAre(42));
}

} // namespace
} // namespace xmclrt::ir
