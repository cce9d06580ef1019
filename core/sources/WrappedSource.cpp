#include "core/sources/WrappedSource.h"

#include "core/base/Error.h"
#include "core/matrix/RowSource.h"

namespace lloydscope {
namespace {

class WatchedSource final : public WrappedSource, public ConcurrentReading {
public:
    WatchedSource(std::unique_ptr<RowSource> source, SourceWatch watch)
        : WrappedSource(std::move(source)), m_watch(std::move(watch)) {
        openBeside = inner().openBeside;
        bufferBytes = inner().bufferBytes;
        accelerator = inner().accelerator;
    }

    bool isConcurrent() const override { return readsConcurrently(inner()); }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        confirmed([&] { inner().read(first, count, values); });
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        confirmed([&] { inner().read(first, count, values); });
    }
    std::optional<std::int64_t> storedValues() const override { return inner().storedValues(); }
    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        confirmed([&] { inner().readSparse(first, count, rows); });
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        Annotation values;
        confirmed([&] { values = inner().readColumn(column, first, count); });
        return values;
    }

private:
    Annotation innerAnnotation(int annotation, std::int64_t first, std::int64_t count) override {
        Annotation values;
        confirmed([&] { values = inner().readAnnotation(annotation, first, count); });
        return values;
    }

    void confirmed(const std::function<void()>& work) const {
        try {
            work();
        } catch (const Error&) {
            m_watch.confirm(); // A change is the likelier cause.
            throw;
        }
        m_watch.confirm();
    }

    SourceWatch m_watch;
};

} // namespace

std::unique_ptr<RowSource> watched(std::unique_ptr<RowSource> source, SourceWatch watch) {
    return std::make_unique<WatchedSource>(std::move(source), std::move(watch));
}

} // namespace lloydscope
