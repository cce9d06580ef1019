#pragma once

#include "core/sources/FileFormat.h"

#include <arrow/result.h>
#include <arrow/type_fwd.h>

// Parquet and Arrow files, as columns that are read by row range. Everything here throws Failure.
namespace lloydscope::columnar {

using Values = std::shared_ptr<arrow::Array>;

/// The first line of a library's message, as a phrase.
std::string causeIn(std::string_view message);

inline void check(const arrow::Status& status) {
    if (!status.ok())
        throw Failure(causeIn(status.message()));
}

template <typename T>
T check(arrow::Result<T> result) {
    check(result.status());
    return std::move(result).ValueUnsafe();
}

/// The members of a struct are columns of their own, with names such as "image.bytes".
struct Column {
    std::string name;
    /// That of the values which read() gives.
    std::shared_ptr<arrow::DataType> type;
};

/// Any number of threads may read at once.
class ColumnFile {
public:
    virtual ~ColumnFile() = default;

    std::vector<Column> columns;
    /// What pandas has noted about its index, as JSON; else empty.
    std::string pandasNotes;

    std::int64_t rows() const { return m_ends.empty() ? 0 : m_ends.back(); }
    /// Calls `use` with consecutive pieces of these rows, and the first row of each.
    void read(int column, std::int64_t first, std::int64_t count, std::int64_t mostAtOnce,
              const std::function<void(const arrow::Array&, std::int64_t first)>& use);
    /// Says that a column's lists should all have this length, which helps to find a row.
    virtual void expectLength(int /*column*/, int /*length*/) {}

protected:
    /// A batch is a row group or a record batch.
    void addBatch(std::int64_t count);
    void takeMetadata(const arrow::KeyValueMetadata* metadata);
    /// At least one row, counted from the start of the batch.
    virtual Values readInBatch(int column, int batch, std::int64_t first, std::int64_t count) = 0;

private:
    std::vector<std::int64_t> m_ends;
};

std::unique_ptr<ColumnFile> openParquet(const std::string& file);
/// Arrow's file format, which is also Feather 2, or its stream format.
std::unique_ptr<ColumnFile> openIpc(const std::string& file);

} // namespace lloydscope::columnar
