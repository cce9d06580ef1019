#include "core/sources/StackedSource.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/sources/ColumnPairing.h"
#include "core/sources/FileFormat.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <set>

namespace lloydscope {
namespace {

/// Whether the grids differ in no more than the length of their first axis.
bool gridsAgree(const SourceInfo& first, const SourceInfo& other, std::size_t along) {
    if (other.axes.size() != first.axes.size() || other.columnAxis != first.columnAxis)
        return false;
    for (std::size_t axis = 0; axis < first.axes.size(); ++axis) {
        if (axis != along && other.axes[axis].length != first.axes[axis].length)
            return false;
    }
    return true;
}

void joinAxes(SourceInfo& whole, const std::vector<SourceInfo>& parts) {
    const SourceInfo& first = parts[0];
    if (first.axes.size() < 2) {
        whole.axes.clear();
        return;
    }
    const std::size_t along = first.columnAxis == 0 ? 1 : 0;
    const auto agrees = [&](const SourceInfo& part) { return gridsAgree(first, part, along); };
    if (!std::ranges::all_of(parts, agrees)) {
        if (first.axes.size() > 2)
            whole.notes.emplace_back("The files' pixel grids differ, so the rows form no image.");
        whole.axes = {{"", "", whole.rows, {}}, *first.spectralAxis()};
        whole.columnAxis = 1;
        return;
    }
    Axis& stacked = whole.axes[along];
    for (const SourceInfo& part : parts | std::views::drop(1)) {
        const Axis& more = part.axes[along];
        stacked.length += more.length;
        if (more.unit == stacked.unit)
            stacked.values.insert(stacked.values.end(), more.values.begin(), more.values.end());
        for (std::size_t axis = 0; axis < whole.axes.size(); ++axis) {
            if (axis != along && int(axis) != whole.columnAxis &&
                part.axes[axis] != first.axes[axis])
                whole.axes[axis] = {first.axes[axis].name, "", first.axes[axis].length, {}};
        }
    }
    const auto never = [&](const auto& step) {
        return std::ranges::adjacent_find(stacked.values, step) == stacked.values.end();
    };
    // Positions that start again with each file are no axis.
    if (std::ssize(stacked.values) != stacked.length ||
        !(never(std::less_equal()) || never(std::greater_equal())))
        stacked = {stacked.name, "", stacked.length, {}};
}

/// The shortest ends of the files' paths that tell them apart.
std::vector<std::string> fileLabels(const std::vector<SourceInfo>& parts) {
    std::set<std::string> files;
    for (const SourceInfo& part : parts)
        files.insert(part.file);
    std::vector<std::string> labels;
    for (int depth = 1; std::set(labels.begin(), labels.end()).size() < files.size(); ++depth) {
        labels.clear();
        for (const SourceInfo& part : parts) {
            std::size_t start = part.file.size();
            for (int slashes = 0; start > 0 && (slashes += part.file[start - 1] == '/') < depth;)
                --start;
            labels.push_back(part.file.substr(start));
        }
    }
    std::map<std::string, int> uses;
    for (std::string& label : labels) {
        if (const int use = ++uses[label]; use > 1)
            label += formatText(" ({})", use);
    }
    return labels;
}

void joinNotes(SourceInfo& whole, const std::vector<SourceInfo>& parts,
               const std::vector<std::string>& labels) {
    constexpr std::size_t most = 10;
    std::vector<std::string> notes;
    std::map<std::string, std::vector<std::string>> files;
    std::set<std::string> seen;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        std::vector<std::string> own = parts[index].notes;
        if (!seen.insert(parts[index].file).second)
            own.emplace_back("The file is named more than once, and its rows are repeated.");
        if (hasColumnTitles(parts[index]) != hasColumnTitles(parts[0]))
            own.emplace_back("Not all files name their columns, so they are matched by place.");
        for (const std::string& note : own) {
            if (!files.contains(note))
                notes.push_back(note);
            files[note].push_back(labels[index]);
        }
    }
    for (const std::string& note : notes | std::views::take(most)) {
        const std::vector<std::string>& where = files[note];
        whole.notes.push_back(where.size() == parts.size() ? note
                                                           : formatList(where, 3) + ": " + note);
    }
    if (notes.size() > most) {
        whole.notes.push_back("Opening the files one by one shows " +
                              formatCount(std::int64_t(notes.size() - most), "more note") + ".");
    }
}

Annotation asText(const Annotation& values, const std::string& prefix) {
    std::vector<std::string> texts(values.size());
    for (std::int64_t row = 0; row < values.size(); ++row)
        texts[row] = prefix + values.text(row);
    return Annotation::fromTexts(texts);
}

/// Where each file has the first one's annotation; empty unless all have it.
std::vector<int> annotationPlaces(int annotation, const std::vector<SourceInfo>& parts) {
    const SourceInfo& first = parts[0];
    const auto namesRows = [](const SourceInfo& part) { return part.rowNames.has_value(); };
    const bool byRole = first.rowNames == annotation && std::ranges::all_of(parts, namesRows);
    std::vector<int> places{annotation};
    for (const SourceInfo& part : std::span(parts).subspan(1)) {
        const auto found = std::ranges::find(part.annotations, first.annotations[annotation].name,
                                             &AnnotationInfo::name);
        if (!byRole && found == part.annotations.end())
            return {};
        places.push_back(byRole ? part.rowNames.value_or(0)
                                : int(found - part.annotations.begin()));
    }
    return places;
}

/// Moves the values of each row to the places that their columns have in the whole, and drops those
/// that have none.
void reorderColumns(SparseRows& rows, const std::vector<int>& order, int storedColumns) {
    std::vector<std::int32_t> places(storedColumns, -1);
    for (std::int32_t column = 0; column < std::ssize(order); ++column)
        places[order[column]] = column;
    std::vector<std::pair<std::int32_t, double>> entries;
    std::int64_t at = 0;
    std::int64_t kept = 0;
    for (std::int64_t& end : std::span(rows.offsets).subspan(1)) {
        for (entries.clear(); at < end; ++at) {
            if (const std::int32_t place = places[rows.columns[at]]; place >= 0)
                entries.emplace_back(place, rows.values[at]);
        }
        std::ranges::sort(entries);
        for (const auto& [column, value] : entries) {
            rows.columns[kept] = column;
            rows.values[kept++] = value;
        }
        end = kept;
    }
    rows.columns.resize(kept);
    rows.values.resize(kept);
}

template <typename T>
std::vector<T> onlyAt(const std::vector<T>& all, const std::vector<int>& places) {
    std::vector<T> some;
    for (std::size_t index = 0; index < places.size() && !all.empty(); ++index)
        some.push_back(all[places[index]]);
    return some;
}

/// Where a further file has its matrix. That is the first one's path, unless just one of the two is
/// a 10x folder, which has no paths: the other then stands for its obvious matrix.
std::string datasetToJoin(const SourceInfo& first, const std::string& file,
                          const Monitor& monitor) {
    if (first.subject != Subject::Cells || !first.members.empty())
        return first.dataset;
    const FileFormat* market = &matrixMarketFileFormat();
    if (findFileFormat(file) == market)
        return "/";
    if (findFileFormat(first.file) != market)
        return first.dataset;
    Monitor quiet(&monitor);
    const Catalogue catalogue = readCatalogue(file, quiet, {}, first.reading);
    const bool isObvious = catalogue.likeliest && catalogue.likeliestIsObvious;
    return isObvious ? catalogue.entries[*catalogue.likeliest].path : first.dataset;
}

/// The matrices of an address's files, called parts, with their rows numbered through.
class StackedSource final : public RowSource {
public:
    StackedSource(const SourceAddress& address, const Monitor& monitor) : m_monitor(monitor) {
        SourceAddress one = address;
        one.moreFiles.clear();
        addFile(one);
        for (const std::string& file : address.moreFiles) {
            one.file = file;
            one.dataset = datasetToJoin(m_parts[0], file, monitor);
            addFile(one);
        }
        m_labels = fileLabels(m_parts);
        SourceInfo& whole = describe() = m_parts[0];
        whole.annotations.clear();
        whole.rowNames.reset();
        whole.notes.clear();
        whole.rows = m_ends.back();
        whole.hasFill = std::ranges::any_of(m_parts, &SourceInfo::hasFill);
        for (const SourceInfo& part : m_parts | std::views::drop(1))
            whole.moreFiles.push_back(part.file);
        joinNotes(whole, m_parts, m_labels);
        keepSharedColumns();
        joinAxes(whole, m_parts);
        joinAnnotations();
    }

