#pragma once

#include "core/data/SourceInfo.h"

#include <QString>

// The names that the window derives from a source.
namespace lloydscope {

/// The dataset's path, or the datasets that are combined.
QString datasetName(const SourceAddress& source);

/// The path to suggest for a new file: the source's name with this ending, in `folder` or else
/// beside the source.
QString suggestedFile(const SourceAddress& source, const QString& ending,
                      const QString& folder = {});

} // namespace lloydscope
