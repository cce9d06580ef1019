#pragma once

#include "app/model/Model.h"

namespace lloydscope::test {

/// How long a test waits for work that should take a moment, on a machine that may be busy.
constexpr int patienceMs = 120'000;

OpenRequest fileRequest(const QString& file, const QString& dataset = {});
OpenRequest exampleRequest(const QString& name);

/// Runs the event loop until the model is neither reading nor running.
[[nodiscard]] bool settle(const Model& model);

/// Options under which a textbook run goes on until it is cancelled.
Options endlessOptions(int k, EngineKind engine = EngineKind::Auto);

/// Writes an HDF5 file with `/points`, overlapping 2-D blobs that take k-means several iterations,
/// `/other`, which is 10 x 2, and `/name`, which is text.
void writePointsFile(const QString& file, int rows, unsigned seed = 1);
/// Adds `/gaps`, with NaN or Inf in two of its five rows, and `/vast`, which no memory could hold.
void addAwkwardDatasets(const QString& file);
/// Adds a dataset to a file, which is made if need be. `values` gives each from its place in the
/// array, counted from 0.
void addArray(const QString& file, const std::string& path, const std::vector<std::size_t>& shape,
              const std::function<float(int)>& values);
/// Adds the group `/crowd`, of `count` small datasets.
void addCrowd(const QString& file, int count);
/// Writes a CSV file of rows named "p0", "p1" and so on, with the columns `id`, `mass` (thousands)
/// and `width` (0.1 to 0.2 for even rows, whose `kind` is "a", and 0.8 to 0.9 for the others).
void writeTableFile(const QString& file, int rows);

QByteArray contents(const QString& file);
/// The second column of a CSV file, below its heading.
std::vector<std::int32_t> labelsIn(const QString& file);
void writeContents(const QString& file, const QByteArray& bytes);

} // namespace lloydscope::test
