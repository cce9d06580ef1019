#include "app/model/Curator.h"

#include <utility>

namespace lloydscope {

Curator::Curator(Document& document) : m_document(document) {
    connect(&document, &Document::dataClosing, this, [this] {
        m_kept.reset();
        emit changed();
    });
    connect(&document, &Document::dataChanged, this, &Curator::takeData);
}

RowMask Curator::keptOrAll() const {
    return m_kept ? *m_kept : RowMask::all(m_document.data()->info.rows());
}

std::vector<std::int64_t> Curator::dropped() const {
    return m_history.empty() ? std::vector<std::int64_t>() : m_history.back().list();
}

void Curator::drop(const std::function<bool(std::int64_t row)>& isDropped) {
    constexpr std::size_t mostSteps = 50;
    const DatasetInfo& info = m_document.data()->info;
    if (m_history.empty())
        m_history.emplace_back(info.source.rows);
    RowMask next = m_history.back();
    LeftOutCursor cursor(info.rowsLeftOut);
    for (std::int64_t sourceRow = 0, row = 0; sourceRow < info.source.rows; ++sourceRow) {
        if (!cursor.skips(sourceRow))
            next.insertIf(isDropped(row++), sourceRow);
    }
    if (next.count() == m_history.back().count())
        return;
    if (m_history.size() > mostSteps)
        m_history.erase(m_history.begin());
    m_history.push_back(std::move(next));
    update(true);
}

void Curator::keepAll() {
    m_history.emplace_back(m_source.rows);
    update(true);
}

void Curator::undo() {
    if (canUndo()) {
        m_history.pop_back();
        update(true);
    }
}

void Curator::restore(std::span<const std::int64_t> dropped) {
    m_history.clear();
    const std::int64_t rows = m_source.rows;
    if (!dropped.empty() && dropped.back() < rows) {
        RowMask& mask = m_history.emplace_back(rows);
        for (const std::int64_t row : dropped)
            mask.insert(row);
    }
    update(false);
}

void Curator::takeData() {
    if (const auto& data = m_document.data()) {
        const SourceInfo& source = data->info.source;
        const bool isOfCells =
            !source.file.empty() &&
            (source.subject == Subject::Cells || source.dataset.find("obsm/") != std::string::npos);
        const Identity now{source.file, source.moreFiles, isOfCells ? "" : source.dataset,
                           source.rows, stampOf(source.file)};
        const bool isFound = !m_source.file.empty() && !m_source.stamp && data->source &&
                             m_contentHash == data->info.contentHash;
        if (now != m_source && !isFound) {
            if (!m_history.empty())
                m_others.emplace_back(m_source, std::exchange(m_history, {}));
            const auto known =
                std::ranges::find(m_others, now, [](auto& each) { return each.first; });
            if (known != m_others.end()) {
                m_history = std::move(known->second);
                m_others.erase(known);
            }
        }
        m_source = now;
        m_contentHash = data->info.contentHash;
    }
    update(false);
}

void Curator::update(bool isEdit) {
    const auto& data = m_document.data();
    m_kept.reset();
    if (data && !m_history.empty()) {
        RowMask kept(data->info.rows());
        LeftOutCursor cursor(data->info.rowsLeftOut);
        for (std::int64_t sourceRow = 0, row = 0; sourceRow < data->info.source.rows; ++sourceRow) {
            if (!cursor.skips(sourceRow))
                kept.insertIf(!m_history.back().contains(sourceRow), row++);
        }
        if (kept.count() < data->info.rows())
            m_kept = std::make_shared<const RowMask>(std::move(kept));
    }
    // Only a workspace keeps them, so the runs no longer count as saved.
    if (data && isEdit)
        m_document.runs().touchRunsWith(*data->map);
    emit changed();
}

} // namespace lloydscope
