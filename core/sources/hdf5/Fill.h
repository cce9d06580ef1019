#pragma once

#include "core/data/SourceInfo.h"
#include "core/io/array/Tiles.h"
#include "core/io/hdf5/Member.h"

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
    void followMappings(hid_t dataset, hid_t creation, int depth);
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

/// What a format adds to the rules for gaps.
struct GapRules {
    /// Whether the format itself makes a gap of a stored number later on; may be empty.
    std::function<bool(double)> isGap = {};
    /// The axes of the columns, if the format reads what was not written as zeros. Only rows of
    /// which nothing was written are gaps then.
    std::vector<int> zeroAxes = {};
};

/// Makes NaN of the holes and fill values in a dataset's store, unless `info` keeps them, and notes
/// them there. The result is read into floating-point targets whose values lie side by side.
std::unique_ptr<array::Store> withGaps(std::unique_ptr<array::Store> store, hid_t dataset,
                                       const std::string& field, SourceInfo& info,
                                       const GapRules& rules = {});

} // namespace lloydscope::hdf5
