#pragma once

#include "core/kmeans/History.h"
#include "core/matrix/Annotation.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/RowSource.h"

namespace lloydscope {

/// What a pixel grid makes of three of its bands: the image itself, each pixel in its cluster's
/// mean colour, or the clusters laid over the image.
enum class ImageMode { Plain, Centroids, Overlay };

/// Anything with one value per row that can be an axis or a colour, clustered or not.
struct RowField {
    /// The values of Own are those of an OwnAnnotation, so whoever has that offers and reads it.
    /// Image has no values to read: it only colours a pixel grid.
    enum class Kind { Column, Annotation, Total, Distance, Moves, Quality, Own, Image };

    Kind kind = Kind::Column;
    /// Into the source's columns or annotations, or a QualityFigure or an ImageMode.
    int index = 0;

    bool isOfSource() const {
        return kind == Kind::Column || kind == Kind::Annotation || kind == Kind::Quality;
    }
    /// Whether it changes with the iteration.
    bool isOfRun() const { return kind == Kind::Distance || kind == Kind::Moves; }
    std::optional<ImageMode> imageMode() const {
        return kind == Kind::Image ? std::optional(ImageMode(index)) : std::nullopt;
    }
    auto operator<=>(const RowField&) const = default;
};

constexpr RowField imageField(ImageMode mode) {
    return {RowField::Kind::Image, int(mode)};
}

// `source` is the dataset's own, or another with the same rows.

std::string fieldName(const SourceInfo& source, RowField field);

/// "column:x" and so on, as a SavedView names it.
std::string fieldKey(const SourceInfo& source, RowField field);
/// The first of `fields` with this key.
std::optional<RowField> findField(const SourceInfo& source, std::span<const RowField> fields,
                                  const std::string& key);

/// Those of a run, the totals and the quality where the dataset has them, the annotations, and the
/// columns.
std::vector<RowField> fieldsOf(const Dataset& dataset, const SourceInfo& source);

bool holdsText(const SourceInfo& source, RowField field);

/// Turns one value per source row into one per matrix row. `leftOut` is ascending.
template <typename T>
void dropRows(std::vector<T>& values, std::span<const std::int64_t> leftOut) {
    LeftOutCursor cursor(leftOut);
    std::int64_t kept = 0;
    for (std::int64_t row = 0; row < std::ssize(values); ++row) {
        if (!cursor.skips(row))
            values[kept++] = values[row];
    }
    values.resize(kept);
}

/// One value per source row, of a column or an annotation. Throws Cancelled or Error.
Annotation readSourceField(RowSource& source, RowField field);

/// One value per matrix row, in the source's units. `source` may be null unless the field is of it.
/// Those of a run are missing at a moment of none. Throws Cancelled or Error.
Annotation readField(const Dataset& dataset, RowSource* source, const Moment& moment,
                     RowField field, Monitor& monitor);

/// Where the finite ones of some numbers lie. All is 0 if there are none.
struct ValueSpread {
    /// `values` must not be text.
    explicit ValueSpread(const Annotation& values);

    /// Of a fixed sample; `share` runs from 0 to 1.
    double quantile(double share) const;

    std::int64_t count = 0;
    double minimum = 0;
    double maximum = 0;
    bool isWhole = true;

private:
    std::vector<double> m_sorted;
};

/// What the axes of a picture of the rows are.
struct ViewChoice {
    enum class Kind { Projection, Separation, Embedding, Fields, Grid, Map };

    Kind kind = Kind::Projection;
    /// Two or three, for Fields. For Grid the columns that are red, green and blue, if a user has
    /// chosen them.
    std::vector<RowField> axes = {};
    /// The path of the matrix, for Embedding.
    std::string embedding = {};

    bool operator==(const ViewChoice&) const = default;
};

} // namespace lloydscope
