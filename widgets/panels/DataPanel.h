#pragma once

#include "core/matrix/Catalogue.h"

#include <QModelIndex>
#include <QWidget>

#include <memory>
#include <set>

class QItemSelection;
class QLabel;
class QTreeView;

namespace lloydscope {

/// The open file's name and its tree of datasets.
class DataPanel : public QWidget {
    Q_OBJECT

public:
    enum Column { Name, Shape, Type, ColumnCount };

    DataPanel();

    /// An entry of the tree; invalid if there is none with this path.
    QModelIndex indexOf(const std::string& path) const;

    /// `catalogue` may be null. One that follows its own outline leaves the view as it is.
    /// `moreFiles` is how many further files have their rows added.
    void setCatalogue(const std::shared_ptr<const Catalogue>& catalogue, bool isOutline,
                      int moreFiles);
    /// Marks those of the paths that the tree has, without a signal.
    void markDatasets(const std::vector<std::string>& paths);
    /// A few lines under the tree, such as an example's credit.
    void setDescription(const QString& text);

signals:
    /// At least one, in the order of the tree.
    void datasetsChosen(const std::vector<std::string>& paths);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Model;

    void reportSelection();
    QItemSelection markedRows() const;
    void selectMarked();
    void fitColumns();

    Model* m_model;
    QLabel* m_file;
    QTreeView* m_tree;
    QLabel* m_description;
    std::vector<std::string> m_marked;
    bool m_isMarking = false;
    std::set<std::string> m_expanded;
    /// The file of the outline shown; else empty.
    std::string m_outlinedFile;
};

} // namespace lloydscope
