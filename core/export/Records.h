#pragma once

#include "core/analysis/TextColumns.h"
#include "core/export/ExportJob.h"

// The rows that an export keeps, with the fields that it is asked for.
namespace lloydscope {

struct RecordField {
    enum class Kind { Row, Annotation, Column, Vector, Cluster, ClusterName, Distance, Map, Group };

    std::string name;
    Kind kind = Kind::Row;
    /// Of the annotation, the column or the map's axis.
    int index = 0;
    bool isDefault = false;
    /// Whether it is an annotation of bytes.
    bool holdsBytes = false;
};

/// All that an export of this source can have, with names that differ. `mapDimensions` is 0 for a
/// result without a map, whose coordinates are then no default. `annotation` may be null.
std::vector<RecordField> recordFieldsOf(const ExportRequest& request, const SourceInfo& source,
                                        const TextColumns& columns, int mapDimensions,
                                        const OwnAnnotation* annotation);

/// Those that the request names, in its order, or else the default ones. Throws Error for a name
/// that is unknown or repeated.
std::vector<RecordField> chosenFields(const ExportRequest& request, std::vector<RecordField> all);

/// The annotation that the request names as the text, if it does. Throws Error if that is no text.
std::optional<int> namedText(const ExportRequest& request, const SourceInfo& source);

/// Throws Error if the source seems to have none.
int likeliestText(RowSource& source);

/// Some records: an Annotation for each field. That of vectors has all their numbers, row by row.
using FieldBlock = std::vector<Annotation>;

/// Reads records block by block, so that no more texts are in memory. A field has the same type in
/// every block. Everything here throws Cancelled or Error.
class RecordReader {
public:
    /// `rows` are matrix rows, ascending. `job` must outlive it.
    RecordReader(ExportJob& job, std::vector<std::int64_t> rows);

    const std::vector<RecordField>& fields() const { return m_fields; }
    std::int64_t size() const { return std::ssize(m_rows); }
    std::int64_t vectorLength() const { return m_job.info().source.columns; }
    std::int64_t blockRows() const { return m_blockRows; }

    /// Up to `count` records from the place `first` on.
    FieldBlock read(std::int64_t first, std::int64_t count);

private:
    Annotation readField(const RecordField& field, std::int64_t first, std::int64_t count);
    Annotation readVectors(std::span<const std::int64_t> sourceRows);

    ExportJob& m_job;
    RowSource& m_source;
    std::vector<std::int64_t> m_rows;
    std::vector<std::int64_t> m_sourceRows;
    std::vector<RecordField> m_fields;
    /// By field, the source's numbers. Only all of them tell their type.
    std::vector<std::optional<Annotation>> m_numbers;
    std::int64_t m_blockRows = 1 << 13;
};

/// Writes the job's file.
void writeAsParquet(ExportJob& job, RecordReader& records);

} // namespace lloydscope
