#pragma once

#include "widgets/panels/CatalogueModel.h"

#include <QWidget>

class QLabel;
class QTreeView;

namespace lloydscope {

/// The open file's name and its tree of datasets.
class DataPanel : public QWidget {
    Q_OBJECT

public:
    DataPanel();

    /// `catalogue` may be null. Marks its likeliest matrix.
    void setCatalogue(const std::shared_ptr<const Catalogue>& catalogue);
    /// Marks a dataset, or none for an unknown path, without a signal.
    void markDataset(const std::string& path);
    /// A few lines under the tree, such as an example's credit.
    void setDescription(const QString& text);

signals:
    void datasetChosen(const QString& path);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fitColumns();

    CatalogueModel* m_model = new CatalogueModel(this);
    QLabel* m_file;
    QTreeView* m_tree;
    QLabel* m_description;
    std::string m_marked;
};

} // namespace lloydscope