    bool isExactInFloat() const override { return m_isExactInFloat; }
    ElementType narrowType() const override { return m_narrowType.value_or(ElementType::Float32); }
    std::int64_t blockRows() const override { return m_open[0]->blockRows(); }
    std::optional<std::int64_t> storedValues() const override {
        return m_isSparse ? std::optional(m_storedValues) : std::nullopt;
    }

    void keepFill() override {
        describe().keepsFill = true;
        for (const std::unique_ptr<RowSource>& source : m_open) {
            if (source)
                source->keepFill();
        }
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
        for (const auto [part, start, length] : slicesOf(first, count)) {
            sourceOf(part).readSparse(start, length, piece);
            if (!m_orders[part].empty())
                reorderColumns(piece, m_orders[part], m_parts[part].columns);
            for (std::int64_t row = 1; row <= length; ++row)
                rows.offsets.push_back(std::ssize(rows.values) + piece.offsets[row]);
            rows.columns.insert(rows.columns.end(), piece.columns.begin(), piece.columns.end());
            rows.values.insert(rows.values.end(), piece.values.begin(), piece.values.end());
        }
    }

    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        return gather(first, count, [&](Slice slice) {
            const std::vector<int>& order = m_orders[slice.part];
            const int stored = order.empty() ? column : order[column];
            return sourceOf(slice.part).readColumn(stored, slice.start, slice.length);
        });
    }

private:
    /// The files from this one on share one place, so that descriptors do not run out.
    static constexpr std::size_t mostOpenFiles = 32;

