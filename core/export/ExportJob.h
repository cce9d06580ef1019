#pragma once

#include "core/base/Error.h"
#include "core/export/Export.h"
#include "core/matrix/SourceWatch.h"
#include "core/sources/hdf5/Hdf5.h"
#include "core/texts/Keywords.h"

namespace lloydscope {

class CsvText;

/// One export as its format sees it. Whatever the result lacks is fetched when first asked for;
/// that throws Cancelled, or Error if it takes a source that is gone or has changed.
class ExportJob {
public:
    /// All three must outlive the job.
    ExportJob(const ExportRequest& request, const Result& result, Monitor& monitor);

    const ExportRequest& request() const { return m_request; }
    Destination destination() const;
    const Result& result() const { return m_result; }
    const DatasetInfo& info() const { return m_result.info; }
    int k() const { return m_result.shown.k(); }
    Monitor& monitor() const { return m_monitor; }

    /// One per source row; -1 for a row left out.
    const std::vector<std::int32_t>& labels();
    /// The request's, or else the one that the window would choose.
    Palette palette() const;
    /// The source rows of the request's selection, ascending; none without one.
    std::vector<std::int64_t> selectedRows() const;
    /// The source, checked to give the run's matrix still. Its annotations may have changed.
    RowSource& source();
    /// Throws Error if the source's files have changed during the job. Reads of source() check that
    /// themselves.
    void confirmSource() const { m_watch.confirm(); }
    /// With its matrix. It is an Error if that does not fit in memory.
    const Dataset& heldDataset();
    /// The result's or the one that has been read for the job; else null.
    const std::shared_ptr<const Dataset>& datasetAtHand() const { return m_dataset; }
    /// Of the request's text, or else of the likeliest.
    Keywords keywords();
    /// By the request's test, with the source whose columns they are.
    std::pair<MarkerTable, SourceInfo> markers();

    /// The groups that they are of; null for the clusters. The rest among them has no markers.
    const MatrixGroups* testedGroups();
    /// Projects at most `maxPoints` rows, in the way of the result's own points if it has any.
    PointCloud project(std::int64_t maxPoints) { return project(maxPoints, m_monitor); }
    /// If the result has its matrix, this may run beside the other members.
    PointCloud project(std::int64_t maxPoints, Monitor& monitor);
    /// The result's own or else, laid out now, the default one.
    const RowMap& map();
    /// Null unless the result has one or the request asks for one. It warns instead of throwing
    /// Error.
    const RowMap* optionalMap();

    /// What the result has, and what has been fetched.
    const RunDetails& details() const { return *m_details; }
    void fetchMeans();
    /// Also fetches the means of the columns that were left out, which a run file lacks. If the
    /// source is lost, it warns and keeps the stored means.
    void fetchAllMeans();
    /// These two warn instead of throwing Error.
    void tryRowNames();
    void tryDistances();
    /// Calls `fetch`. If that throws Error, it warns that the file lacks `part`.
    bool attempt(const std::string& part, const std::function<void()>& fetch);

    /// For a format that keeps only some rows.
    void noteRows(std::int64_t rows) {
        if (m_request.onRows)
            m_request.onRows(rows);
    }
    void warn(std::string sentence) { m_warnings.push_back(std::move(sentence)); }
    const std::vector<std::string>& warnings() const { return m_warnings; }

private:
    const Dataset& dataset();
    /// Whether the dataset is too large to hold.
    bool isFed() { return dataset().matrix.rows() == 0; }
    std::vector<double> computeMeans();
    RunDetails& ownDetails();

    const ExportRequest& m_request;
    const Result& m_result;
    Monitor& m_monitor;
    SourceWatch m_watch;
    std::vector<std::int32_t> m_labels;
    std::optional<MatrixGroups> m_testedGroups;
    std::unique_ptr<RowSource> m_source;
    std::string m_sourceFault; ///< Why there is none, once that has been found out.
    std::shared_ptr<const Dataset> m_dataset;
    RunDetails m_ownDetails;
    const RunDetails* m_details;
    std::vector<std::string> m_warnings;
};

using NameTest = std::function<bool(const std::string& name)>;

/// `name`, or the first of "name_2", "name_3" and so on that is free.
std::string freeName(const std::string& name, const NameTest& isTaken);
/// Whether a source has an annotation of this name or, being a table, such a column.
bool hasColumn(const SourceInfo& source, const std::string& name);
/// The name for the column of labels. Throws Error if the request asks for one that is taken.
std::string labelColumnName(const ExportRequest& request, const NameTest& isTaken);
std::string labelColumnName(const ExportRequest& request, const SourceInfo& source);

/// A file that has the name which the request is about to write. Where a file system keeps no
/// extended attribute, its format tells by the header or the shape whether it is an earlier export.
struct ExistingFile {
    const std::string& path;
    const ExportRequest& request;
    const SourceInfo& source;
    bool clustersHaveNames;
};

/// Notes in a finished HDF5 export how many parts it has, so that an addition shows. One that the
/// user has named never counts as unchanged. Throws Failure.
void countOwnParts(hid_t file, const ExportRequest& request);
/// Whether the file is an HDF5 export of the request's format, and still has that many parts.
bool hasOnlyOwnParts(const ExistingFile& file);

// Defined in formats/. docs/exports.md describes what they write.
namespace formats {

/// Writes the job's file: the header, then each line in turn. Warns if texts have got an
/// apostrophe.
void writeCsv(ExportJob& job, const std::vector<std::string>& header, std::int64_t lines,
              const std::function<void(CsvText& csv, std::int64_t index)>& fill);

/// The two kinds of file that mapFormat() writes. Its result need not have a run.
void writeMapAsCsv(ExportJob& job);
void writeMapAsNpy(ExportJob& job);

ExportFormat annDataFormat();
ExportFormat tableFormat();
ExportFormat labelsFormat();
ExportFormat centroidsFormat();
ExportFormat meansFormat();
ExportFormat labelMapFormat();
ExportFormat labelPngFormat();
ExportFormat npyFormat();
ExportFormat mapFormat();
ExportFormat polyDataFormat();
ExportFormat labelledCloudFormat();
ExportFormat clusterRowsFormat();
ExportFormat parquetFormat();
ExportFormat jsonLinesFormat();
ExportFormat keptCsvFormat();
ExportFormat duplicatesFormat();
ExportFormat keywordsFormat();
ExportFormat markersFormat();

} // namespace formats
} // namespace lloydscope
