#pragma once

#include "core/analysis/ClusterProfile.h"
#include "core/data/Dataset.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTableView;

namespace lloydscope {

class ClusterProfileModel;
class ClusterSpectrum;

/// The chosen cluster against all rows: as a spectrum where the columns run along an axis, else as
/// a table of the columns. Hidden while there is no profile, and none is on its way.
class ClusterProfilePanel : public QWidget {
    Q_OBJECT

public:
    ClusterProfilePanel();

    /// What later profiles are of.
    void setColumns(const DatasetInfo& info);
    /// A profile that is shown stays until the next has come, but is marked as outdated.
    void setReading();
    void setProfile(ClusterProfile profile);
    void clear();

signals:
    /// A click on one of the source's columns.
    void columnChosen(int column);

private:
    ClusterProfileModel* m_model;
    QLabel* m_state;
    QLineEdit* m_filter;
    QTableView* m_table;
    ClusterSpectrum* m_spectrum;
    bool m_isSpectrum = false;
};

} // namespace lloydscope
