#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Projection.h"
#include "core/sources/Sources.h"

#include <limits>
#include <span>

// The datasets that come with the program. Any thread may use them.
namespace lloydscope {

struct Example {
    std::string name; ///< "iris". Run files and the command line refer to it.
    std::string title;
    std::string description; ///< One sentence.
    std::string credit;      ///< Empty for generated rows.
    std::int64_t rows = 0;
    int columns = 0;
    int k = 0; ///< A K that shows what the example is about.
};

std::span<const Example> examples();

/// The example of that name, or null.
const Example* findExample(std::string_view name);

/// The examples as if they were the datasets of one file, whose name is empty.
Catalogue exampleCatalogue();

/// The example's first rows, up to `maxRows`. Throws Error for an unknown name.
std::unique_ptr<RowSource>
openExample(std::string_view name, std::int64_t maxRows = std::numeric_limits<std::int64_t>::max());

/// Some rows of an example, projected and clustered: one label per point.
struct ExampleSketch {
    std::string name;
    PointCloud cloud;
    std::vector<std::int32_t> labels;
};

std::vector<ExampleSketch> sketchExamples(Monitor& monitor);

} // namespace lloydscope
