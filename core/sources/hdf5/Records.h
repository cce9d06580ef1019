#pragma once

#include "core/io/hdf5/Fill.h"
#include "core/io/hdf5/Member.h"

#include <functional>
#include <mutex>

namespace lloydscope::hdf5 {

/// A dataset of any type as rows of members. The stored bytes are read once for all members, and
/// those of the last range are kept, since its columns are often asked for in turn. For one thread
/// at a time, unless a row is a single value. Everything here throws Failure.
class Records {
public:
    enum class Rows {
        EveryElement, ///< The last axis counts fastest.
        FirstAxis     ///< The other axes become those of the member. Not for compounds.
    };

    /// Keeps its own id of the dataset. `field` restricts it to one member of a compound type.
    Records(hid_t dataset, Rows rows, const std::string& field = {}, bool keepsFill = false);

    hid_t dataset() const { return m_dataset; }
    std::int64_t rows() const { return m_rows; }
    /// Reads are cheapest in multiples of this.
    std::int64_t blockRows() const { return m_chunkSlabs * m_rowsPerSlab; }
    const std::vector<Member>& members() const { return m_members; }

    /// Holes and fill values are missing, unless they are kept.
    Annotation read(int member, std::int64_t element, std::int64_t first, std::int64_t count) const;

    /// Calls `use(member, row, values)` with a range of rows from `row` on, until each of the
    /// `members` has been seen in all rows. The values are those of the member's first element.
    using Use = std::function<void(int member, std::int64_t row, const StoredValues& values)>;
    void visit(const std::vector<int>& members, std::int64_t first, std::int64_t count,
               const Use& use) const;

    /// Does to `values`, which start at the row `first`, what read() does to the stored ones.
    void markGaps(int member, std::int64_t element, std::int64_t first, Annotation& values) const;

    /// Adds to `info` that there are holes, or numbers with a fill value.
    void describeFill(SourceInfo& info) const;

private:
    /// Members that one call of libhdf5 reads. Those with variable lengths, which are slow, stay
    /// out of the others' way.
    struct Part {
        Handle type;
        bool isVariable = false;
        mutable std::vector<std::byte> kept = {};
        mutable std::int64_t firstKept = 0; ///< A slab.
    };

    struct Gaps {
        Fill fill;
        std::vector<std::vector<Annotation>> values; ///< The fill values of each member.
    };

    /// Looked for by the first call, as a listing has no use for them.
    const Gaps& gaps() const;
    void planCompound(hid_t type, const std::string& field);
    void readSlabs(const Part& part, std::int64_t first, std::int64_t count,
                   const std::function<void(const std::byte*)>& use) const;

    Handle m_dataset;
    std::vector<hsize_t> m_extent;
    /// A slab is one position on this axis, and all before it have the length 1.
    std::size_t m_slabAxis = 0;
    std::int64_t m_elementsPerSlab = 1;
    std::int64_t m_rowsPerSlab = 1;
    std::int64_t m_chunkSlabs = 1;
    std::int64_t m_rows = 0;
    std::vector<Part> m_parts;
    std::vector<Member> m_members;
    std::vector<std::size_t> m_partOfMember;
    bool m_isVirtual;
    bool m_keepsFill;
    bool m_isRowSlab; ///< Whether a row is a whole slab, and not one element.
    mutable std::mutex m_gapsMutex;
    mutable std::unique_ptr<const Gaps> m_gaps;
};

} // namespace lloydscope::hdf5
