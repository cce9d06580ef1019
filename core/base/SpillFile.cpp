#include "core/base/SpillFile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

namespace lloydscope {

int openNamelessFile() {
    // /tmp is memory on many systems.
    const char* folder = std::getenv("TMPDIR");
    std::string name = std::string(folder && *folder ? folder : "/var/tmp") + "/lloydscope-XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0)
        unlink(name.c_str());
    return descriptor;
}

SpillFile::Region::~Region() {
    munmap(m_address, m_bytes);
}

void SpillFile::Region::release() const {
    madvise(m_address, m_bytes, MADV_DONTNEED);
}

SpillFile::SpillFile() : m_descriptor(openNamelessFile()) {}

SpillFile::~SpillFile() {
    if (m_descriptor >= 0)
        close(m_descriptor);
}

std::unique_ptr<SpillFile::Region>
SpillFile::add(const std::vector<std::span<const std::byte>>& parts) {
    const auto page = std::size_t(sysconf(_SC_PAGESIZE));
    const std::size_t start = (m_size + page - 1) / page * page;
    std::size_t end = start;
    for (std::span<const std::byte> rest : parts) {
        while (!rest.empty()) {
            const ssize_t written = pwrite(m_descriptor, rest.data(), rest.size(), off_t(end));
            if (written < 0 && errno == EINTR)
                continue;
            if (written <= 0)
                return nullptr;
            rest = rest.subspan(written);
            end += written;
        }
    }
    void* address = mmap(nullptr, end - start, PROT_READ, MAP_SHARED, m_descriptor, off_t(start));
    if (address == MAP_FAILED)
        return nullptr;
    m_size = end;
    return std::make_unique<Region>(address, end - start);
}

} // namespace lloydscope
