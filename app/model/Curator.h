#pragma once

#include "app/model/Document.h"

namespace lloydscope {

/// Which rows of the source the user has dropped. That outlasts runs and recipes, but not the file.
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
    void takeData();
    void update(bool isEdit);

    Document& m_document;
    /// The dropped source rows before each change, and last the present ones. Empty for none ever.
    std::vector<RowMask> m_history;
    std::shared_ptr<const RowMask> m_kept;
    /// What tells the source from others.
    std::tuple<std::string, std::vector<std::string>, std::int64_t, std::optional<FileStamp>>
        m_source;
};

} // namespace lloydscope
