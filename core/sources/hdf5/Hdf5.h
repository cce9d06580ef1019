#pragma once

#include "core/data/Error.h"

#include <hdf5.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#ifndef H5_HAVE_THREADSAFE
#error "Lloydscope calls HDF5 from several threads, and needs its thread-safe build."
#endif

// A thin layer over libhdf5, for core/io alone.
namespace lloydscope::hdf5 {

/// A cause, as a phrase without a full stop. Whoever knows the file and the dataset catches it and
/// throws an Error.
class Failure : public Error {
public:
    using Error::Error;
};

/// Stops libhdf5 from printing its errors. The setting is per thread, so every way in calls this.
void silence();

/// The innermost cause of this thread's last failed call.
std::string lastCause();

/// Throws Error if the process can open no further file. libhdf5 reports that as damage or as a
/// broken link, or fills in what it could not read.
void requireDescriptor();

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

std::string absolutePath(const std::string& file);

/// The file that holds an object, with symbolic links resolved.
std::string fileOf(hid_t object);

/// Where a soft or external link points: "/a" or "other.h5:/a". Empty for anything else.
std::string linkTarget(hid_t location, const std::string& path);

/// A dataset's extent; empty for a single value. A dataset without a dataspace gives {0}.
std::vector<hsize_t> extentOf(hid_t dataset);

/// A dataspace of this extent; a scalar one if that is empty.
Handle makeSpace(const std::vector<hsize_t>& extent);

} // namespace lloydscope::hdf5
