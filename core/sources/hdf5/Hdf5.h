#pragma once

#include "core/sources/FileFormat.h"
#include "core/sources/arrays/Store.h"

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#ifndef H5_HAVE_THREADSAFE
#error "Lloydscope calls HDF5 from several threads, and needs its thread-safe build."
#endif

// A thin layer over libhdf5, for sources, stored files and exports.
namespace lloydscope::hdf5 {

/// Stops libhdf5 from printing its errors. The setting is per thread, so every way in calls this.
void silence();

/// The innermost cause of this thread's last failed call.
std::string lastCause();

/// Throws Failure for a negative result.
template <typename Result>
Result check(Result result) {
    if (result >= 0)
        return result;
    requireDescriptor();
    throw Failure(lastCause());
}

/// Owns an id of any kind.
class Handle {
public:
    Handle() = default;
    /// Throws Failure if the call that gave `id` failed.
    explicit Handle(hid_t id) : m_id(check(id)) {}
    /// One more owner of an id.
    static Handle share(hid_t id) {
        check(H5Iinc_ref(id));
        return Handle(id);
    }
    Handle(Handle&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(m_id, other.m_id);
        return *this;
    }
    ~Handle() {
        if (m_id >= 0)
            H5Idec_ref(m_id);
    }

    operator hid_t() const { return m_id; }

private:
    hid_t m_id = H5I_INVALID_HID;
};

/// The text that `get(buffer, size)` gives, which returns the length and takes a null buffer.
template <typename Get>
std::string fetchText(const Get& get) {
    std::string text(check(get(nullptr, 0)), '\0');
    check(get(text.data(), text.size() + 1));
    return text;
}

/// Opens a file read-only, without locking it. Throws Error with the cause and a remedy.
Handle openFile(const std::string& file);

/// Throws Error if a program has one of these files open for writing. Those in SWMR mode pass, and
/// are returned: links and virtual datasets reach such a file only while it is open.
std::vector<Handle> requireNoWriter(const std::vector<std::string>& files);

/// The file that holds an object, with symbolic links resolved.
std::string fileOf(hid_t object);

/// The folder that one entry of an HDF5_..._PREFIX variable names. A leading "${ORIGIN}" stands for
/// `origin`, the folder of the file that refers to another.
std::filesystem::path prefixFolder(std::string prefix, const std::filesystem::path& origin);
/// Those of all entries of such a variable.
std::vector<std::filesystem::path> prefixFolders(const char* variable,
                                                 const std::filesystem::path& origin);

inline bool isDataset(hid_t object) {
    return H5Iget_type(object) == H5I_DATASET;
}

inline bool isGroup(hid_t object) {
    return H5Iget_type(object) == H5I_GROUP;
}

inline Handle typeOf(hid_t dataset) {
    return Handle(H5Dget_type(dataset));
}

/// The list of a dataset's creation properties.
inline Handle creationOf(hid_t dataset) {
    return Handle(H5Dget_create_plist(dataset));
}

/// How many elements a dataset has.
std::int64_t elementCount(hid_t dataset);

/// A dataset's extent; empty for a single value. A dataset without a dataspace gives {0}.
std::vector<hsize_t> extentOf(hid_t dataset);

/// A dataspace of this extent; a scalar one if that is empty.
Handle makeSpace(const std::vector<hsize_t>& extent);

/// Selects a box in a dataspace, or combines it with what is selected.
void selectBox(hid_t space, const array::Box& box, H5S_seloper_t operation = H5S_SELECT_SET);

inline array::Extent signedExtent(const std::vector<hsize_t>& extent) {
    return {extent.begin(), extent.end()};
}

/// As a double, since it may overflow any integer.
template <typename Length>
double productOf(const std::vector<Length>& extent) {
    double product = 1;
    for (const Length length : extent)
        product *= double(length);
    return product;
}

} // namespace lloydscope::hdf5