    /// Some rows of one part.
    struct Slice {
        std::size_t part = 0;
        std::int64_t start = 0;
        std::int64_t length = 0;
    };
    using SliceReader = std::function<Annotation(Slice)>;

    void addFile(const SourceAddress& address) {
        m_monitor.throwIfCancelled();
        m_lastOpened = m_parts.size();
        std::unique_ptr<RowSource>& source = m_open[std::min(m_lastOpened, mostOpenFiles - 1)];
        try {
            source = openSource(address, m_monitor);
        } catch (const EncodingError&) {
            throw;
        } catch (const SparseFormatError&) {
            throw;
        } catch (const Error& error) {
            if (m_parts.empty())
                throw;
            throw Error(std::string(error.what()) + " Every file must have its matrix at the " +
                        "first one's path, " + address.dataset + '.');
        }
        const SourceInfo& part = m_parts.emplace_back(source->info());
        m_orders.push_back(columnOrder(m_parts[0], part));
        m_ends.push_back((m_ends.empty() ? 0 : m_ends.back()) + part.rows);
        m_isExactInFloat &= source->isExactInFloat();
        const ElementType own = source->narrowType();
        m_narrowType = m_narrowType.value_or(own) == own ? own : ElementType::Float32;
        m_isSparse |= source->storedValues().has_value();
        m_storedValues += source->storedValues().value_or(part.rows * part.columns);
        // Hundreds of files may each name 30,000 genes.
        if (m_parts.size() > 1 && !part.columnNames.empty()) {
            m_parts.back().columnNames = std::vector<std::string>(1);
            m_parts.back().columnIds = std::vector<std::string>();
        }
    }

