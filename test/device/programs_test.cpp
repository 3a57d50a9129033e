#include "device/disk_cache.hpp"
#include "device/helpers.hpp"
#include "layer/layer.hpp"
#include "support/scratch.hpp"

#include <fstream>
#include <future>

namespace xmclrt::device_test {
namespace {

namespace fs = std::filesystem;
namespace layer = xmcl_test::layer;
using xmcl_test::ScopedVariable;

class Programs : public testing::Test
{
protected:
    /// Runs a program in a new context, and returns how many were created from source for that.
    static int64_t sourceBuildsToAdd(int amount)
    {
        const auto context = openContext();
        layer::resetCounters();
        const int value = 10;
        EXPECT_THAT(addOnDevice(*context, Buffer::copyOf(*context, &value, sizeof value), amount),
                    testing::ElementsAre(value + amount));
        return layer::counters().programsFromSource;
    }

    fs::path onlyEntry() const
    {
        const std::vector<fs::path> entries{fs::directory_iterator(folder), fs::directory_iterator()};
        EXPECT_EQ(entries.size(), 1U);
        return entries.at(0);
    }

    xmcl_test::ScratchFolder scratch;
    fs::path folder = scratch.path() / "new" / "cache";
    ScopedVariable variable{"XMCL_CACHE_DIR", folder};
};

TEST_F(Programs, AreBuiltOnceHoweverManyThreadsAsk)
{
    const auto context = openContext();
    layer::resetCounters();
    std::vector<std::future<cl_program>> futures;
    for (const char* options : {"-DN=1", "-DN=2", "-DN=1", "-DN=2"})
        futures.push_back(
            std::async(std::launch::async, [&, options] { return context->program(addSource, options); }));

    cl_program first = futures[0].get();
    cl_program second = futures[1].get();
    EXPECT_NE(first, second);
    EXPECT_EQ(futures[2].get(), first);
    EXPECT_EQ(futures[3].get(), second);
    EXPECT_EQ(layer::counters().builds, 2);
}

TEST_F(Programs, ABuildErrorCarriesTheLogEveryTime)
{
    const auto context = openContext();
    for (int attempt = 0; attempt < 2; ++attempt)
        EXPECT_THAT([&] { context->program("kernel void f(global int* x) { *x = misspelt; }", ""); },
                    failsWith(ErrorCode::BuildFailed, "misspelt"));
}

TEST_F(Programs, ComeFromDiskForTheSameOptionsOnly)
{
    EXPECT_EQ(sourceBuildsToAdd(1), 1);
    EXPECT_EQ(sourceBuildsToAdd(1), 0);
    EXPECT_EQ(sourceBuildsToAdd(2), 1);
}

TEST_F(Programs, AreNotSharedBetweenDriverVersions)
{
    EXPECT_EQ(sourceBuildsToAdd(1), 1);
    const layer::PoseAsOpenCL12 pose;
    EXPECT_EQ(sourceBuildsToAdd(1), 1);
}

TEST_F(Programs, ADamagedEntryIsRebuiltAndReplaced)
{
    sourceBuildsToAdd(1);
    const fs::path entry = onlyEntry();
    std::fstream(entry).seekp(static_cast<std::streamoff>(fs::file_size(entry) / 2)) << "damage";
    EXPECT_EQ(sourceBuildsToAdd(1), 1);

    for (const std::uintmax_t size : {fs::file_size(entry) - 1, std::uintmax_t{3}})
    {
        fs::resize_file(entry, size);
        EXPECT_EQ(sourceBuildsToAdd(1), 1);
    }
    EXPECT_EQ(sourceBuildsToAdd(1), 0);
}

TEST_F(Programs, TheCacheIsPrivate)
{
    sourceBuildsToAdd(1);
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::status(onlyEntry()).permissions(), fs::perms::owner_read | fs::perms::owner_write);

    fs::permissions(onlyEntry(), fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(sourceBuildsToAdd(1), 1);
}

TEST_F(Programs, RunWithAnUnwritableCache)
{
    // Permissions would not stop root, but a file in the folder's place does.
    std::ofstream(folder.parent_path()) << "in the way";
    EXPECT_EQ(sourceBuildsToAdd(1), 1);
    EXPECT_EQ(sourceBuildsToAdd(1), 1);
}

TEST(DiskCache, DropsWhatHasGoneUnusedTheLongestAndNothingOfTheUsers)
{
    const xmcl_test::ScratchFolder scratch;
    const DiskCache cache(scratch.path(), 3500);
    const DiskCache::Bytes binary(1000);
    const auto key = [](char digit) { return std::string(32, digit); };
    const auto makeOld = [&](const std::string& name, int hours) {
        fs::last_write_time(scratch.path() / name, fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    for (const char digit : {'1', '2', '3'})
    {
        cache.store(key(digit), binary);
        makeOld(key(digit) + ".xmcl-program", '4' - digit);
    }
    for (const char* name : {"weights.bin", ".xmcl-0badf00d"})
    {
        std::ofstream(scratch.path() / name) << std::string(5000, 'x');
        makeOld(name, 9);
    }

    EXPECT_TRUE(cache.load(key('1')));
    cache.store(key('4'), binary);
    for (const char digit : {'1', '2', '3', '4'})
        EXPECT_EQ(cache.load(key(digit)).has_value(), digit != '2') << digit;
    EXPECT_TRUE(fs::exists(scratch.path() / "weights.bin"));
    EXPECT_FALSE(fs::exists(scratch.path() / ".xmcl-0badf00d"));
}

TEST(DiskCache, DefaultsToTheUsersCacheFolder)
{
    const ScopedVariable unchosen("XMCL_CACHE_DIR", "");
    const ScopedVariable home("HOME", "/home/user");
    const ScopedVariable invalid("XDG_CACHE_HOME", "relative");
    EXPECT_EQ(DiskCache::defaultFolder(), "/home/user/.cache/xmcl");

    const ScopedVariable caches("XDG_CACHE_HOME", "/caches");
    EXPECT_EQ(DiskCache::defaultFolder(), "/caches/xmcl");
}

} // namespace
} // namespace xmclrt::device_test
