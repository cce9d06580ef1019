#pragma once

#include "core/data/Dataset.h"
#include "widgets/picture/PictureView.h"

class QLabel;

namespace lloydscope {

/// The picture under its title and its view buttons.
class PicturePanel : public QWidget {
    Q_OBJECT

public:
    PicturePanel();

    PictureView& view() const { return *m_view; }
    /// For a menu, separators included.
    const QList<QAction*>& viewActions() const { return m_actions; }

    /// Opens in 3-D where the data has just three columns, else in 2-D.
    void setData(const DatasetInfo& info, std::shared_ptr<const PointCloud> cloud);
    void clear();

private:
    QAction* addViewAction(const char* name, const QString& text, const QString& help,
                           const QKeySequence& key);
    void addSeparator();
    void enableActions(int dimensions);

    PictureView* m_view = new PictureView;
    QLabel* m_title;
    QList<QAction*> m_actions;
    QAction* m_flat;
    QAction* m_solid;
};

} // namespace lloydscope