    /// From an order for all the first file's columns.
    std::vector<int> narrowed(const std::vector<int>& order) const {
        return m_shared.empty() ? order : order.empty() ? m_shared : onlyAt(order, m_shared);
    }

    void keepSharedColumns() {
        SourceInfo& whole = describe();
        const int most = std::ranges::max(m_parts | std::views::transform(&SourceInfo::columns));
        std::vector<int> shared;
        for (int column = 0; column < whole.columns; ++column) {
            if (std::ranges::all_of(m_orders, [&](const std::vector<int>& order) {
                    return order.empty() || order[column] >= 0;
                }))
                shared.push_back(column);
        }
        if (std::ssize(shared) == most)
            return;
        if (shared.empty())
            throw Error("No gene is in all of the files. Choose files of one species.");
        m_shared = std::move(shared);
        for (std::vector<int>& order : m_orders)
            order = narrowed(order);
        whole.columns = int(m_shared.size());
        whole.columnNames = onlyAt(whole.columnNames, m_shared);
        whole.columnIds = onlyAt(whole.columnIds, m_shared);
        whole.otherFeatures.clear();
        for (int column = 0; column < whole.columns; ++column) {
            if (std::ranges::binary_search(m_parts[0].otherFeatures, m_shared[column]))
                whole.otherFeatures.push_back(column);
        }
        whole.notes.push_back(
            formatText("The files are joined on the {} that they share. The widest has {}.",
                       formatCount(whole.columns, "gene"), formatCount(most)));
    }

    /// Valid until the next call, which may close its file.
    RowSource& sourceOf(std::size_t part) {
        m_monitor.throwIfCancelled();
        std::unique_ptr<RowSource>& source = m_open[std::min(part, mostOpenFiles - 1)];
        if (part < mostOpenFiles - 1 || part == m_lastOpened)
            return *source;
        const SourceInfo& known = m_parts[part];
        std::unique_ptr<RowSource> again = openSource(known, m_monitor);
        const SourceInfo& now = again->info();
        if (now.rows != known.rows || now.annotations != known.annotations ||
            now.columns != known.columns ||
            narrowed(columnOrder(m_parts[0], now)) != m_orders[part])
            throw Error(known.title() + " has changed since it was opened. Open the files again.");
        if (info().keepsFill)
            again->keepFill();
        source = std::move(again);
        m_lastOpened = part;
        return *source;
    }

