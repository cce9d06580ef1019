#pragma once

#include "core/io/hdf5/Hdf5.h"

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

} // namespace lloydscope::hdf5
