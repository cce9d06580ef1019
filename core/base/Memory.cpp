#include "core/base/Memory.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>
#include <optional>

namespace lloydscope {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
/// Asking how much memory is free takes longer than allocating fewer bytes than this.
constexpr double worthAsking = 16 << 20;

/// The number after the word `key` in a kernel statistics file; with no key, its first number.
std::optional<double> readNumber(const std::filesystem::path& file, std::string_view key = {}) {
    std::ifstream stream(file);
    for (std::string word; !key.empty() && word != key;) {
        if (!(stream >> word))
            return std::nullopt;
    }
    double number = 0;
    return stream >> number ? std::optional(number) : std::nullopt;
}

/// The file names of one version of control groups.
struct GroupFiles {
    const char* root;
    /// Beyond the one a process is killed; beyond the other, if any, it is slowed to a crawl.
    const char* limit;
    const char* throttle;
    const char* usage;
    const char* activeCache;
    const char* inactiveCache;
};

double freeInGroup(const std::string& root, const GroupFiles& files, std::filesystem::path group) {
    double least = unlimited;
    for (;; group = group.parent_path()) {
        const auto folder = (root + files.root) / group.relative_path();
        double limit = readNumber(folder / files.limit).value_or(unlimited);
        if (files.throttle != nullptr)
            limit = std::min(limit, readNumber(folder / files.throttle).value_or(unlimited));
        if (limit < unlimited) {
            const auto statistics = folder / "memory.stat";
            const double cache = readNumber(statistics, files.activeCache).value_or(0) +
                                 readNumber(statistics, files.inactiveCache).value_or(0);
            least = std::min(least, limit - readNumber(folder / files.usage).value_or(0) + cache);
        }
        if (!group.has_relative_path())
            return least;
    }
}

double freeInGroups(const std::string& root) {
    constexpr GroupFiles version1{
        "/sys/fs/cgroup/memory", "memory.limit_in_bytes", nullptr,
        "memory.usage_in_bytes", "total_active_file",     "total_inactive_file"};
    constexpr GroupFiles version2{"/sys/fs/cgroup", "memory.max",  "memory.high",
                                  "memory.current", "active_file", "inactive_file"};
    double least = unlimited;
    std::ifstream stream(root + "/proc/self/cgroup");
    for (std::string line; std::getline(stream, line);) {
        // The name of a group may have colons too.
        const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
        if (line.starts_with("0::"))
            least = std::min(least, freeInGroup(root, version2, group));
        else if (line.find(":memory:") != std::string::npos)
            least = std::min(least, freeInGroup(root, version1, group));
    }
    return least;
}

/// `usage` is the line of the process's status that counts against the limit.
double freeUnderLimit(const std::string& root, int resource, std::string_view usage) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return unlimited;
    return double(limit.rlim_cur) -
           1024 * readNumber(root + "/proc/self/status", usage).value_or(0);
}

} // namespace

double availableMemory(const std::string& root) {
    const double system =
        1024 * readNumber(root + "/proc/meminfo", "MemAvailable:").value_or(unlimited);
    return std::max(
        0.0, std::min({system, freeInGroups(root), freeUnderLimit(root, RLIMIT_AS, "VmSize:"),
                       freeUnderLimit(root, RLIMIT_DATA, "VmData:")}));
}

void requireMemory(double bytes, const std::string& what) {
    if (bytes < worthAsking)
        return;
    if (const double available = availableMemory(); bytes > available) {
        throw Error(what + " needs " + formatBytes(bytes) + " of memory, but only " +
                    formatBytes(available) + " is free. Close other programs or use less data.");
    }
}

bool canSpare(double bytes) {
    return bytes < worthAsking || bytes < availableMemory() / 2;
}

void* allocateAligned(std::size_t bytes, std::size_t alignment) {
    if (bytes >= 2 * hugePageBytes)
        alignment = hugePageBytes;
    const std::size_t size = std::max(alignment, (bytes + alignment - 1) / alignment * alignment);
    void* memory = std::aligned_alloc(alignment, size);
    if (memory == nullptr)
        throw std::bad_alloc();
    preferHugePages(memory, size);
    return memory;
}

void preferHugePages(void* memory, std::size_t bytes) {
    // A refusal only costs time.
    if (std::align(hugePageBytes, hugePageBytes, memory, bytes) != nullptr)
        madvise(memory, bytes / hugePageBytes * hugePageBytes, MADV_HUGEPAGE);
}

} // namespace lloydscope