    std::vector<Slice> slicesOf(std::int64_t first, std::int64_t count) const {
        requireRows(first, count);
        std::vector<Slice> slices;
        std::size_t part = std::ranges::upper_bound(m_ends, first) - m_ends.begin();
        for (const std::int64_t end = first + count; first < end; first = m_ends[part++]) {
            slices.push_back({part, first - (m_ends[part] - m_parts[part].rows),
                              std::min(end, m_ends[part]) - first});
        }
        return slices;
    }

    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values) {
        const std::int64_t columns = info().columns;
        std::vector<T> stored;
        for (const auto [part, start, length] : slicesOf(first, count)) {
            const std::vector<int>& order = m_orders[part];
            const std::int64_t width = m_parts[part].columns;
            const std::int64_t band = order.empty() ? length : 1 + (1 << 22) / width;
            for (std::int64_t done = 0; done < length; done += band) {
                const std::int64_t rows = std::min(band, length - done);
                stored.resize(order.empty() ? 0 : rows * width);
                sourceOf(part).read(start + done, rows, order.empty() ? values : stored.data());
                for (std::int64_t row = 0; row < rows && !order.empty(); ++row) {
                    for (std::int64_t column = 0; column < columns; ++column)
                        values[(done + row) * columns + column] =
                            stored[row * width + order[column]];
                }
            }
            values += length * columns;
        }
    }

    /// Joins what `reader` gives for the slices of these rows.
    Annotation gather(std::int64_t first, std::int64_t count, const SliceReader& reader) const {
        AnnotationJoiner whole(count);
        for (const Slice slice : slicesOf(first, count))
            whole.append(reader(slice));
        return count == 0 ? reader({}) : whole.take();
    }

    /// `places` says which of each part's annotations is meant.
    Annotation annotationOf(const std::vector<int>& places, Slice slice) {
        return sourceOf(slice.part).readAnnotation(places[slice.part], slice.start, slice.length);
    }

    /// Whether two files have a row of the same name, as happens with barcodes and indexes.
    bool namesClash(const std::vector<int>& places) {
        constexpr std::int64_t block = 1 << 16;
        std::vector<std::size_t> earlier; // Hashes, sorted.
        for (std::size_t part = 0; part < m_parts.size(); ++part) {
            const auto known = std::ssize(earlier);
            for (std::int64_t row = 0; row < m_parts[part].rows; row += block) {
                const Slice slice{part, row, std::min(block, m_parts[part].rows - row)};
                for (const std::string& name : namesFrom(annotationOf(places, slice))) {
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

    /// If the names clash, all start with their file's label.
    Annotation rowNamesOf(const std::vector<int>& places, Slice slice) {
        if (!m_namesClash)
            m_namesClash = namesClash(places);
        return asText(annotationOf(places, slice),
                      m_namesClash == true ? m_labels[slice.part] + ':' : "");
    }

    int addJoined(AnnotationInfo annotation, const SliceReader& reader) {
        return annotate(std::move(annotation),
                        [this, reader](std::int64_t first, std::int64_t count) {
                            return gather(first, count, reader);
                        });
    }

    /// Adds the annotations that all files have, and one that names each row's file.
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
            const std::vector<int> places = annotationPlaces(index, m_parts);
            if (places.empty())
                continue;
            AnnotationInfo annotation = m_parts[0].annotations[index];
            for (std::size_t part = 0; part < places.size(); ++part) {
                annotation.isText |= m_parts[part].annotations[places[part]].isText;
                leftOut.erase(m_parts[part].annotations[places[part]].name);
            }
            // The ids of shards are the user's own, and stay as they are.
            const bool areShards = m_parts[0].layoutType.kind == LayoutType::Kind::Records;
            if (m_parts[0].rowNames == index && areShards) {
                describe().rowNames = int(info().annotations.size());
            } else if (m_parts[0].rowNames == index) {
                annotation.isText = true;
                describe().rowNames = addJoined(
                    annotation, std::bind_front(&StackedSource::rowNamesOf, this, places));
                continue;
            }
            addJoined(annotation, [this, places, isText = annotation.isText](Slice slice) {
                Annotation values = annotationOf(places, slice);
                if (isText && values.type != Annotation::Type::Text)
                    return asText(values, "");
                return values;
            });
        }
        addJoined({fileTitle, true, info().columns}, [this](Slice slice) {
            const std::vector<std::int64_t> codes(slice.length);
            return Annotation{Annotation::Type::Text, {m_labels[slice.part]}, codes, {}};
        });
        if (!leftOut.empty()) {
            describe().notes.push_back("Annotations that not all files have are left out: " +
                                       formatList(std::vector(leftOut.begin(), leftOut.end())) +
                                       ".");
        }
    }

    const Monitor& m_monitor;
    std::vector<SourceInfo> m_parts; ///< Only the first keeps its column names.
    std::vector<std::string> m_labels;
    std::vector<std::vector<int>> m_orders; ///< See columnOrder().
    /// The first file's columns that all have; empty unless any file has others.
    std::vector<int> m_shared;
    std::vector<std::int64_t> m_ends;
    std::array<std::unique_ptr<RowSource>, mostOpenFiles> m_open;
    std::size_t m_lastOpened = 0;
    bool m_isExactInFloat = true;
    std::optional<ElementType> m_narrowType;
    bool m_isSparse = false;
    std::int64_t m_storedValues = 0;
    std::optional<bool> m_namesClash;
};

} // namespace

std::unique_ptr<RowSource> stackFiles(const SourceAddress& address, const Monitor& monitor) {
    return std::make_unique<StackedSource>(address, monitor);
}

} // namespace lloydscope
