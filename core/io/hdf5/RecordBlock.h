#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"
#include "core/io/hdf5/Records.h"

#include <memory>

namespace lloydscope::hdf5 {

/// The numbers among a dataset's members, as a block of columns for a Table. Throws Failure.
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

} // namespace lloydscope::hdf5
