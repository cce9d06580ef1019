#pragma once

#include "core/sources/hdf5/Hdf5.h"

#include <functional>
#include <optional>

// Virtual datasets, which map parts of others, their sources. Everything here throws Failure.
namespace lloydscope::hdf5 {

/// Sources that lie deeper are taken for a loop.
constexpr int deepestSource = 16;

/// The patterns that name the source of one mapping.
struct Mapping {
    std::string file;
    std::string path;
};

/// From a dataset's creation properties. None unless it is virtual.
std::vector<Mapping> mappingsOf(hid_t creation);

inline bool isVirtual(hid_t dataset) {
    return H5Pget_layout(creationOf(dataset)) == H5D_VIRTUAL;
}

/// A virtual dataset's name for a source, from a pattern in which "%b" counts from 0 and "%%" is
/// "%".
std::string numbered(const std::string& pattern, int block);

inline bool isNumbered(const std::string& pattern) {
    return numbered(pattern, 0) != numbered(pattern, 1);
}

/// None if it is missing or unreadable.
std::optional<Handle> openVirtualSource(hid_t dataset, const std::string& file,
                                        const std::string& path);

/// Joins selections of like size, since joining them one by one takes quadratic time.
class SelectionUnion {
public:
    explicit SelectionUnion(array::Extent extent) : m_extent(std::move(extent)) {}

    void add(Handle part);
    void add(const array::Box& box);
    /// A selection of all that was not added.
    Handle complement() const;

private:
    array::Extent m_extent;
    std::vector<Handle> m_parts;
    std::size_t m_added = 0;
};

/// What has been written of a source.
struct WrittenPart {
    array::Extent extent; ///< Empty for a single value, which has no selection.
    Handle selection;
    bool hasHoles = false;
};

/// A selection of what no written part of a source is mapped to; an invalid id if that is nothing.
/// `examine` is asked once about each source, and gives none for one without values.
Handle unmappedPart(hid_t dataset, const array::Extent& extent,
                    const std::function<std::optional<WrittenPart>(hid_t source)>& examine);

} // namespace lloydscope::hdf5
