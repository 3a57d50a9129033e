#include "precomp.hpp"

#include "errors.hpp"
#include "job.hpp"
#include "params.hpp"
#include "tensor_types.hpp"
#include "xmclrt/memory_view.hpp"

#include <algorithm>

namespace cv::xmcl {
namespace {

/// Of any array in OpenCV.
constexpr int kMostAxes = 32;

Target deviceOfUMats()
{
    if (!openCVHasDevice())
        XMCL_ERROR(InvalidOperation, "OpenCV has no OpenCL device in this thread. Call useDevice() first.");
    return currentTarget();
}

size_t checkedBytes(const std::vector<int>& sizes, int type)
{
    if (sizes.empty() || sizes.size() > kMostAxes || *std::min_element(sizes.begin(), sizes.end()) < 1)
        XMCL_BAD_ARG("An array needs 1 to %d axes, each of at least one element", kMostAxes);
    xmclrt::Shape shape(sizes.begin(), sizes.end());
    shape.push_back(CV_ELEM_SIZE(type));
    return xmclrt::elementCount(shape);
}

/// A continuous UMat from the buffer's start, which retains it.
UMat umatOver(const xmclrt::Buffer& buffer, const std::vector<int>& sizes, int type)
{
    // convertFromBuffer makes only a matrix of whole rows, and reshape() only checks that the element count stays.
    UMat umat;
    ocl::convertFromBuffer(buffer.handle(), CV_ELEM_SIZE(type), 1, 1, type, umat);
    umat.rows = static_cast<int>(checkedBytes(sizes, type) / CV_ELEM_SIZE(type) / sizes.back());
    umat.cols = sizes.back();
    umat.step[0] = umat.cols * umat.elemSize();
    return umat.reshape(0, static_cast<int>(sizes.size()), sizes.data());
}

/// Where a foreign image ends.
size_t endOfImage(Size size, int type, size_t offset, size_t& step)
{
    const size_t rowBytes = checkedBytes({size.height, size.width}, type) / size.height;
    step = step != 0 ? step : rowBytes;
    if (step < rowBytes || step > INT_MAX || offset > INT_MAX || (step | offset) % CV_ELEM_SIZE1(type) != 0)
        XMCL_BAD_ARG("The step must cover a row of %zu bytes. It and the offset must be multiples of %d, under 2 GiB.",
                     rowBytes, CV_ELEM_SIZE1(type));
    return offset + (size.height - 1) * step + rowBytes;
}

UMat imageOver(const xmclrt::Buffer& buffer, Size size, int type, size_t offset, size_t step)
{
    if (const size_t end = endOfImage(size, type, offset, step); end > buffer.bytes())
        XMCL_BAD_ARG("The image reaches to byte %zu, but the buffer has %zu", end, buffer.bytes());
    UMat image = umatOver(buffer, {size.height, size.width}, type);
    image.offset = offset;
    image.step[0] = step;
    image.updateContinuityFlag();
    if (offset != 0 || !image.isContinuous())
        image.flags |= UMat::SUBMATRIX_FLAG;
    return image;
}

/// Maps a UMat as getMat() does, but with the caller's access and through SVM where it lies in that.
class UMatMapping
{
public:
    UMatMapping(const Array& array, AccessFlag access, const Target& target)
        : umat_(array.umat()),
          // Invalidating a region would lose what lies between its rows.
          mapping_(target.context, target.queue, bufferOf(umat_, access, *target.context), umat_.offset,
                   spanInBytes(array), toRuntime(access == ACCESS_WRITE && !array.isContinuous() ? ACCESS_RW : access))
    {
        // OpenCV and xmcl then refuse to give the UMat to a kernel.
        CV_XADD(&umat_.u->refcount, 1);
    }
    UMatMapping(const UMatMapping&) = delete;
    UMatMapping& operator=(const UMatMapping&) = delete;
    ~UMatMapping() { CV_XADD(&umat_.u->refcount, -1); }

    Mat mat() const { return {umat_.dims, umat_.size.p, umat_.type(), mapping_.data(), umat_.step.p}; }

private:
    UMat umat_;
    xmclrt::Mapping mapping_;
};

class MemoryViewImpl final : public MemoryView
{
public:
    explicit MemoryViewImpl(const Mat& host)
        : tied_(host), view_(deviceOfUMats().context, host.data, host.total() * host.elemSize()),
          umat_(umatOver(view_.deviceMemory(), {host.size.p, host.size.p + host.dims}, host.type()))
    {
    }

    MemoryViewImpl(const std::vector<int>& sizes, int type)
        : view_(deviceOfUMats().context, checkedBytes(sizes, type)), umat_(umatOver(view_.deviceMemory(), sizes, type))
    {
    }

    void toDevice() override
    {
        translateErrors(CV_Func, [&] { view_.toDevice(currentTarget().queue); });
    }

