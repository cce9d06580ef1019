#include "core/io/hdf5/Filters.h"

#include "core/io/hdf5/Codecs.h"
#include "core/io/hdf5/Hdf5.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <memory>
#include <mutex>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

/// libhdf5 does not tell a filter how large a chunk is, and reads that much from its result however
/// short that is. So the room to spare is kept; untouched, it costs no memory.
template <std::size_t Index>
std::size_t runCodec(unsigned flags, std::size_t optionCount, const unsigned* options,
                     std::size_t bytes, std::size_t* capacity, void** buffer) noexcept try {
    if ((flags & H5Z_FLAG_REVERSE) == 0)
        return 0;
    constexpr std::size_t most = std::numeric_limits<unsigned>::max();
    for (std::size_t room = std::clamp<std::size_t>(4 * bytes, 1 << 20, most);;) {
        std::unique_ptr<void, decltype(&H5free_memory)> plain(H5allocate_memory(room, false),
                                                              H5free_memory);
        if (!plain)
            return 0;
        const std::size_t size = codecs[Index].unpack(
            {static_cast<const std::byte*>(*buffer), bytes}, {options, optionCount},
            {static_cast<std::byte*>(plain.get()), room});
        if (size == 0 || (size > room && room == most))
            return 0;
        if (size <= room) {
            H5free_memory(std::exchange(*buffer, plain.release()));
            *capacity = room;
            return size;
        }
        room = std::min(size, most);
    }
} catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
    return 0;
}

template <std::size_t... Index>
void registerCodecs(std::index_sequence<Index...> /*indices*/) {
    for (const H5Z_class2_t& filter :
         {H5Z_class2_t{H5Z_CLASS_T_VERS, codecs[Index].filter, 0, 1, nullptr, nullptr, nullptr,
                       runCodec<Index>}...}) {
        if (filter.id >= H5Z_FILTER_RESERVED) // libhdf5's own cannot be replaced.
            check(H5Zregister(&filter));
    }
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
        registerCodecs(std::make_index_sequence<codecs.size()>());
        appendPluginFolder();
    });
}

} // namespace lloydscope::hdf5
