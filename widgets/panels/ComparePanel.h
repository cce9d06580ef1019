#pragma once

#include "core/kmeans/History.h"
#include "core/raster/Comparison.h"
#include "widgets/ClusterKey.h"
#include "widgets/drawing/Chart.h"
#include "widgets/picture/PictureView.h"

#include <array>

class QComboBox;
class QLabel;
class QStackedWidget;

namespace lloydscope {

/// A run beside another or an annotation: two pictures, the table of the rows that their groups
/// share, the scores, and the runs' curves.
class ComparePanel : public QWidget {
    Q_OBJECT

public:
    /// Something to compare with.
    struct Offer {
        /// As SavedView::comparedWith spells it.
        QString key;
        QString name;
        bool isRun = false;

        bool operator==(const Offer&) const = default;
    };

    struct Trace {
        enum class Role { First, Second, Other };

        Role role;
        QString name;
        History history;
    };

    ComparePanel();

    /// The first side's and the second's.
    const std::array<PictureView*, 2>& views() const { return m_views; }
    const std::shared_ptr<const Comparison>& comparison() const { return m_comparison; }

    /// Shows this in place of everything else, unless it is empty.
    void setPlaceholder(const QString& text);
    /// The runs come first. `chosen` is a key.
    void setOffers(const QString& firstTitle, const QList<Offer>& offers, const QString& chosen);
    /// Null while there is none, for the reason in `note`; otherwise that is a warning. The views
    /// must have been arranged.
    void setComparison(std::shared_ptr<const Comparison> comparison, const QString& note = {});
    void setTraces(const QList<Trace>& traces);
    /// For the rows' names, and as the cue that the theme may have changed.
    void setKey(const ClusterKey& key);
    /// May be null.
    void setSelection(const std::shared_ptr<const RowMask>& selection);

signals:
    void comparisonChanged();
    void offerChosen(const QString& key);
    void cellClicked(int first, int second);
    void selectionDropped();
    void deeperRequested();

private:
    class Model;
    class Table;

    QWidget* makePictures();
    QWidget* makeTable();
    QWidget* makeCharts();
    void showKeys();

    std::array<PictureView*, 2> m_views{new PictureView, new PictureView};
    Model* m_model;
    Table* m_table;
    ChartView* m_inertias;
    ChartView* m_reassignments;
    QStackedWidget* m_screens;
    QLabel* m_placeholder;
    QLabel* m_title;
    QComboBox* m_with;
    QLabel* m_secondFacts;
    QLabel* m_scores;
    QLabel* m_rows;
    QLabel* m_selected;
    QWidget* m_selectionBar;
    QList<Offer> m_offers;
    std::shared_ptr<const Comparison> m_comparison;
    ClusterKey m_key;
};

} // namespace lloydscope
