#pragma once

#include "core/data/Monitor.h"
#include "core/io/array/Numbers.h"

#include <memory>
#include <span>

namespace lloydscope::array {

/// Fills `bytes` from a position on. It is called from several threads at once.
using ByteReader = std::function<void(std::int64_t position, std::span<std::byte> bytes)>;

/// Elements that lie one after another, uncompressed, the last axis fastest. `monitor` outlives the
/// store.
std::unique_ptr<Store> openFlatStore(ByteReader reader, const Extent& extent,
                                     const Element& element, const Monitor& monitor);

} // namespace lloydscope::array
