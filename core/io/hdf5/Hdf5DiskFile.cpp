#include "core/io/hdf5/Hdf5DiskFile.h"

#include "core/io/AtomicFile.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace lloydscope::hdf5 {
namespace {

/// Covers headers, indices and the unused end of a last chunk.
constexpr std::int64_t marginBytes = 4 << 20;

std::int64_t endOf(hid_t file) {
    haddr_t end = 0;
    check(H5Fget_eoa(file, &end));
    return std::int64_t(end);
}

} // namespace

DiskFile::DiskFile(const std::string& path, std::string name)
    : m_path(path), m_name(std::move(name)) {
    silence();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(access, false, true));
    m_file = Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
    m_reservedEnd = endOf(m_file);
    reserve(0);
}

void DiskFile::reserve(double bytes) {
    const std::int64_t end = endOf(m_file) + std::int64_t(bytes) + marginBytes;
    if (end <= m_reservedEnd)
        return;
    const int descriptor = open(m_path.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        refuseToWrite(m_name, errno);
    int code = EINTR;
    while (code == EINTR)
        code = posix_fallocate(descriptor, m_reservedEnd, end - m_reservedEnd);
    close(descriptor);
    if (code != 0)
        refuseToWrite(m_name, code);
    m_reservedEnd = end;
}

void DiskFile::finish() {
    if (H5Fget_obj_count(m_file, H5F_OBJ_ALL) != 1)
        throw Failure("the file is unfinished");
    // By an id of its own, since a Handle does not tell whether closing has failed.
    const hid_t last = check(H5Freopen(m_file));
    m_file = Handle();
    check(H5Fclose(last));
    const std::int64_t end = endOf(openFile(m_path));
    if (truncate(m_path.c_str(), end) != 0)
        refuseToWrite(m_name, errno);
}

} // namespace lloydscope::hdf5
