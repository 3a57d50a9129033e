#include "ir/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>

namespace xmclrt {
namespace {

namespace fs = std::filesystem;

bool writeAll(int descriptor, const std::vector<std::string_view>& pieces)
{
    for (std::string_view rest : pieces)
        while (!rest.empty())
        {
            const ssize_t written = write(descriptor, rest.data(), rest.size());
            if (written < 0 && errno != EINTR)
                return false;
            rest.remove_prefix(std::max<ssize_t>(written, 0));
        }
    return true;
}

[[noreturn]] void failWith(int systemError)
{
    fail(ErrorCode::InvalidArgument, "{}", std::generic_category().message(systemError));
}

} // namespace

InputFile::InputFile(const fs::path& path)
{
    std::error_code error;
    size_ = fs::file_size(path, error);
    if (error)
        fail(ErrorCode::InvalidArgument, "{}; check the path", error.message());
    stream_.open(path, std::ios::binary);
    if (!stream_)
        failWith(errno);
}

std::vector<std::byte> InputFile::read(uint64_t offset, std::size_t count)
{
    std::vector<std::byte> bytes(count);
    if (!stream_.seekg(static_cast<std::streamoff>(offset))
             .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(count)))
        fail(ErrorCode::InvalidArgument, "it could not be read to its end");
    return bytes;
}

std::vector<std::byte> readFile(const fs::path& path)
{
    InputFile file(path);
    return file.read(0, file.size());
}

void replaceFile(const fs::path& path, const std::vector<std::string_view>& pieces, Keeping keeping)
{
    // Renaming would put a file in the place of a device or a pipe, or of a link to the real file.
    std::error_code ignored;
    const bool followsLink = keeping == Keeping::Document && fs::exists(path, ignored);
    if (followsLink && !fs::is_regular_file(path, ignored))
        fail(ErrorCode::InvalidArgument, "it is not a regular file");
    const fs::path target = followsLink ? fs::canonical(path, ignored) : path;

    const fs::path temporary =
        target.parent_path() / fmt::format("{}{:08x}", unfinishedFilePrefix, std::random_device()());
    const int descriptor =
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, keeping == Keeping::Document ? 0666 : 0600);
    if (descriptor < 0)
        failWith(errno);
    if (followsLink)
        fs::permissions(temporary, fs::status(target, ignored).permissions(), ignored);
    const bool isWritten = writeAll(descriptor, pieces) && (keeping != Keeping::Document || fsync(descriptor) == 0);
    if (close(descriptor) == 0 && isWritten && std::rename(temporary.c_str(), target.c_str()) == 0)
        return;
    const int reason = errno;
    fs::remove(temporary, ignored);
    failWith(reason);
}

} // namespace xmclrt
