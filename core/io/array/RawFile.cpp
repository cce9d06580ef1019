#include "core/io/array/RawFile.h"

#include "core/io/hdf5/Hdf5.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace lloydscope::array {
namespace {

template <typename Result>
Result checked(Result result) {
    if (result >= 0)
        return result;
    const int code = errno;
    hdf5::requireDescriptor();
    throw hdf5::Failure(std::generic_category().message(code));
}

} // namespace

RawFile::RawFile(const std::string& file)
    : m_descriptor(checked(open(file.c_str(), O_RDONLY | O_CLOEXEC))) {}

RawFile::RawFile(int descriptor) : m_descriptor(checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 0))) {}

RawFile::~RawFile() {
    close(m_descriptor);
}

std::int64_t RawFile::size() const {
    struct stat status{};
    checked(fstat(m_descriptor, &status));
    return status.st_size;
}

bool RawFile::holds(std::int64_t bytes) const {
    for (off_t end = 0; bytes > 0;) {
        const off_t start = lseek(m_descriptor, end, SEEK_DATA);
        if (start < 0)
            return errno != ENXIO && size() - end >= bytes;
        end = checked(lseek(m_descriptor, start, SEEK_HOLE));
        bytes -= end - start;
    }
    return true;
}

void RawFile::read(std::int64_t position, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = pread(m_descriptor, bytes.data(), bytes.size(), position);
        if (count < 0 && errno == EINTR)
            continue;
        if (checked(count) == 0)
            throw hdf5::Failure("the file is cut short");
        position += count;
        bytes = bytes.subspan(count);
    }
}

} // namespace lloydscope::array
