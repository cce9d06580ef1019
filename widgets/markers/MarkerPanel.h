#pragma once

#include "core/matrix/SourceInfo.h"
#include "widgets/markers/MarkerPlots.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QSpinBox;
class QTableView;

namespace lloydscope {

/// The markers of all clusters: a table, a dot plot, and the violins of one column.
class MarkerPanel : public QWidget {
    Q_OBJECT

public:
    MarkerPanel();

    MarkerOptions options() const;
    const DotPlot& dotPlot() const { return m_dots; }
    const Violins& violins() const { return m_violins; }

    /// Puts it before the test's own choosers.
    void addChooser(QWidget* chooser);
    void setKey(const ClusterKey& key);
    /// The clusters that one can choose to stand against.
    void setClusters(int k);
    /// Shows this in place of a table.
    void setPlaceholder(const QString& text);
    /// Shows a bar under the placeholder, and a button to cancel.
    void setProgress(double fraction);
    /// Says that the user has cancelled, and offers to start again.
    void showCancelled();
    /// `source` has the table's columns.
    void setTable(std::shared_ptr<const MarkerTable> table, const SourceInfo& source);
    void setViolins(Violins violins);

signals:
    void optionsChanged();
    void cancelRequested();
    void retryRequested();
    void columnChosen(int column);
    void colourRequested(int column);

private:
    class Model;
    class Plot;

    void takeTypedColumns();
    void choose(int column);

    DotPlot m_dots;
    Violins m_violins;
    QStringList m_ids;
    std::optional<int> m_column;
    Model* m_model;
    QComboBox* m_test;
    QComboBox* m_against;
    QSpinBox* m_best;
    QLineEdit* m_typed;
    QLabel* m_unknown;
    QPushButton* m_colour;
    QTableView* m_table;
    Plot* m_dotView;
    Plot* m_violinView;
    QLabel* m_placeholder;
    QProgressBar* m_progress;
    QPushButton* m_cancel;
    QPushButton* m_retry;
    QWidget* m_waiting;
    QWidget* m_content;
};

} // namespace lloydscope
