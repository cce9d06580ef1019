#include "core/store/Hdf5Output.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/store/AtomicFile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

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

MemoryFile::Image::~Image() {
    if (bytes != nullptr)
        munmap(bytes, capacity);
}

MemoryFile::MemoryFile() {
    // We own the memory, so that it outlasts the close. H5Fget_file_image would need a second copy.
    H5FD_file_image_callbacks_t callbacks{};
    callbacks.udata = &m_image;
    callbacks.udata_copy = [](void* image) { return image; };
    callbacks.udata_free = [](void*) -> herr_t { return 0; };
    callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; };
    callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t, void* data) {
        auto& image = *static_cast<Image*>(data);
        if (size <= image.capacity)
            return image.bytes;
        // A mapping grows without a copy, and huge pages spare one thread most of its faults.
        const std::size_t capacity =
            (size + size / 8 + hugePageBytes) / hugePageBytes * hugePageBytes;
        void* bytes = image.bytes == nullptr
                          ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                          : mremap(image.bytes, image.capacity, capacity, MREMAP_MAYMOVE);
        if (bytes == MAP_FAILED)
            return static_cast<void*>(nullptr);
        madvise(bytes, capacity, MADV_HUGEPAGE);
        image.capacity = capacity;
        return image.bytes = bytes;
    };

    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_fapl_core(access, 1 << 20, false));
    check(H5Pset_file_image_callbacks(access, &callbacks));
    // The 1.8 format has checksums on its metadata, and attributes of any size.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_obj_track_times(creation, false));
    // Open files need distinct names, and with the slash no file on a disk is opened by mistake.
    static std::atomic<std::uint64_t> serial = 0;
    const std::string name = formatText("lloydscope-memory-{}/", ++serial);
    m_file = Handle(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, creation, access));
}

std::string_view MemoryFile::finish() {
    check(H5Fflush(m_file, H5F_SCOPE_LOCAL));
    const std::size_t size = check(H5Fget_file_image(m_file, nullptr, 0));
    if (H5Fget_obj_count(m_file, H5F_OBJ_ALL) != 1 || size > m_image.capacity)
        throw Failure("the file is unfinished");
    m_file = Handle();
    return {static_cast<const char*>(m_image.bytes), size};
}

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
