#include "core/io/StackedSource.h"

#include "core/data/Error.h"
#include "core/data/Text.h"
#include "core/io/Stacking.h"

#include <algorithm>
#include <set>
#include <utility>

namespace lloydscope {
namespace {

/// The files from this one on share one place, so that descriptors do not run out.
constexpr std::size_t mostOpenFiles = 32;

class StackedSource final : public RowSource {
public:
    StackedSource(const SourceAddress& address, const Monitor& monitor)
        : m_monitor(monitor), m_open(mostOpenFiles) {
        SourceAddress one = address;
        one.moreFiles.clear();
        addFile(one);
        for (const std::string& file : address.moreFiles) {
            one.file = file;
            addFile(one);
        }
        describe() = stacking::joined(m_parts);
        m_labels = stacking::fileLabels(m_parts);
        joinAnnotations();
    }
    StackedSource(const StackedSource&) = delete;
    StackedSource& operator=(const StackedSource&) = delete;

    bool isExactInFloat() const override { return m_isExact; }
    std::int64_t blockRows() const override { return m_open[0]->blockRows(); }
    std::optional<std::int64_t> storedValues() const override {
        return m_isSparse ? std::optional(m_storedValues) : std::nullopt;
    }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        readRows(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readRows(first, count, values);
    }

    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        rows.offsets.assign(1, 0);
        rows.columns.clear();
        rows.values.clear();
        SparseRows piece;
        forEachPart(first, count, [&](std::size_t part, std::int64_t start, std::int64_t length) {
            sourceOf(part).readSparse(start, length, piece);
            if (!m_orders[part].empty())
                reorder(piece, m_orders[part]);
            for (std::int64_t row = 1; row <= length; ++row)
                rows.offsets.push_back(std::ssize(rows.values) + piece.offsets[row]);
            rows.columns.insert(rows.columns.end(), piece.columns.begin(), piece.columns.end());
            rows.values.insert(rows.values.end(), piece.values.begin(), piece.values.end());
        });
    }

    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        return gather(first, count, [&](std::size_t part, std::int64_t start, std::int64_t length) {
            const std::vector<int>& order = m_orders[part];
            return sourceOf(part).readColumn(order.empty() ? column : order[column], start, length);
        });
    }

private:
    using PartReader = std::function<Annotation(std::size_t, std::int64_t, std::int64_t)>;

    void addFile(const SourceAddress& address) {
        m_monitor.throwIfCancelled();
        m_lastOpened = m_parts.size();
        std::unique_ptr<RowSource>& source = m_open[std::min(m_lastOpened, mostOpenFiles - 1)];
        try {
            source = openSource(address, m_monitor);
        } catch (const Error& error) {
            if (m_parts.empty())
                throw;
            throw Error(std::string(error.what()) + " Every file must have its matrix at the " +
                        "first one's path, " + address.dataset + '.');
        }
        const SourceInfo& part = m_parts.emplace_back(source->info());
        m_orders.push_back(stacking::matchColumns(m_parts[0], part));
        m_ends.push_back((m_ends.empty() ? 0 : m_ends.back()) + part.rows);
        m_isExact &= source->isExactInFloat();
        m_isSparse |= source->storedValues().has_value();
        m_storedValues += source->storedValues().value_or(part.rows * part.columns);
        // Hundreds of files may each name 30,000 genes.
        if (m_parts.size() > 1 && !part.columnNames.empty())
            m_parts.back().columnNames = std::vector<std::string>(1);
    }

    RowSource& sourceOf(std::size_t part) {
        std::unique_ptr<RowSource>& source = m_open[std::min(part, mostOpenFiles - 1)];
        if (part < mostOpenFiles - 1 || part == m_lastOpened)
            return *source;
        const SourceInfo& known = m_parts[part];
        std::unique_ptr<RowSource> again = openSource(known, m_monitor);
        const SourceInfo& now = again->info();
        if (now.rows != known.rows || now.annotations != known.annotations ||
            stacking::matchColumns(m_parts[0], now) != m_orders[part])
            throw Error(known.title() + " has changed since it was opened. Open the files again.");
        source = std::move(again);
        m_lastOpened = part;
        return *source;
    }

