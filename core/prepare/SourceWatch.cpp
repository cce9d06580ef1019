#include "core/prepare/SourceWatch.h"

#include "core/data/Error.h"

#include <sys/stat.h>

namespace lloydscope::prepare {

SourceWatch::SourceWatch(const SourceAddress& source) {
    m_files.emplace_back(source.file, stampOf(source.file));
    for (const std::string& file : source.moreFiles)
        m_files.emplace_back(file, stampOf(file));
}

SourceWatch::Stamp SourceWatch::stampOf(const std::string& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0)
        return {};
    return {std::int64_t(status.st_ino), status.st_size, status.st_mtim.tv_sec,
            status.st_mtim.tv_nsec};
}

void SourceWatch::confirm() const {
    for (const auto& [file, before] : m_files) {
        const Stamp now = stampOf(file);
        if (now == before)
            continue;
        throw Error(file + (now == Stamp() ? " was moved or removed while it was being read. Put "
                                             "it back and try again."
                                           : " has changed while it was being read. Try again "
                                             "when no other program writes to it."));
    }
}

} // namespace lloydscope::prepare
