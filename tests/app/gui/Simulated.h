#pragma once

#include <QString>

#include <cstdint>

// Large or lifelike data, for benchmarks and the guide's pictures.
namespace lloydscope::test {

/// Forty blobs, which overlap in three columns, in random order, as a .npy file.
void writeCloud(const QString& path, std::int64_t rows, int columns = 3);

/// Points on a mug of radius 1 and height 2.4 that stands on the origin, with its handle toward
/// x, as a .npy file.
void writeMug(const QString& path, std::int64_t rows);

/// A Raman map of a polished rock, as a NeXus file: grains of five minerals under uneven light.
void writeRamanMap(const QString& path);

} // namespace lloydscope::test