    /// Calls `use` with each file that holds some of the rows, the first of them there, and how
    /// many.
    template <typename Use>
    void forEachPart(std::int64_t first, std::int64_t count, const Use& use) {
        if (first < 0 || count > info().rows - first)
            throw Error("Cannot read " + info().title() + ": there are no such rows.");
        for (std::size_t part = std::ranges::upper_bound(m_ends, first) - m_ends.begin(); count > 0;
             ++part) {
            m_monitor.throwIfCancelled();
            const std::int64_t length = std::min(count, m_ends[part] - first);
            use(part, first - (m_ends[part] - m_parts[part].rows), length);
            first += length;
            count -= length;
        }
    }

    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values) {
        const std::int64_t columns = info().columns;
        std::vector<T> stored;
        forEachPart(first, count, [&](std::size_t part, std::int64_t start, std::int64_t length) {
            sourceOf(part).read(start, length, values);
            const std::vector<int>& order = m_orders[part];
            for (std::int64_t row = 0; row < length && !order.empty(); ++row) {
                stored.assign(values + row * columns, values + (row + 1) * columns);
                for (std::int64_t column = 0; column < columns; ++column)
                    values[row * columns + column] = stored[order[column]];
            }
            values += length * columns;
        });
    }

    static void reorder(SparseRows& rows, const std::vector<int>& order) {
        std::vector<std::int32_t> places(order.size());
        for (std::int32_t column = 0; column < std::ssize(order); ++column)
            places[order[column]] = column;
        std::vector<std::pair<std::int32_t, double>> entries;
        for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
            entries.clear();
            for (std::int64_t at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at)
                entries.emplace_back(places[rows.columns[at]], rows.values[at]);
            std::ranges::sort(entries);
            for (std::int64_t at = rows.offsets[row]; const auto& [column, value] : entries) {
                rows.columns[at] = column;
                rows.values[at++] = value;
            }
        }
    }

    /// Appending costs as much as there are categories so far, so the pieces are joined in pairs.
    Annotation gather(std::int64_t first, std::int64_t count, const PartReader& reader) {
        std::vector<Annotation> pieces;
        forEachPart(first, count, [&](std::size_t part, std::int64_t start, std::int64_t length) {
            pieces.push_back(reader(part, start, length));
        });
        for (std::size_t step = 1; step < pieces.size(); step *= 2) {
            for (std::size_t piece = 0; piece + step < pieces.size(); piece += 2 * step)
                pieces[piece].append(std::exchange(pieces[piece + step], {}));
        }
        return pieces.empty() ? reader(0, 0, 0) : std::move(pieces[0]);
    }

    int addJoined(AnnotationInfo annotation, const PartReader& reader) {
        return annotate(std::move(annotation),
                        [this, reader](std::int64_t first, std::int64_t count) {
                            return gather(first, count, reader);
                        });
    }

    /// Where each file has the first one's annotation; empty unless all have it.
    std::vector<int> placesOf(int annotation) const {
        const SourceInfo& first = m_parts[0];
        const auto namesRows = [](const SourceInfo& part) { return part.rowNames.has_value(); };
        const bool byRole = first.rowNames == annotation && std::ranges::all_of(m_parts, namesRows);
        std::vector<int> places{annotation};
        for (const SourceInfo& part : std::span(m_parts).subspan(1)) {
            const auto found = std::ranges::find(
                part.annotations, first.annotations[annotation].name, &AnnotationInfo::name);
            if (!byRole && found == part.annotations.end())
                return {};
            places.push_back(byRole ? part.rowNames.value_or(0)
                                    : int(found - part.annotations.begin()));
        }
        return places;
    }

    void joinAnnotations() {
        std::set<std::string> leftOut;
        for (const SourceInfo& part : m_parts) {
            for (const AnnotationInfo& annotation : part.annotations)
                leftOut.insert(annotation.name);
        }
        std::string fileTitle = "file";
        while (leftOut.contains(fileTitle) || std::ranges::count(info().columnNames, fileTitle) > 0)
            fileTitle.insert(0, "source_");

        for (int index = 0; index < std::ssize(m_parts[0].annotations); ++index) {
            const std::vector<int> places = placesOf(index);
            AnnotationInfo annotation = m_parts[0].annotations[index];
            for (std::size_t part = 0; part < places.size(); ++part) {
                annotation.isText |= m_parts[part].annotations[places[part]].isText;
                leftOut.erase(m_parts[part].annotations[places[part]].name);
            }
            if (!places.empty() && m_parts[0].rowNames == index) {
                m_namePlaces = places;
                annotation.isText = true;
                describe().rowNames =
                    addJoined(annotation, std::bind_front(&StackedSource::readNames, this));
            } else if (!places.empty()) {
                addJoined(annotation, [this, places, isText = annotation.isText](
                                          std::size_t part, std::int64_t start,
                                          std::int64_t length) {
                    Annotation values = sourceOf(part).readAnnotation(places[part], start, length);
                    if (isText && values.type != Annotation::Type::Text)
                        return Annotation::fromTexts(textsOf(values, ""));
                    return values;
                });
            }
        }
        addJoined({fileTitle, true, info().columns}, [this](std::size_t part, std::int64_t,
                                                            std::int64_t length) {
            return Annotation{
                Annotation::Type::Text, {m_labels[part]}, std::vector<std::int64_t>(length), {}};
        });
        if (!leftOut.empty()) {
            describe().notes.push_back("Annotations that not all files have are left out: " +
                                       formatList(std::vector(leftOut.begin(), leftOut.end())) +
                                       ".");
        }
    }

    static std::vector<std::string> textsOf(const Annotation& values, const std::string& prefix) {
        std::vector<std::string> texts(values.size());
        for (std::int64_t row = 0; row < values.size(); ++row)
            texts[row] = prefix + values.text(row);
        return texts;
    }

    /// If two files share a name, as barcodes and indexes do, all start with their file's.
    Annotation readNames(std::size_t part, std::int64_t start, std::int64_t length) {
        if (!m_namesClash)
            m_namesClash = namesClash();
        const std::string prefix = m_namesClash == true ? m_labels[part] + ':' : "";
        return Annotation::fromTexts(
            textsOf(sourceOf(part).readAnnotation(m_namePlaces[part], start, length), prefix));
    }

    bool namesClash() {
        constexpr std::int64_t block = 1 << 16;
        std::vector<std::size_t> earlier; // Hashes, sorted.
        for (std::size_t part = 0; part < m_parts.size(); ++part) {
            const auto known = std::ssize(earlier);
            for (std::int64_t row = 0; row < m_parts[part].rows; row += block) {
                m_monitor.throwIfCancelled();
                const Annotation names = sourceOf(part).readAnnotation(
                    m_namePlaces[part], row, std::min(block, m_parts[part].rows - row));
                for (const std::string& name : textsOf(names, "")) {
                    earlier.push_back(std::hash<std::string>()(name));
                    if (std::binary_search(earlier.begin(), earlier.begin() + known,
                                           earlier.back()))
                        return true;
                }
            }
            std::sort(earlier.begin() + known, earlier.end());
            std::ranges::inplace_merge(earlier, earlier.begin() + known);
        }
        return false;
    }

    const Monitor& m_monitor;
    std::vector<SourceInfo> m_parts; ///< Only the first keeps its column names.
    std::vector<std::vector<int>> m_orders;
    std::vector<std::int64_t> m_ends;
    std::vector<std::string> m_labels;
    std::vector<std::unique_ptr<RowSource>> m_open;
    std::size_t m_lastOpened = 0;
    std::vector<int> m_namePlaces;
    std::optional<bool> m_namesClash;
    bool m_isExact = true;
    bool m_isSparse = false;
    std::int64_t m_storedValues = 0;
};

} // namespace

std::unique_ptr<RowSource> stackFiles(const SourceAddress& address, const Monitor& monitor) {
    return std::make_unique<StackedSource>(address, monitor);
}

} // namespace lloydscope
