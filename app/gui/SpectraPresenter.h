#pragma once

#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"

namespace lloydscope {

/// Keeps the plot of all clusters' spectra on the iteration shown and the row picked, while it is
/// in sight. It is a part of the clusters' presenter.
class SpectraPresenter : public QObject, private ClusterParts {
public:
    SpectraPresenter(const ClusterParts& parts, QObject* parent);

    /// As ClusterProfilePanel::setColumns(). Rows that `areImages` have no spectra.
    void setSource(const SourceInfo& source, std::span<const std::int32_t> clustered,
                   bool areImages);
    bool hasChannels() const { return !m_view.plot().channels.all.empty(); }
    /// Without the source, the `savedMeans` of a run file serve.
    void update(std::span<const double> savedMeans);

private:
    void measure(const Grouping& grouping);
    void readRow(std::optional<std::int64_t> row);
    /// Those from `first` up to `end`, or as many of them as a plot can show.
    void showClusters(int first, int end, const std::function<ClusterSpectrum(int)>& spectrumOf);
    void showMeasured();
    /// Also lets go of the run.
    void dropClusters();

    DetailsPanel& m_details = clusterPanel.details();
    SpectraView& m_view = *m_details.spectra;
    Grouping m_grouping;
    /// Null until the grouping has been measured.
    std::shared_ptr<const GroupProfiles> m_profiles;
    std::optional<std::int64_t> m_row;
    Lane m_measurer{scheduler, this, showIn(banner)};
    Lane m_rowReader{scheduler, this, showIn(banner)};
};

} // namespace lloydscope
