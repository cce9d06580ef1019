#pragma once

#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Records.h"

// What single-cell formats keep beside a matrix, about each of its rows or each of its columns.
namespace lloydscope::hdf5 {

struct Series {
    std::string name;
    bool isText = true;
    std::int64_t size = 0;
    AnnotationReader read;
    /// The dataset behind it, if there is one.
    std::optional<Vector> stored = {};
};

Series seriesOf(std::string name, const Vector& values);

/// All values as texts. Throws Failure, or Error if they do not fit in memory.
std::vector<std::string> textsOf(const Series& series);

struct AxisTable {
    std::string name; ///< For messages: "obs".
    std::optional<Series> index = {};
    std::vector<Series> columns = {};
    /// The columns that cannot be read, each with its cause in brackets.
    std::vector<std::string> skipped = {};
    /// Why its columns are no matrix, although those that were read can annotate one.
    std::optional<Obstacle> obstacle = {};

    /// Adds what `open` gives, or notes why it failed: one odd column must not cost the matrix.
    void add(const std::string& column, const std::function<Series()>& open);
    /// Makes the first of these columns that there is the index.
    void chooseIndex(std::initializer_list<std::string_view> candidates);
};

/// The fields of a compound dataset.
AxisTable tableOfRecords(std::string name, hid_t dataset, bool keepsFill = false);

/// Gives a source the row names and annotations of `rows`, and the index of `columns` as its column
/// names; the other way round if its address has turned it. What does not fit becomes a note.
void label(RowSource& source, const AxisTable& rows, const AxisTable& columns);

/// For cells that have been labelled: takes the symbols, ids and kinds of their features.
void describeGenes(RowSource& source, const AxisTable& genes);

/// Stands for the columns of an embedding: "X_pca 1", "X_pca 2" and so on.
AxisTable numberedAxis(const std::string& stem, int columns);

/// A table as a matrix of its own: the numbers are its columns, and the texts its annotations.
MatrixShape measureAxisTable(const AxisTable& table);
std::unique_ptr<RowSource> openAxisTable(const AxisTable& table, SourceInfo info,
                                         const Monitor& monitor);

} // namespace lloydscope::hdf5
