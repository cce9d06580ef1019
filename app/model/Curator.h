#pragma once

#include "app/model/Document.h"

namespace lloydscope {

/// Which rows of the source the user has dropped. That outlasts runs and recipes. Each dataset has
/// its own, except that the matrices of one AnnData share their cells.
class Curator : public QObject {
    Q_OBJECT
public:
    explicit Curator(Document& document);

    /// The rows of the data's matrix that are not dropped; null if that is all.
    const std::shared_ptr<const RowMask>& kept() const { return m_kept; }
    /// The same, but never null. There must be data.
    RowMask keptOrAll() const;
    /// Source rows, ascending.
    std::vector<std::int64_t> dropped() const;
    bool canUndo() const { return m_history.size() > 1; }

    /// Drops the matrix rows for which `isDropped` holds.
    void drop(const std::function<bool(std::int64_t row)>& isDropped);
    void keepAll();
    void undo();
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

    void takeData();
    void update(bool isEdit);

    Document& m_document;
    /// The dropped source rows before each change, and last the present ones. Empty for none ever.
    std::vector<RowMask> m_history;
    std::shared_ptr<const RowMask> m_kept;
    Identity m_source;
    /// That of the data, by which a lost source is known when it is found.
    std::string m_contentHash;
    /// The histories of the sources that were shown before.
    std::vector<std::pair<Identity, std::vector<RowMask>>> m_others;
};

} // namespace lloydscope
