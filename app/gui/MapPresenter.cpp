#include "app/gui/Presenters.h"
#include "widgets/Dialogs.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

Palette paletteOn(const std::shared_ptr<const Placement>& map, const Run& run,
                  const Monitor& monitor) {
    std::vector<double> places;
    for (const Vector3& place : CentroidPaths::placesIn(map, run.last, monitor)) {
        for (const double coordinate : isFinite(place) ? place : map->box.low)
            places.push_back(coordinate);
    }
    return Palette::apart(run.last.centroids, monitor, {places.data(), run.last.k(), 3});
}

class MapPresenter : public Presenter, private MapParts {
public:
    explicit MapPresenter(const MapParts& parts) : MapParts(parts) {
        connect(&mapper, &Mapper::progressed, &picturePanel, &PicturePanel::setMapProgress);
        connect(&mapper, &Mapper::failed, &banner, &Banner::showMessage);
        connect(&mapper, &Mapper::busyChanged, this, [this] {
            if (!mapper.isBusy())
                picturePanel.hideMapProgress();
            recolour();
        });
        connect(&picturePanel, &PicturePanel::mapCancelled, &mapper, &Mapper::cancel);

        QAction* settings = picturePanel.mapAction();
        settings->setEnabled(false);
        connect(&document, &Document::dataChanged, settings,
                [this, settings] { settings->setEnabled(mapper.canLayOut()); });
        connect(settings, &QAction::triggered, this, [this] {
            askForMapOptions(picturePanel.window(), mapper.options(),
                             [this](const MapOptions& options) { layOut(options); });
        });

        connect(&picturePanel.view(), &PictureView::arranged, this, &MapPresenter::recolour);
        connect(&document, &Document::runChanged, this, &MapPresenter::recolour);
    }

    bool isSettled() const override { return Presenter::isSettled() && !mapper.isBusy(); }

private:
    void layOut(const MapOptions& options) {
        if (!mapper.canLayOut())
            return;
        mapper.layOut(options);
        picturePanel.choices().setView({ViewChoice::Kind::Map});
        emit picturePanel.choices().viewChosen();
    }

    void recolour() {
        const auto& map = picturePanel.view().picture().arrangement.placement;
        const KeptRun* kept = document.shownRun();
        if (!kept || !map || !map->scales.isMap || mapper.isBusy() ||
            !Palette::tradesColours(kept->finished.run->last.k())) {
            m_colourer.abandon();
            return;
        }
        m_colourer.start([map, run = kept->finished.run](
                             const Monitor& monitor) { return paletteOn(map, *run, monitor); },
                         [this, number = kept->number](const Palette& palette) {
                             document.recolour(number, palette);
                         });
    }

    Lane m_colourer{scheduler, this};
};

} // namespace

std::unique_ptr<Presenter> present(const MapParts& parts) {
    return std::make_unique<MapPresenter>(parts);
}

} // namespace lloydscope
