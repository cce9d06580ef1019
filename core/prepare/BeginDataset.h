#pragma once

#include "core/prepare/PreparedRows.h"

// What is known of a dataset before any row is read. These throw Error.
namespace lloydscope::prepare {

/// With its columns chosen.
DatasetInfo beginDataset(RowSource& source, const Recipe& recipe);

/// Without what only describes the rows that it was fitted to, and changes no row.
Preparation transferable(Preparation preparation);

/// With the model's preparation and shift. Of `recipe`, only the rows and the weights count.
DatasetInfo beginLike(RowSource& source, const DatasetInfo& model, const Recipe& recipe);

/// Whether the matrix has just the source's columns, as they are.
bool keepsValues(const DatasetInfo& info);

/// Sets `columnNames`, once all steps are known.
void nameColumns(DatasetInfo& info, const Stage& stage);

} // namespace lloydscope::prepare
