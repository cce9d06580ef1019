#include "core/io/FileStack.h"

#include "core/data/Error.h"
#include "core/io/Catalogue.h"
#include "core/io/Stacking.h"

#include <algorithm>
#include <utility>

namespace lloydscope::stacking {
namespace {

/// The files from this one on share one place, so that descriptors do not run out.
constexpr std::size_t mostOpenFiles = 32;

} // namespace

FileStack::FileStack(const SourceAddress& address, const Monitor& monitor)
    : m_monitor(monitor), m_open(mostOpenFiles) {
    SourceAddress one = address;
    one.moreFiles.clear();
    addFile(one);
    for (const std::string& file : address.moreFiles) {
        one.file = file;
        addFile(one);
    }
    m_whole = joined(m_parts);
}

void FileStack::addFile(const SourceAddress& address) {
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
    m_orders.push_back(matchColumns(m_parts[0], part));
    m_ends.push_back((m_ends.empty() ? 0 : m_ends.back()) + part.rows);
    m_isExact &= source->isExactInFloat();
    m_isSparse |= source->storedValues().has_value();
    m_storedValues += source->storedValues().value_or(part.rows * part.columns);
    // Hundreds of files may each name 30,000 genes.
    if (m_parts.size() > 1 && !part.columnNames.empty())
        m_parts.back().columnNames = std::vector<std::string>(1);
}

void FileStack::keepFill() {
    m_whole.keepsFill = true;
    for (const std::unique_ptr<RowSource>& source : m_open) {
        if (source)
            source->keepFill();
    }
}

RowSource& FileStack::sourceOf(std::size_t part) {
    std::unique_ptr<RowSource>& source = m_open[std::min(part, mostOpenFiles - 1)];
    if (part < mostOpenFiles - 1 || part == m_lastOpened)
        return *source;
    const SourceInfo& known = m_parts[part];
    std::unique_ptr<RowSource> again = openSource(known, m_monitor);
    const SourceInfo& now = again->info();
    if (now.rows != known.rows || now.annotations != known.annotations ||
        matchColumns(m_parts[0], now) != m_orders[part])
        throw Error(known.title() + " has changed since it was opened. Open the files again.");
    if (m_whole.keepsFill)
        again->keepFill();
    source = std::move(again);
    m_lastOpened = part;
    return *source;
}

void FileStack::forEachPart(std::int64_t first, std::int64_t count, const PartWork& use) const {
    if (first < 0 || count > m_whole.rows - first)
        throw Error("Cannot read " + m_whole.title() + ": there are no such rows.");
    for (std::size_t part = std::ranges::upper_bound(m_ends, first) - m_ends.begin(); count > 0;
         ++part) {
        m_monitor.throwIfCancelled();
        const std::int64_t length = std::min(count, m_ends[part] - first);
        use(part, first - (m_ends[part] - m_parts[part].rows), length);
        first += length;
        count -= length;
    }
}

/// Appending costs as much as there are categories so far, so the pieces are joined in pairs.
Annotation FileStack::gather(std::int64_t first, std::int64_t count,
                             const PartReader& reader) const {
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

} // namespace lloydscope::stacking
