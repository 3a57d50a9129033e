#include "exec/probe.hpp"

#include "exec/chains.hpp"
#include "ir/builder.hpp"
#include "passes/schedule.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

using namespace ir;

constexpr int64_t side = 32;
/// The middle one both reads and writes the workspace.
constexpr int layers = 3;

/// Each layer moves every row of its input one place to the left, and round.
ir::Graph turningLayers(const TensorType& square, bool startsWithBytes)
{
    std::vector<double> turn(side * side);
    for (int64_t column = 0; column < side; ++column)
        turn[(column + 1) % side * side + column] = 1;
    Builder builder;
    const Value weights =
        builder.cast(builder.constant(HostTensor::fromReals({DType::I8, square.shape}, turn)), DType::F32);
    Value result = builder.input({}, square);
    if (startsWithBytes)
        result = builder.cast(builder.cast(result, DType::U8), DType::F32);
    for (int layer = 0; layer < layers; ++layer)
        result = builder.matmul(result, weights);
    return std::move(builder).finish({result});
}

bool turnsRows(Context& context, const Target& target, const std::string& kernel)
{
    const TensorType square{DType::F32, {side, side}};
    const Schedule schedule = passes::makeSchedule(turningLayers(square, target.device.hasByteProducts), target);
    if (target.device.hasByteProducts && std::none_of(schedule.steps.begin(), schedule.steps.end(), multipliesBytes))
        return false;
    const Blueprint blueprint = withChains(Blueprint::of(schedule, target, kernel), schedule, target);
    const int64_t alignment = target.device.baseAlignment;
    TableStore tables(Buffer::forBookkeeping(context, alignedBytes(blueprint.tables(), alignment)));
    tables.placeInOwnMemory(blueprint.tables(), context, alignment);
    Plan plan(blueprint, context, tables);

    // Bytes and halves hold these exactly.
    std::vector<float> numbers(side * side);
    std::generate(numbers.begin(), numbers.end(), [count = 0]() mutable { return static_cast<float>(count++ % 251); });
    const Buffer input = Buffer::forBookkeeping(context, square.bytes());
    const Buffer output = Buffer::forBookkeeping(context, square.bytes());
    Commands commands{context.queue()};
    writeBuffer(commands.queue, input.handle(), 0, square.bytes(), numbers.data());
    Workspace workspace(Buffer::forBookkeeping(context, plan.blockBytes().at(0)));
    workspace.use(context, commands.queue, plan.blockBytes(), [&](const Workspace::Blocks& blocks) {
        plan.enqueue(commands, {{{input.handle()}}, {{output.handle()}}}, blocks);
    });
    std::vector<float> results(numbers.size());
    readBuffer(commands.queue, output.handle(), 0, square.bytes(), results.data());
    for (auto row = numbers.begin(); row != numbers.end(); row += side)
        std::rotate(row, row + layers, row + side);
    return results == numbers;
}

} // namespace

bool passesProbe(Context& context, const Target& target, const std::string& kernel)
{
    try
    {
        return turnsRows(context, target, kernel);
    }
    catch (const Error& error)
    {
        if (error.code() == ErrorCode::OutOfMemory)
            throw;
        return false;
    }
}

} // namespace xmclrt::exec
