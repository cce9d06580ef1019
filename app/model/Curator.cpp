#include "app/model/Curator.h"

#include <utility>

namespace lloydscope {

Curator::Curator(Document& document, UndoStack& undoStack)
    : m_document(document), m_undoStack(undoStack) {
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
    return m_dropped->rows ? m_dropped->rows->list() : std::vector<std::int64_t>();
}

void Curator::drop(const std::function<bool(std::int64_t row)>& isDropped) {

    const DatasetInfo& info = m_document.data()->info;
    RowMask next = m_dropped->rows ? *m_dropped->rows : RowMask(info.source.rows);
    const std::int64_t before = next.count();
    LeftOutCursor cursor(info.rowsLeftOut);
    for (std::int64_t sourceRow = 0, row = 0; sourceRow < info.source.rows; ++sourceRow) {
        if (!cursor.skips(sourceRow))
            next.insertIf(isDropped(row++), sourceRow);
    }
    if (next.count() > before)
        change(tr("Dropping the Rows"), std::make_shared<const RowMask>(std::move(next)));
}

void Curator::keepAll() {
    if (m_dropped->rows)
        change(tr("Keeping All Rows"), nullptr);
}

void Curator::restore(std::span<const std::int64_t> dropped) {
    m_dropped->rows.reset();
    const std::int64_t rows = m_dropped->source.rows;
    if (!dropped.empty() && dropped.back() < rows) {
        const auto mask = std::make_shared<RowMask>(rows);
        for (const std::int64_t row : dropped)
            mask->insert(row);
        m_dropped->rows = mask;
    }
    update(false);
}

void Curator::change(const QString& title, const std::shared_ptr<const RowMask>& rows) {
    const auto apply = [this, rows, dropped = m_dropped, before = m_dropped->rows](bool isDone) {
        dropped->rows = isDone ? rows : before;
        update(true);
    };
    m_undoStack.perform({title, this, double(m_dropped->source.rows) / 8, apply});
}

void Curator::takeData() {
    if (const auto& data = m_document.data()) {
        const SourceInfo& source = data->info.source;
        const bool isOfCells =
            !source.file.empty() &&
            (source.subject == Subject::Cells || source.dataset.find("obsm/") != std::string::npos);
        const Identity now{source.file, source.moreFiles, isOfCells ? "" : source.dataset,
                           source.rows, stampOf(source.file)};
        const Identity& before = m_dropped->source;
        const bool isFound = !before.file.empty() && !before.stamp && data->source &&
                             m_contentHash == data->info.contentHash;
        if (now != before && !isFound) {
            // An edit to another file must not be undone unseen.
            if (now.file != before.file && m_document.runs().empty())
                m_undoStack.clear();
            const auto known = std::ranges::find(m_known, now, &Dropped::source);
            m_dropped =
                known != m_known.end() ? *known : m_known.emplace_back(std::make_shared<Dropped>());
        }
        m_dropped->source = now;
        m_contentHash = data->info.contentHash;
    }
    update(false);
}

void Curator::update(bool isEdit) {
    const auto& data = m_document.data();
    m_kept.reset();
    if (data && m_dropped->rows) {
        RowMask kept(data->info.rows());
        LeftOutCursor cursor(data->info.rowsLeftOut);
        for (std::int64_t sourceRow = 0, row = 0; sourceRow < data->info.source.rows; ++sourceRow) {
            if (!cursor.skips(sourceRow))
                kept.insertIf(!m_dropped->rows->contains(sourceRow), row++);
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
