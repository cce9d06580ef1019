#pragma once

#include "core/matrix/Annotation.h"
#include "core/matrix/Dataset.h"

namespace lloydscope {

/// The annotation that a user makes by naming clusters and selections. It belongs to a source's
/// rows and to no run. Shared between threads as a constant.
struct OwnAnnotation {
    struct Group {
        std::string name;
        /// 0xAARRGGBB.
        std::uint32_t colour = 0;

        bool operator==(const Group&) const = default;
    };

    /// Where the rows that are in no group are listed as one.
    static constexpr const char* restName = "unnamed";
    static constexpr std::uint32_t restColour = 0xffc8c8c8;

    /// That of its column in an export.
    std::string name = "annotation";
    /// Whose rows it is of. The matrices of one file's cells share it, and then these are "" and 0.
    std::string dataset = {};
    int columnAxis = 0;
    /// In natural order. Their names differ, and each has rows.
    std::vector<Group> groups = {};
    /// One per source row: an index into `groups`, or -1.
    std::vector<std::int32_t> labels = {};
    /// One per source row: how finely it was named. That is 0 for a cluster of a run on all rows,
    /// and one more for each deeper run and for a selection.
    std::vector<std::uint8_t> depths = {};

    /// With no row named.
    static OwnAnnotation forRowsOf(const SourceInfo& source);
    /// `source` must be in the file that it was made for.
    bool fits(const SourceInfo& source) const;

    /// Empty for a row in no group.
    std::string nameOf(std::int64_t sourceRow) const;
    /// The source rows in each group.
    std::vector<std::int64_t> counts() const;
    /// As text, with one value per source row.
    Annotation values() const;

    /// Restores what is promised of `groups`. Of those with one name, the first gives its colour,
    /// and the rows of one without a name are in none.
    void tidy();

    bool operator==(const OwnAnnotation&) const = default;
};

/// Those of one file, each for other rows. None is null.
using OwnAnnotations = std::vector<std::shared_ptr<const OwnAnnotation>>;

/// The one that fits, or null.
std::shared_ptr<const OwnAnnotation> findAnnotation(const OwnAnnotations& all,
                                                    const SourceInfo& source);

/// An annotation as a test sees it, which wants each row of a matrix in a group.
struct MatrixGroups {
    MatrixGroups(const OwnAnnotation& annotation, const DatasetInfo& dataset);

    /// Those that the matrix has rows of.
    std::vector<OwnAnnotation::Group> groups;
    /// Whether the last of them stands for the rows that are in none.
    bool hasRest = false;
    /// One per matrix row.
    std::vector<std::int32_t> labels;
};

} // namespace lloydscope
