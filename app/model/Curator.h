#pragma once

#include "app/model/Document.h"
#include "app/model/UndoStack.h"

namespace lloydscope {

/// Which rows of the source the user has dropped. That outlasts runs and recipes. Each dataset has
/// its own, except that the matrices of one AnnData share their cells.
class Curator : public QObject {
    Q_OBJECT
public:
    Curator(Document& document, UndoStack& undoStack);

    /// The rows of the data's matrix that are not dropped; null if that is all.
    const std::shared_ptr<const RowMask>& kept() const { return m_kept; }
    /// The same, but never null. There must be data.
    RowMask keptOrAll() const;
    /// Source rows, ascending.
    std::vector<std::int64_t> dropped() const;

    /// Drops the matrix rows for which `isDropped` holds.
    void drop(const std::function<bool(std::int64_t row)>& isDropped);
    void keepAll();
    /// Starts over with these source rows dropped, as a workspace has them.
    void restore(std::span<const std::int64_t> dropped);

signals:
    void changed();

private:
    /// What tells a source's rows from others.
    struct Identity {
        std::string file;
        std::vector<std::string> moreFiles;
        std::string dataset;
        std::int64_t rows = 0;
        /// None while the file is lost.
        std::optional<FileStamp> stamp;

        bool operator==(const Identity&) const = default;
    };

    struct Dropped {
        Identity source;
        /// Source rows; null for none.
        std::shared_ptr<const RowMask> rows;
    };

    void change(const QString& title, const std::shared_ptr<const RowMask>& rows);
    void takeData();
    void update(bool isEdit);

    Document& m_document;
    UndoStack& m_undoStack;
    /// Never null.
    std::shared_ptr<Dropped> m_dropped = std::make_shared<Dropped>();
    std::shared_ptr<const RowMask> m_kept;
    /// That of the data, by which a lost source is known when it is found.
    std::string m_contentHash;
    /// Those of all sources that have been shown.
    std::vector<std::shared_ptr<Dropped>> m_known;
};

} // namespace lloydscope
