#pragma once

#include "kernels/kernel_writer.hpp"

#include <optional>

namespace xmclrt::kernels {

/// A 1-D or 2-D convolution, or a matrix product, with constant weights: one view of them for all the fast kernels.
/// The output's rows are pixels and its columns are filters; each filter sums over taps and channels.
struct Layer
{
    /// One spatial axis of the input.
    struct Axis
    {
        ir::WindowAxis window;
        int64_t length = 1;
        int64_t stride = 0;
        /// Its place in the output's shape, or -1 if the layer has no such axis.
        int outputAxis = -1;
    };

    ir::Operand input;
    /// Which axis of the input holds the channels, and of the output the filters.
    int channelAxis = 1;
    Axis down;
    Axis across;
    int64_t groups = 1;
    /// These two count within one group.
    int64_t channels = 1;
    int64_t filters = 1;
    int64_t pixels = 1;

    HostTensor weights;
    /// In the order filter, channel, down, across.
    ir::Addressing weightAddressing;
    int64_t weightGroupStride = 0;

    /// The pixels to choose a tile for. Where sizes may change, all small layers get one tile and all large ones
    /// another, and so do their programs.
    int64_t usualPixels(const ir::Target& target) const
    {
        return target.pinsSizes ? pixels : pixels > 16384 ? 65536 : 2048;
    }
    int64_t taps() const { return down.window.size * across.window.size; }
    bool isDepthwise() const { return groups > 1 && channels == 1 && filters == 1; }
};

std::optional<Layer> layerOf(const Job& job);

/// The strides of a matrix product's two operands, with their leading axes broadcast to the output's.
std::pair<Strides, Strides> factorStrides(const Job& job);

/// Starts a matrix product's kernel with the operands `left` and `right`, their depth strides, MATRIX_ROWS and DEPTH.
KernelWriter startProductKernel(const Job& job, const Matrix& matrix);

/// Starts a kernel with the macros that common/window.cl needs.
KernelWriter startLayerKernel(const Job& job, const Layer& layer, int lanes);

/// Weights as panels of a few filters each. Within a panel, depth counts through the taps and then the channels.
struct Packing
{
    int64_t panelFilters = 1;
    /// Each tap's channels, and then the whole depth, are padded with zeros to these multiples.
    int64_t channelMultiple = 1;
    int64_t depthMultiple = 1;
    DType dtype = DType::F32;
    /// Each filter has this many weights in a row. It divides `channelMultiple`.
    int64_t depthRun = 1;
    /// Otherwise filters with such runs come in the order that tensor cores want.
    bool keepsFilterOrder = false;
    /// Depth counts through the channels and then the taps instead.
    bool putsTapsLast = false;

    int64_t placeInPanel(int64_t filter) const;
    int64_t paddedChannels(const Layer& layer) const { return ir::roundUp(layer.channels, channelMultiple); }
    int64_t depth(const Layer& layer) const { return ir::roundUp(layer.taps() * paddedChannels(layer), depthMultiple); }
    int64_t panelsPerGroup(const Layer& layer) const { return ir::divideUp(layer.filters, panelFilters); }
};

/// Defines the table `zeros`, which taps in the padding can read.
void addZeros(KernelWriter& writer, DType dtype, int64_t count);

/// Defines the table `weights`, PANEL_FILTERS, PANELS_PER_GROUP, PANEL_DEPTH and PADDED_CHANNELS.
void addPackedWeights(KernelWriter& writer, const Layer& layer, const Packing& packing);

} // namespace xmclrt::kernels
