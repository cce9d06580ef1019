#pragma once

#include "app/python/module/Calls.h"
#include "core/matrix/RowSource.h"

namespace lloydscope::python {

/// Where rows come from: a file, or a caller's arrays, which it keeps alive. Any thread may use it.
struct Source {
    /// A sparse matrix by rows, whose columns ascend.
    struct Sparse {
        HostVector<std::int64_t> offsets;
        HostVector<std::int32_t> columns;
    };

    /// `monitor` must outlive the result. Rows on a GPU are copied. Throws Cancelled or Error.
    std::unique_ptr<RowSource> open(const Monitor& monitor) const;

    /// Of a file, only the address is set.
    SourceInfo info;
    /// The files that an array was read from. No output replaces them, or has more readers.
    std::vector<SourceAddress> origins;
    std::vector<Annotation> annotations;
    AnyArray values;
    /// A view of `values`. Those of a sparse matrix are one column.
    Matrix matrix;
    std::optional<Sparse> sparse;
};

/// A matrix that may lie on a GPU, in host memory.
class Fetched {
public:
    explicit Fetched(const Matrix& matrix);

    const Matrix& matrix() const { return m_matrix; }

private:
    HostMatrix m_copy;
    Matrix m_matrix;
};

} // namespace lloydscope::python
