#include "app/gui/SpectraPresenter.h"

#include "app/model/ImageJobs.h"
#include "core/analysis/Bands.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lloydscope {

SpectraPresenter::SpectraPresenter(const ClusterParts& parts, QObject* parent)
    : QObject(parent), ClusterParts(parts) {
    connect(&m_view, &SpectraView::clusterClicked, &viewState, &ViewState::chooseCluster);
    connect(&m_measurer, &Lane::failed, this, [this] { m_view.setClusters({}, 0); });
}

void SpectraPresenter::setSource(const SourceInfo& source, std::span<const std::int32_t> clustered,
                                 bool areImages) {
    const bool hadChannels = hasChannels();
    const bool isPhotograph =
        hasNamedChannels(source) || (source.columns == 3 && hasColourChannels(source));
    const bool hasSpectra = !areImages && !isPhotograph && source.columns >= 3 &&
                            (isSpectrum(source) || !source.grid().empty());
    dropClusters();
    readRow(std::nullopt);
    m_view.setChannels(hasSpectra ? Channels(source, clustered) : Channels(),
                       isSpectrum(source) ? std::vector<std::string>() : source.columnNames);
    const auto& origin = viewState.origin();
    m_view.setSteps(hasSpectra && origin ? origin->rowSteps().names() : "");
    if (hasChannels() && !hadChannels)
        m_details.showPage(m_details.spectraPage);
}

void SpectraPresenter::update(std::span<const double> savedMeans) {
    if (!hasChannels() || m_details.page() != m_details.spectraPage) {
        dropClusters();
        readRow(std::nullopt);
        return;
    }
    const auto& origin = viewState.origin();
    const Moment moment = viewState.timeline().moment();
    readRow(origin ? viewState.row() : std::nullopt);
    if (!origin && !savedMeans.empty() && moment.k() > 0) {
        const std::size_t columns = savedMeans.size() / moment.k();
        showClusters(0, moment.k(), [&](int cluster) {
            const auto means = savedMeans.subspan(cluster * columns, columns);
            return ClusterSpectrum{
                cluster, {means.begin(), means.end()}, std::vector(columns, std::nan(""))};
        });
    } else if (origin && moment.hasLabels() && !activity.isRunning()) {
        const int cluster = std::min(viewState.cluster().value_or(0), moment.k() - 1);
        measure(Grouping::around(cluster, moment, *origin));
    } else {
        dropClusters();
    }
}

void SpectraPresenter::measure(const Grouping& grouping) {
    if (grouping == m_grouping) {
        if (m_profiles)
            showMeasured();
        return;
    }
    m_grouping = grouping;
    m_profiles.reset();
    m_view.setReading();
    m_measurer.start(
        [grouping, origin = viewState.origin()](Monitor& monitor) {
            return std::make_shared<const GroupProfiles>(profileGroups(*origin, grouping, monitor));
        },
        [this](const std::shared_ptr<const GroupProfiles>& profiles) {
            m_profiles = profiles;
            showMeasured();
        });
}

void SpectraPresenter::readRow(std::optional<std::int64_t> row) {
    if (std::exchange(m_row, row) == row)
        return;
    m_rowReader.abandon();
    m_view.setRow(std::nullopt, {});
    if (!row)
        return;
    m_rowReader.start(
        [row = *row, origin = viewState.origin()](Monitor& monitor) {
            return readSpectrum(*origin, row, origin->rowSteps(), monitor);
        },
        [this, row](const std::vector<double>& values) { m_view.setRow(row, values); });
}

void SpectraPresenter::showClusters(int first, int end,
                                    const std::function<ClusterSpectrum(int)>& spectrumOf) {
    const Snapshot& shown = viewState.timeline().snapshot();
    // While a long way is wound, the snapshot is not yet the moment's, but it has the same K.
    if (end > shown.k())
        return;
    std::optional<int> ofRow;
    if (m_row && !shown.labels.empty())
        ofRow = shown.labels[*m_row];
    const std::optional<int> chosen = viewState.cluster();
    std::vector<int> clusters(end - first);
    std::iota(clusters.begin(), clusters.end(), first);
    std::ranges::stable_sort(clusters, std::greater(), [&](int cluster) {
        return std::pair(cluster == chosen || cluster == ofRow, shown.counts[cluster]);
    });
    clusters.resize(std::min(clusters.size(), SpectraPlot::mostClusters));
    std::ranges::sort(clusters);
    std::vector<ClusterSpectrum> spectra(clusters.size());
    std::ranges::transform(clusters, spectra.begin(), spectrumOf);
    m_view.setClusters(std::move(spectra), shown.k(), chosen, ofRow);
}

void SpectraPresenter::showMeasured() {
    showClusters(m_grouping.first, m_grouping.end, [this](int cluster) {
        ClusterSpectrum spectrum = m_profiles->moments.spectrum(cluster - m_grouping.first);
        spectrum.cluster = cluster;
        // Values in other units have no place on these curves.
        for (const std::int32_t column : m_profiles->steps.exempt())
            spectrum.means[column] = std::nan("");
        return spectrum;
    });
}

void SpectraPresenter::dropClusters() {
    m_measurer.abandon();
    m_grouping = {};
    m_profiles.reset();
    m_view.setClusters({}, 0);
}

} // namespace lloydscope
