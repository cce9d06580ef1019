#pragma once

#include "core/analysis/TextColumns.h"

#include <QHash>
#include <QImage>
#include <QTimer>

namespace lloydscope {

/// As much of a row's annotations as a list shows.
struct Excerpt {
    /// One line for each annotation.
    QStringList cells;
    /// Null without an image.
    QImage thumbnail = {};
};

/// A value as a cell shows it: the start of a text on one line, or the size of bytes.
QString cellText(std::string_view value);

/// Of a data URI, or of a local file whose path is absolute or relative to one of `folders`. Null
/// for anything else. Any thread may call it.
QImage thumbnailOf(std::string_view value, const QStringList& folders);

/// The excerpts of the matrix rows that views have lately asked for. All others stay on disk.
class Excerpts : public QObject {
    Q_OBJECT
public:
    explicit Excerpts(QObject* parent);

    /// Forgets all rows. Without annotations, none is asked for.
    void reset(TextColumns columns, bool hasAnnotations);
    const TextColumns& columns() const { return m_columns; }

    /// Null until it has arrived. It is valid until the next add().
    const Excerpt* find(std::int64_t row) const;
    // These are empty until then, and for rows that have none.
    QString textOf(std::int64_t row) const;
    QImage thumbnailOf(std::int64_t row) const;

    bool hasWishes() const { return !m_wanted.empty(); }
    /// The rows that were last asked for in vain, ascending.
    std::vector<std::int64_t> takeWishes();
    void add(std::span<const std::int64_t> rows, const std::vector<Excerpt>& excerpts);

signals:
    void wanted();
    /// After add() and reset().
    void changed();
    /// After reset().
    void columnsChanged();

private:
    TextColumns m_columns;
    bool m_hasAnnotations = false;
    /// When the newer is full it takes the older one's place.
    QHash<std::int64_t, Excerpt> m_newer;
    QHash<std::int64_t, Excerpt> m_older;
    mutable std::vector<std::int64_t> m_wanted;
    mutable QTimer m_asking;
};

} // namespace lloydscope
