#include "core/io/hdf5/Filters.h"

#include "core/io/hdf5/Hdf5.h"

#include <dlfcn.h>
#include <lzf.h>

#include <filesystem>
#include <limits>
#include <mutex>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

/// h5py's filter: a bare LZF stream. The third option, if there is one, is the size of a chunk.
std::size_t unpackLzf(unsigned flags, std::size_t optionCount, const unsigned* options,
                      std::size_t bytes, std::size_t* capacity, void** buffer) {
    if ((flags & H5Z_FLAG_REVERSE) == 0 || bytes == 0)
        return 0;
    const std::size_t chunkBytes = optionCount > 2 ? options[2] : 0;
    for (std::size_t room = chunkBytes > 0 ? chunkBytes : bytes;
         room <= std::numeric_limits<unsigned>::max(); room *= 2) {
        void* plain = H5allocate_memory(room, false);
        if (plain == nullptr)
            break;
        errno = 0;
        const std::size_t size = lzf_decompress(*buffer, unsigned(bytes), plain, unsigned(room));
        if (size > 0) {
            H5free_memory(std::exchange(*buffer, plain));
            *capacity = room;
            return size;
        }
        const bool needsRoom = errno == E2BIG;
        H5free_memory(plain);
        if (!needsRoom)
            break;
    }
    return 0;
}

/// hdf5plugin is a Python package, though its plug-ins need no Python. It lies below the folder of
/// libhdf5, wherever that has been installed.
void appendPluginFolder() {
    Dl_info library{};
    if (dladdr(reinterpret_cast<void*>(&H5open), &library) == 0)
        return;
    std::error_code absent;
    const fs::path folder = fs::canonical(library.dli_fname, absent).parent_path();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        const fs::path plugins = entry.path() / "site-packages/hdf5plugin/plugins";
        if (entry.path().filename().string().starts_with("python") &&
            fs::is_directory(plugins, absent)) {
            check(H5PLappend(plugins.c_str()));
            return;
        }
    }
}

} // namespace

void installFilters() {
    static std::once_flag once;
    std::call_once(once, [] {
        const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzfFilter, 0,        1, "lzf",
                               nullptr,          nullptr,   unpackLzf};
        check(H5Zregister(&lzf));
        appendPluginFolder();
    });
}

} // namespace lloydscope::hdf5
