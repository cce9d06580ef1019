#include "core/data/FileStamp.h"

#include <sys/stat.h>

namespace lloydscope {
namespace {

FileStamp stampIn(const struct stat& status) {
    return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

} // namespace

std::optional<FileStamp> stampOf(const std::string& file) {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? std::optional(stampIn(status)) : std::nullopt;
}

std::optional<FileStamp> stampOf(int descriptor) {
    struct stat status{};
    return fstat(descriptor, &status) == 0 ? std::optional(stampIn(status)) : std::nullopt;
}

} // namespace lloydscope
