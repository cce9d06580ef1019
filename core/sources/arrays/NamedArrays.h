#pragma once

#include "core/sources/arrays/Npy.h"

namespace lloydscope::array {

/// One of the arrays in a file.
struct NamedArray {
    std::string name;
    npy::Header header = {};
    std::int64_t size = 0; ///< Of the bytes that `open` gives.
    /// `monitor` outlives the reader.
    std::function<ByteReader(const Monitor& monitor)> open = {};
    /// Why it has no usable header.
    std::optional<Obstacle> obstacle = {};
};

/// A format whose file holds arrays side by side. The vectors that are as long as a matrix are its
/// annotations.
class NamedArraysFormat : public FileFormat {
public:
    explicit NamedArraysFormat(std::string_view layout)
        : FileFormat({.hasDatasets = true}), m_layout(layout) {}

    Catalogue list(const std::string& file, const ReadOptions& reading, Monitor& monitor,
                   const OutlineListener& listener) const final;
    std::unique_ptr<RowSource> open(SourceInfo info, const Monitor& monitor) const final;

private:
    virtual std::vector<NamedArray> arraysOf(const std::string& file,
                                             const Monitor& monitor) const = 0;
    MatrixShape measure(const NamedArray& array) const;

    std::string_view m_layout;
};

} // namespace lloydscope::array
