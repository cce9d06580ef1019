#pragma once

#include "widgets/picture/PictureChoices.h"
#include "widgets/picture/PictureView.h"

class QLabel;

namespace lloydscope {

/// The picture under its title, its choices and its view buttons.
class PicturePanel : public QWidget {
    Q_OBJECT

public:
    PicturePanel();

    PictureView& view() const { return *m_view; }
    PictureChoices& choices() const { return *m_choices; }
    /// For a menu, separators included.
    const QList<QAction*>& viewActions() const { return m_actions; }

    /// Opens in 3-D where the data has just three columns, else in 2-D.
    void setData(const DatasetInfo& info, std::shared_ptr<const PointCloud> cloud);
    void clear();
    /// As PictureView's, with the buttons to match. Three chosen axes open in 3-D.
    void arrange(const Arrangement& arrangement, const History& history, const Snapshot& snapshot);
    /// Says that values are on their way.
    void setReading(bool reading);

private:
    QAction* addViewAction(const char* name, const QString& text, const QString& help,
                           const QKeySequence& key);
    void addSeparator();
    void enableActions(bool isImage);

    PictureView* m_view = new PictureView;
    PictureChoices* m_choices = new PictureChoices(this);
    QLabel* m_title;
    QString m_shape;
    bool m_hasThreeColumns = false;
    QList<QAction*> m_actions;
    QAction* m_flat;
    QAction* m_solid;
    QAction* m_trails;
    QAction* m_moves;
};

} // namespace lloydscope
