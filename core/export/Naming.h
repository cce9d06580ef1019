#pragma once

#include "core/export/Export.h"

// What exports call their files and columns.
namespace lloydscope {

/// With the dot, in lower case.
std::string extensionOf(const std::string& file);

using NameTest = std::function<bool(const std::string& name)>;

/// `name`, or the first of "name_2", "name_3" and so on that is free.
std::string freeName(const std::string& name, const NameTest& isTaken);

/// The name for the column of labels. Throws Error if the request asks for one that is taken.
std::string labelColumnName(const ExportRequest& request, const NameTest& isTaken);

/// Each cluster's name or else its number, with the number added to any that would repeat.
std::vector<std::string> distinctNames(const ClusterNames& names, int k);

/// Whether a source has an annotation of this name or, being a table, such a column.
bool hasColumn(const SourceInfo& source, const std::string& name);

/// Where the rows lie along one axis of a pixel grid.
struct GridColumn {
    std::string title;
    Axis axis;
    std::int64_t stride = 1;

    /// The axis's value, or the position if it has none.
    double at(std::int64_t sourceRow) const {
        const std::int64_t position = sourceRow / stride % axis.length;
        return axis.values.empty() ? double(position) : axis.values[position];
    }
};

/// None for a source without a grid.
std::vector<GridColumn> gridColumns(const SourceInfo& source);

} // namespace lloydscope
