#include "core/sources/hdf5/Hdf5.h"

#include "core/base/Text.h"
#include "core/sources/hdf5/Filters.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <sys/file.h>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseFile(const std::string& file, std::string_view cause) {
    throw Error(formatText("Cannot open {}: {}.", file, cause));
}

[[noreturn]] void refuseInUse(const std::string& file) {
    refuseFile(file,
               "it is in use by a program that writes to it. Close it there or, if that program "
               "crashed, run h5clear -s on the file");
}

/// The superblock's flags: 1 for a writer and 4 for SWMR. A crash leaves them, and so did old
/// releases of libhdf5, as 3.
int statusFlags(int descriptor) {
    std::array<unsigned char, 24> head{};
    for (off_t at = 0; pread(descriptor, head.data(), head.size(), at) == std::ssize(head);
         at = std::max<off_t>(512, 2 * at)) {
        if (std::memcmp(head.data(), "\211HDF", 4) == 0)
            return head[head[8] < 2 ? 20 : 11];
    }
    return 0;
}

enum class Writer { None, Flagged, Present };

/// libhdf5 heeds the flags only in its latest format. A writer that is still there also holds a
/// lock or, with locking turned off as is usual on clusters, keeps us from getting a read lease.
Writer writerOf(const std::string& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return Writer::None;
    const int flags = statusFlags(descriptor);
    bool isPresent =
        (flags & 5) == 1 && flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!isPresent && flags == 1) {
        fcntl(descriptor, F_SETSIG, SIGURG); // A broken lease would send SIGIO, which kills.
        isPresent = fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    }
    close(descriptor);
    return isPresent ? Writer::Present : flags != 0 ? Writer::Flagged : Writer::None;
}

struct Opening {
    hid_t id = H5I_INVALID_HID;
    bool isSwmr = false;
    std::string cause = {}; ///< Of a failure.

    bool mentions(const char* words) const { return cause.find(words) != cause.npos; }
    /// The newer format marks a file that is open for writing.
    bool isMarked() const { return mentions("already open for write"); }
};

Opening tryToOpen(const std::string& file) {
    // libhdf5 keeps each linked file and each source of a virtual dataset open.
    static std::once_flag raised;
    std::call_once(raised, raiseDescriptorLimit);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(access, false, true));
    Opening opening{H5Fopen(file.c_str(), H5F_ACC_RDONLY, access)};
    if (opening.id >= 0)
        return opening;
    opening.cause = lastCause();
    requireDescriptor();
    if (opening.isMarked()) {
        opening.id = H5Fopen(file.c_str(), H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, access);
        opening.isSwmr = opening.id >= 0;
    }
    return opening;
}

} // namespace

void silence() {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::string lastCause() {
    std::string cause;
    const auto take = [](unsigned, const H5E_error2_t* error, void* data) -> herr_t {
        auto& text = *static_cast<std::string*>(data);
        // The search for a plug-in leaves failures of its own beneath the real one.
        if (error->maj_num == H5E_PLUGIN || error->desc == nullptr)
            return 0;
        const std::string_view said = error->desc;
        // Each filter has its own words for damage, and some have none.
        if (said.starts_with("filter returned failure during read"))
            text = failedUnpacking;
        else if (text.empty())
            text = said;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take, &cause);
    return cause.empty() ? "unknown HDF5 error" : cause;
}

Handle openFile(const std::string& file) {
    silence();
    installFilters();
    requireReadable(file);
    const Opening opening = tryToOpen(file);
    if (opening.id >= 0)
        return Handle(opening.id);
    if (opening.isMarked() || opening.mentions("unable to lock"))
        refuseInUse(file);
    if (opening.mentions("signature not found"))
        refuseFile(file, "it is not an HDF5 file. Save the data as HDF5, with h5py for instance");
    if (opening.mentions("truncated file"))
        refuseFile(file, "it is cut short. Copy or download it again");
    refuseFile(file,
               "it is damaged or cut short (" + opening.cause + "). Copy or download it again");
}

std::vector<Handle> requireNoWriter(const std::vector<std::string>& files) {
    silence();
    std::vector<Handle> swmrFiles;
    for (const std::string& file : files) {
        if (std::error_code absent; !fs::is_regular_file(file, absent))
            continue;
        const Writer writer = writerOf(file);
        if (writer == Writer::None)
            continue;
        if (writer == Writer::Present)
            refuseInUse(file);
        const Opening opening = tryToOpen(file);
        if (opening.id < 0 && opening.isMarked())
            refuseInUse(file);
        if (opening.id < 0)
            continue;
        if (Handle handle(opening.id); opening.isSwmr)
            swmrFiles.push_back(std::move(handle));
    }
    return swmrFiles;
}

std::string fileOf(hid_t object) {
    const std::string name =
        fetchText([&](char* text, std::size_t size) { return H5Fget_name(object, text, size); });
    std::error_code code;
    const fs::path path = fs::canonical(name, code);
    return code ? name : path.string();
}

fs::path prefixFolder(std::string prefix, const fs::path& origin) {
    if (constexpr std::string_view mark = "${ORIGIN}"; prefix.starts_with(mark))
        prefix.replace(0, mark.size(), origin.string() + '/');
    return prefix;
}

std::vector<fs::path> prefixFolders(const char* variable, const fs::path& origin) {
    const char* value = std::getenv(variable);
    std::istringstream prefixes(value != nullptr ? value : "");
    std::vector<fs::path> folders;
    for (std::string prefix; std::getline(prefixes, prefix, ':');)
        folders.push_back(prefixFolder(prefix, origin));
    return folders;
}

std::int64_t elementCount(hid_t dataset) {
    return H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)));
}

std::vector<hsize_t> extentOf(hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        return {0};
    std::vector<hsize_t> extent(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
    return extent;
}

Handle makeSpace(const std::vector<hsize_t>& extent) {
    return Handle(extent.empty() ? H5Screate(H5S_SCALAR)
                                 : H5Screate_simple(int(extent.size()), extent.data(), nullptr));
}

void selectBox(hid_t space, const array::Box& box, H5S_seloper_t operation) {
    const std::vector<hsize_t> start(box.start.begin(), box.start.end());
    const std::vector<hsize_t> size(box.size.begin(), box.size.end());
    const std::vector<hsize_t> once(size.size(), 1);
    check(H5Sselect_hyperslab(space, operation, start.data(), nullptr, once.data(), size.data()));
}

} // namespace lloydscope::hdf5
