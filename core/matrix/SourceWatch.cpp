#include "core/matrix/SourceWatch.h"

#include "core/base/Error.h"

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

SourceWatch::SourceWatch(const SourceAddress& source) : SourceWatch(source.moreFiles) {
    m_files.emplace_back(source.file, stampOf(source.file));
}

SourceWatch::SourceWatch(const std::vector<std::string>& files) {
    for (const std::string& file : files)
        m_files.emplace_back(file, stampOf(file));
}

void SourceWatch::confirm() const {
    for (const auto& [file, before] : m_files) {
        const std::optional<FileStamp> now = stampOf(file);
        if (now == before)
            continue;
        throw Error(file + (!now ? " was moved or removed while it was being read. Put "
                                   "it back and try again."
                                 : " has changed while it was being read. Try again "
                                   "when no other program writes to it."));
    }
}

} // namespace lloydscope
