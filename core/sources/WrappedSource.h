#pragma once

#include "core/matrix/RowSource.h"
#include "core/matrix/SourceWatch.h"

#include <memory>

namespace lloydscope {

/// The base of a source that changes the values of another. It starts with that one's description
/// and annotations.
class WrappedSource : public RowSource {
public:
    explicit WrappedSource(std::unique_ptr<RowSource> inner) : m_inner(std::move(inner)) {
        describe() = m_inner->info();
        describe().annotations.clear();
        for (int index = 0; index < std::ssize(m_inner->info().annotations); ++index) {
            annotate(m_inner->info().annotations[index],
                     [this, index](std::int64_t first, std::int64_t count) {
                         return innerAnnotation(index, first, count);
                     });
        }
    }
    WrappedSource(const WrappedSource&) = delete;
    WrappedSource& operator=(const WrappedSource&) = delete;

    bool isExactInFloat() const override { return m_inner->isExactInFloat(); }
    ElementType narrowType() const override { return m_inner->narrowType(); }
    std::int64_t blockRows() const override { return m_inner->blockRows(); }
    void keepFill() override {
        m_inner->keepFill();
        describe().keepsFill = m_inner->info().keepsFill;
    }

protected:
    RowSource& inner() const { return *m_inner; }
    /// For a source with the same rows, columns and annotations.
    void replaceInner(std::unique_ptr<RowSource> source) { m_inner = std::move(source); }
    virtual Annotation innerAnnotation(int annotation, std::int64_t first, std::int64_t count) {
        return m_inner->readAnnotation(annotation, first, count);
    }

private:
    std::unique_ptr<RowSource> m_inner;
};

/// The same rows, but each read ends by confirming the watch.
std::unique_ptr<RowSource> watched(std::unique_ptr<RowSource> source, SourceWatch watch);

} // namespace lloydscope
