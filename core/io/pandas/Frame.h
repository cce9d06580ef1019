#pragma once

#include "core/io/Layout.h"

// What pandas' fixed and table formats share.
namespace lloydscope::pandas {

/// A column of numbers has a block or `isFeature`, an annotation just a reader, and what cannot be
/// read neither.
struct Column {
    std::string label;
    AnnotationReader reader = {};
    bool isText = true;
    std::shared_ptr<RowSource> block = {};
    int columnInBlock = 0;
    bool isFeature = false;
};

struct Frame {
    std::vector<Column> index;      ///< One per level.
    std::vector<Column> columns;    ///< As stored, which is by type.
    std::vector<std::string> order; ///< The labels as pandas shows them.
};

/// The kind of object that pandas saved in a group: "frame", "series_table"; else empty.
std::string pandasType(const Place& place);

/// The shape of a frame with this many columns of numbers, or why it is no matrix.
MatrixShape frameShape(double rows, double columns, const std::string& layout,
                       std::optional<hdf5::Obstacle> obstacle);

/// The labels of an index's rows, with their levels joined.
AnnotationReader joinedLevels(std::vector<Column> levels);

/// Makes missing values of the text `gap`, which pandas stores in their place.
AnnotationReader withMissingText(AnnotationReader stored, std::string gap);

/// Looks up codes among `categories`, which are read when first needed. -1 is missing. Unless
/// `isText`, numbers stay numbers.
AnnotationReader decoded(AnnotationReader codes, std::function<Annotation()> categories,
                         bool isText = true);

std::unique_ptr<RowSource> openFrame(const Frame& frame, SourceInfo info, const Monitor& monitor);

} // namespace lloydscope::pandas
