#pragma once

#include "app/jobs/Session.h"

namespace lloydscope::test {

/// How long a test waits for work that should take a moment, on a machine that may be busy.
constexpr int patienceMs = 120'000;

/// Runs the event loop until the session is neither reading nor running.
[[nodiscard]] bool settle(const Session& session);

/// Options under which a run goes on until it is cancelled.
Options endlessOptions(int k, EngineKind engine = EngineKind::Auto);

/// Writes an HDF5 file with `/points`, overlapping 2-D blobs that take k-means several iterations,
/// `/other`, which is 10 x 2, and `/name`, which is text.
void writePointsFile(const QString& file, int rows, unsigned seed = 1);
/// Adds `/gaps`, with NaN or Inf in two of its five rows, and `/vast`, which no memory could hold.
void addAwkwardDatasets(const QString& file);

QByteArray contents(const QString& file);
void writeContents(const QString& file, const QByteArray& bytes);

} // namespace lloydscope::test
