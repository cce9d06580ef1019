#include "core/io/hdf5/Hdf5.h"

#include "core/data/Format.h"
#include "core/io/hdf5/Filters.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <sys/file.h>
#include <sys/resource.h>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseFile(const std::string& file, std::string_view cause) {
    throw Error(formatText("Cannot open {}: {}.", file, cause));
}

void requireOrdinaryFile(const std::string& file) {
    std::error_code code;
    const fs::file_status status = fs::status(file, code);
    if (status.type() == fs::file_type::not_found)
        refuseFile(file, "there is no such file. Check the name");
    if (code)
        refuseFile(file, code.message());
    if (fs::is_directory(status))
        refuseFile(file, "it is a folder. Choose an HDF5 file inside it");
    if (!fs::is_regular_file(status))
        refuseFile(file, "it is a device or a pipe. Save the data as an ordinary file first");
    if (access(file.c_str(), R_OK) != 0)
        refuseFile(file, "you have no permission to read it");
    if (fs::file_size(file, code) == 0)
        refuseFile(file, "it is empty, and so not an HDF5 file. Copy or download it again");
}

[[noreturn]] void refuseInUse(const std::string& file) {
    refuseFile(file,
               "it is in use by a program that writes to it. Close it there or, if that program "
               "crashed, run h5clear -s on the file");
}

/// libhdf5 keeps each linked file and each source of a virtual dataset open, and the usual soft
/// limit is 1,024.
void raiseDescriptorLimit() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
    setrlimit(RLIMIT_NOFILE, &limit);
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

void requireDescriptor() {
    const int descriptor = open("/", O_PATH | O_CLOEXEC);
    if (descriptor >= 0) {
        close(descriptor);
    } else if (errno == EMFILE || errno == ENFILE) {
        throw Error("The data lies in more files than a process may keep open. Raise that limit "
                    "(ulimit -n), or copy the data into fewer files.");
    }
}

Handle openFile(const std::string& file) {
    silence();
    installFilters();
    requireOrdinaryFile(file);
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

std::string absolutePath(const std::string& file) {
    std::error_code code;
    const fs::path path = fs::absolute(file, code);
    // Dropping ".." by the letter would go wrong behind a linked folder.
    const fs::path folder = fs::canonical(path.parent_path(), code);
    return code ? file : (folder / path.filename()).string();
}

std::string fileOf(hid_t object) {
    const std::string name =
        fetchText([&](char* text, std::size_t size) { return H5Fget_name(object, text, size); });
    std::error_code code;
    const fs::path path = fs::canonical(name, code);
    return code ? name : path.string();
}

std::string linkTarget(hid_t location, const std::string& path) {
    H5L_info2_t link{};
    if (H5Lget_info2(location, path.c_str(), &link, H5P_DEFAULT) < 0 ||
        (link.type != H5L_TYPE_SOFT && link.type != H5L_TYPE_EXTERNAL))
        return {};
    std::vector<char> value(link.u.val_size + 1);
    check(H5Lget_val(location, path.c_str(), value.data(), link.u.val_size, H5P_DEFAULT));
    if (link.type == H5L_TYPE_SOFT)
        return value.data();
    const char* file = nullptr;
    const char* object = nullptr;
    check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &object));
    return formatText("{}:{}", file, object);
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

} // namespace lloydscope::hdf5
