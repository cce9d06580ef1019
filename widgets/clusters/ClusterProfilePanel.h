#pragma once

#include "core/analysis/ClusterProfile.h"
#include "core/analysis/ImageShape.h"
#include "widgets/ClusterKey.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTableView;

namespace lloydscope {

class ClusterProfileModel;
class ClusterSpectrum;

/// A cluster or the selection against all rows: a table of the columns and, where they make one, a
/// spectrum or an image over it.
class ClusterProfilePanel : public QWidget {
    Q_OBJECT

public:
    ClusterProfilePanel();

    /// What later profiles are of. `clustered` lists the columns that went into the matrix, or is
    /// empty for all.
    void setColumns(const SourceInfo& source, std::span<const std::int32_t> clustered,
                    const std::optional<ImageShape>& shape);
    /// Whether the rows have weights. A profile takes no heed of them, and then says so.
    void setWeighted(bool isWeighted) { m_isWeighted = isWeighted; }
    void setKey(const ClusterKey& key);
    const ClusterProfile& profile() const;
    /// Whether there is one, and no other is on its way.
    bool isCurrent() const { return !m_isReading && !profile().means.empty(); }
    /// Null unless one is shown.
    const ClusterSpectrum* spectrum() const;
    /// A profile that is shown stays until the next has come, but is marked as outdated.
    void setReading();
    void setProfile(ClusterProfile profile);
    void clear();

signals:
    void profileChanged();
    /// A click on one of the source's columns.
    void columnChosen(int column);

private:
    QColor colour() const;

    ClusterProfileModel* m_model;
    QLabel* m_state;
    QLabel* m_values;
    QLineEdit* m_filter;
    QTableView* m_table;
    ClusterSpectrum* m_spectrum;
    QLabel* m_image;
    bool m_isSpectrum = false;
    bool m_isReading = false;
    bool m_isWeighted = false;
    std::optional<ImageShape> m_shape;
    ClusterKey m_key;
};

} // namespace lloydscope
