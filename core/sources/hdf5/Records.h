#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"
#include "core/sources/hdf5/Fill.h"
#include "core/sources/hdf5/Objects.h"

#include <functional>
#include <memory>
#include <mutex>

// Datasets of any type as columns: names, annotations, the columns of a table. Everything here
// throws Failure.
namespace lloydscope::hdf5 {

/// A dataset of any type as rows of members. The stored bytes are read once for all members, and
/// those of the last range are kept, since its columns are often asked for in turn. For one thread
/// at a time, unless a row is a single value.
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

/// The numbers among a dataset's members, as a block of columns for a Table.
class RecordBlock final : public RowSource {
public:
    /// `table` names the source in messages, and says whether fill is kept. `monitor` must outlive
    /// the block.
    RecordBlock(hid_t dataset, Records::Rows rows, const SourceInfo& table, const Monitor& monitor);

    const std::vector<Member>& members() const { return m_records->members(); }
    /// The column of a number member's first element. The others follow it.
    int firstColumn(int member) const { return m_firstColumns[member]; }
    /// For numbers and text. It may outlive the block.
    AnnotationReader reader(int member, std::int64_t element) const;

    bool isExactInFloat() const override { return m_isExactInFloat; }
    std::int64_t blockRows() const override { return m_records->blockRows(); }
    void read(std::int64_t first, std::int64_t count, double* values) override;
    void read(std::int64_t first, std::int64_t count, float* values) override;
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override;

private:
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values);

    const Monitor& m_monitor;
    std::shared_ptr<const Records> m_records;
    std::vector<int> m_numberMembers;
    std::vector<int> m_firstColumns;
    /// The faster way to the rows of a plain array; else null.
    std::unique_ptr<RowSource> m_array;
    bool m_isExactInFloat = true;
};

/// A dataset with one axis, or one member of its compound type. Further axes of length 1 are
/// ignored.
class Vector {
public:
    /// Keeps its own id of the dataset. Copies share it. Unless it `keepsFill`, read() and texts()
    /// give holes and fill values as missing.
    explicit Vector(hid_t dataset, const std::string& field = {}, bool keepsFill = false);
    /// The dataset at `path`.
    static Vector at(hid_t location, const std::string& path, const std::string& field = {},
                     bool keepsFill = false);

    /// Whether read() takes the dataset: it has one axis of numbers, strings or an enumeration.
    static bool suits(hid_t dataset, const std::string& field = {});

    std::int64_t size() const { return m_records->rows(); }
    /// Strings, and enumerations other than bool.
    bool isText() const { return m_records->members()[0].kind == Member::Kind::Text; }
    Annotation read(std::int64_t first, std::int64_t count) const {
        return m_records->read(0, 0, first, count);
    }
    std::vector<std::string> texts() const;
    std::vector<double> numbers() const;
    AnnotationReader reader() const;
    /// Adds to `info` that it has holes, or numbers with a fill value.
    void describeFill(SourceInfo& info) const { m_records->describeFill(info); }

private:
    std::shared_ptr<const Records> m_records;
};

void setMissing(Annotation& values, std::int64_t row);

/// Each value as its text.
std::vector<std::string> allTexts(const Annotation& values);

} // namespace lloydscope::hdf5
