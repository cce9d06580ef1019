#pragma once

#include "core/sources/hdf5/Hdf5.h"

#include <string_view>

namespace lloydscope::hdf5 {

/// A new file that is put together in memory. On a full disk libhdf5 can no longer close a file,
/// and crashes when the program ends; bytes that we write ourselves just fail. Throws Failure.
class MemoryFile {
public:
    MemoryFile();
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    operator hid_t() const { return m_file; }

    /// Closes the file, in which nothing may be open any more. The bytes live as long as this does.
    std::string_view finish();

private:
    struct Image {
        void* bytes = nullptr;
        std::size_t capacity = 0;
        ~Image();
    };

    Image m_image;
    Handle m_file;
};

/// A temporary file that libhdf5 adds to, for what is too large for a MemoryFile. libhdf5 only ever
/// writes into space that was reserved before, so it can always close the file.
/// Throws Failure, or Error for a disk that is full.
class DiskFile {
public:
    /// `path` is an HDF5 file already. Errors call it `name`.
    DiskFile(const std::string& path, std::string name);

    operator hid_t() const { return m_file; }

    /// Makes room for this many bytes more, and for the metadata that goes with them.
    void reserve(double bytes);
    /// Closes the file, in which nothing may be open any more, and gives back the unused room.
    void finish();

private:
    std::string m_path;
    std::string m_name;
    Handle m_file;
    std::int64_t m_reservedEnd = 0;
};

} // namespace lloydscope::hdf5
