#pragma once

#include "core/base/Error.h"
#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"

#include <memory>

namespace lloydscope {

class DeviceLayout;
class DeviceSearch;
class Engine;
class RowSource;
struct Epoch;
namespace prepare {
class DeviceSource;
}

/// The GPU has too little free memory.
class GpuFull : public Error {
public:
    using Error::Error;
};

/// A GPU to which preparation, neighbours and the map may hand their passes. It gives the bits of
/// the host, so whoever meets GpuFull does the work there. Any thread may use it.
class Accelerator {
public:
    virtual ~Accelerator() = default;

    /// Whether it should get work that would take one core about so long. Asking may wake the GPU.
    /// Where the cuda engine was named, it takes any work, and throws Error if it is not usable.
    virtual bool takes(double coreSeconds) const = 0;

    // These are for work that it takes. Their arguments must outlive what they return, and their
    // matrices are float32 on the host. They throw Cancelled, GpuFull or Error.

    /// A sparse source must have its rows held.
    virtual std::unique_ptr<prepare::DeviceSource> openSource(RowSource& source) const = 0;
    /// Without queries, each row is one, and is not its own neighbour.
    virtual std::unique_ptr<DeviceSearch> beginSearch(const Matrix& rows, const Matrix* queries,
                                                      int count, Monitor& monitor) const = 0;
    /// Copies the partners and the positions of the first epoch.
    virtual std::unique_ptr<DeviceLayout> beginLayout(const Epoch& first,
                                                      Monitor& monitor) const = 0;
    virtual std::unique_ptr<Engine> makeEngine(const Matrix& rows, Monitor& monitor) const = 0;
};

} // namespace lloydscope
