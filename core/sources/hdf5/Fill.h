#pragma once

#include "core/matrix/SourceInfo.h"
#include "core/sources/arrays/Store.h"
#include "core/sources/hdf5/Types.h"

#include <functional>
#include <memory>

// What libhdf5 gives where nobody has put a value. Everything here throws Failure.
namespace lloydscope::hdf5 {

/// A dataset's holes and fill values, with those of a virtual one's sources. A hole is a part that
/// has no storage, or the blank end of the chunks in which the writer stopped. Anywhere else, only
/// a fill value other than 0 shows what was never written.
class Fill {
public:
    /// One element of the dataset.
    using Element = std::vector<std::byte>;

    explicit Fill(hid_t dataset) : Fill(dataset, 0) {}

    /// Leaves only the holes that span these axes.
    void keepHolesAcross(const std::vector<int>& axes);

    bool hasHoles() const { return m_isEmpty || !m_isChunkStored.empty() || m_unmapped >= 0; }
    /// Calls `use` with the holes' parts within a box, which may have further axes after the
    /// dataset's.
    void forEachHole(const array::Box& box,
                     const std::function<void(const array::Box&)>& use) const;

    /// The fill values that are not all zeros, in a type without variable lengths.
    std::vector<Element> elements(hid_t type) const;

private:
    Fill(hid_t dataset, int depth);
    void listChunks(hid_t dataset);
    void findEnds(hid_t dataset, const array::Tiles& chunks);
    void followMappings(hid_t dataset, int depth);
    array::Box whole() const { return {array::Extent(m_extent.size(), 0), m_extent}; }
    /// A selection of all but the holes.
    Handle written() const;

    array::Extent m_extent;
    bool m_isEmpty = false;
    array::Extent m_chunk;
    std::vector<bool> m_isChunkStored; ///< Empty if all are.
    array::Extent m_ends;              ///< Of what was written, if not all chunks are stored.
    Handle m_unmapped;                 ///< A selection, if a virtual dataset has holes.
    std::vector<Handle> m_creations;   ///< The property lists that set a fill value.
};

/// A member's value in each of these elements, where that marks a gap: 0, and the values of truth
/// and other enumerations, do not.
std::vector<Annotation> fillValues(const std::vector<Fill::Element>& elements,
                                   const Member& member);

/// Records in a source's description what one of its datasets has.
void noteFill(SourceInfo& info, bool hasHoles, bool hasFillValue);

} // namespace lloydscope::hdf5
