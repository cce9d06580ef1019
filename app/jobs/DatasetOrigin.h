#pragma once

#include "core/analysis/ImageShape.h"
#include "core/export/Reload.h"
#include "core/prepare/RowSteps.h"

#include <filesystem>

namespace lloydscope {

/// A dataset, and the way to values about its rows: those of its source, or of another matrix with
/// the same rows in the same files. Any thread may use a copy. Reading throws Cancelled, or Error
/// if the files are gone or have changed, since their values might then belong to other rows.
class DatasetOrigin {
public:
    /// Make it as soon as the dataset has been read: it notes when the files were last written.
    DatasetOrigin(std::shared_ptr<const Dataset> dataset, SourceOpener open);

    /// With the values of the matrix at `path`, or of the dataset's own source for an empty one.
    /// Only the result knows whether its rows are images.
    DatasetOrigin withValuesOf(const std::string& path, const Monitor& monitor) const;

    const Dataset& dataset() const { return *m_dataset; }
    const std::shared_ptr<const Dataset>& sharedDataset() const { return m_dataset; }
    /// That of the values.
    const SourceInfo& source() const { return m_other ? *m_other : m_dataset->info.source; }
    bool isOwnSource() const { return !m_other; }
    /// Whether the dataset's matrix has those values, so that no file need be read.
    bool isInMatrix() const;
    /// None for another matrix, to which the recipe was not fitted and which may be prepared
    /// already.
    RowSteps rowSteps() const { return m_other ? RowSteps() : RowSteps(m_dataset->info); }
    const std::optional<ImageShape>& imageShape() const { return m_imageShape; }
    /// Whether the same files were not written between the reading of both datasets.
    bool isOfSameContents(const DatasetOrigin& other) const {
        return m_writeTimes == other.m_writeTimes;
    }

    std::unique_ptr<RowSource> reopen(const Monitor& monitor) const;
    /// The values of some matrix rows, one row after the other.
    std::vector<double> readRows(std::span<const std::int64_t> rows, const Monitor& monitor) const;

private:
    std::vector<std::filesystem::file_time_type> writeTimes() const;
    [[noreturn]] void refuseChanged() const;

    std::shared_ptr<const Dataset> m_dataset;
    std::shared_ptr<const SourceInfo> m_other;
    std::optional<ImageShape> m_imageShape;
    SourceOpener m_open;
    std::vector<std::filesystem::file_time_type> m_writeTimes;
};

} // namespace lloydscope
