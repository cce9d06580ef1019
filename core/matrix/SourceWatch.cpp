#include "core/data/SourceWatch.h"

#include "core/data/Error.h"

namespace lloydscope {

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