    void toHost() override
    {
        translateErrors(CV_Func, [&] { view_.toHost(currentTarget().queue); });
    }

    size_t getSize() const override { return view_.bytes(); }

    Mat getMat() const override
    {
        return tied_.empty() && view_.hostPointer() ? Mat(umat_.dims, umat_.size.p, umat_.type(), view_.hostPointer())
                                                    : tied_;
    }

    UMat getUMat() const override { return umat_; }
    void* getSharedPointer() const override { return view_.sharedPointer(); }

private:
    Mat tied_;
    xmclrt::MemoryView view_;
    UMat umat_;
};

/// Calls `action` with the array as the runtime's tensor, on the host or on the device.
template <typename Action>
void withTensor(Job& job, const Array& array, AccessFlag access, Action action)
{
    const TensorLayout layout = layoutOf(array, std::nullopt);
    const xmclrt::TensorType type{elementTypeOf(CV_MAT_DEPTH(array.type())), layout.shape};
    if (array.onDevice())
        action(xmclrt::DeviceTensor{type, job.hold(array.umat(), access), array.umat().offset, layout.strides});
    else
        action(xmclrt::HostArray{type, array.mat().data, layout.strides});
}

} // namespace

bool useSVM(UMatUsageFlags usageFlags)
{
    return (usageFlags & USAGE_ALLOCATE_SHARED_MEMORY) != 0 && openCVHasDevice() &&
           translateErrors(CV_Func, [] { return bestSharing(*currentTarget().context) != xmclrt::Sharing::Pinned; });
}

UMat createSharedUMat(Size size, int type)
{
    return createSharedUMat(std::vector<int>{size.height, size.width}, type);
}

UMat createSharedUMat(const std::vector<int>& sizes, int type)
{
    return translateErrors(CV_Func, [&] {
        const size_t bytes = checkedBytes(sizes, type);
        if (!openCVHasDevice())
            return UMat(static_cast<int>(sizes.size()), sizes.data(), type);
        return umatOver(xmclrt::Buffer::shared(currentTarget().context, bytes), sizes, type);
    });
}

HostView::HostView(const UMat& umat, AccessFlag access)
{
    const Array array(umat);
    if (!array.onDevice() || umat.u->tempUMat() || isOpenCVSvm(umat))
    {
        mapping_ = std::make_shared<UMat>(umat);
        mat_ = umat.getMat(access);
        return;
    }
    const auto mapping =
        translateErrors(CV_Func, [&] { return std::make_shared<UMatMapping>(array, access, currentTarget()); });
    mapping_ = mapping;
    mat_ = mapping->mat();
}

HostView::~HostView() = default;

UMat wrapBuffer(void* buffer, Size size, int type, size_t offset, size_t step)
{
    return translateErrors(CV_Func, [&] {
        deviceOfUMats();
        return imageOver(xmclrt::Buffer::adopt(static_cast<cl_mem>(buffer)), size, type, offset, step);
    });
}

UMat wrapSVM(void* block, Size size, int type, size_t offset, size_t step)
{
    return translateErrors(CV_Func, [&] {
        const size_t bytes = endOfImage(size, type, offset, step);
        return imageOver(xmclrt::Buffer::overSvm(*deviceOfUMats().context, block, bytes), size, type, offset, step);
    });
}

void copyArray(InputArray src, InputOutputArray dst)
{
    const Array from(src);
    const Array to(dst);
    translateErrors(CV_Func, [&] {
        xmclrt::BufferPool noScratch;
        Job job(currentTarget(), noScratch);
        withTensor(job, from, ACCESS_READ, [&](const auto& source) {
            withTensor(job, to, ACCESS_WRITE, [&](const auto& destination) {
                if (source.type != destination.type)
                    XMCL_BAD_ARG("Cannot copy an array of %s to one of %s", toString(source.type).c_str(),
                                 toString(destination.type).c_str());
                if constexpr (std::is_same_v<decltype(source), const xmclrt::HostArray&> &&
                              std::is_same_v<decltype(destination), const xmclrt::HostArray&>)
                    from.mat().reshape(1).copyTo(to.mat().reshape(1));
                else
                    xmclrt::copyTensor(job.queue(), source, destination);
            });
        });
    });
}

MemoryView::~MemoryView() = default;

Ptr<MemoryView> MemoryView::tie(const Mat& host)
{
    if (host.empty() || !host.isContinuous())
        XMCL_BAD_ARG("A view can be tied only to a Mat that is continuous and not empty");
    return translateErrors(CV_Func, [&] { return makePtr<MemoryViewImpl>(host); });
}

Ptr<MemoryView> MemoryView::createShared(const std::vector<int>& sizes, int type)
{
    return translateErrors(CV_Func, [&] { return makePtr<MemoryViewImpl>(sizes, type); });
}

} // namespace cv::xmcl
