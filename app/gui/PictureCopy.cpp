#include "app/gui/PictureCopy.h"

#include "app/model/SeedJobs.h"
#include "app/model/ViewJobs.h"
#include "widgets/film/GifWriter.h"

#include <QGuiApplication>

#include <utility>

namespace lloydscope {

PictureCopy::PictureCopy(const PictureView& view, ViewState& viewState, FigureSize size,
                         const FigureStyle& style)
    : picture(view.picture()),
      m_field(viewState.picture().colouredBy),
      m_origin(viewState.origin()),
      m_dataset(viewState.timeline().dataset()) {
    picture.size = size.logical();
    picture.pixelRatio = size.ratio;
    picture.isFigure = true;
    picture.hasHandles = false;
    // The window may have them enlarged for a projector.
    picture.font = QGuiApplication::font();
    picture.markScale = picture.paint.dotScale = 1;
    if (style.marks)
        style.applyTo(picture);
    picture.chosenRow.reset();
    picture.flow.reset();
    picture.layOut();
}

void PictureCopy::leaveStep() {
    picture.glide = 0;
    picture.seeds.reset();
    picture.trial.reset();
    if (std::exchange(picture.seedsChosen, std::nullopt))
        picture.paths = {};
    if (!m_field)
        picture.paint.setColouring(nullptr);
    picture.layOut();
}

void PictureCopy::goTo(int position, const Monitor& monitor) {
    Monitor quiet(&monitor);
    if (position != picture.moment.position())
        picture.moment = momentAt(picture.moment, position, m_dataset.get(), quiet);
}

/// The window's paths and colours may lag behind its iteration, so these are made for it.
Drawing PictureCopy::draw(const Monitor& monitor) {
    if (picture.paths.iterations() == 0)
        picture.paths = CentroidPaths(picture.arrangement.placement);
    // The seeds alone may have places that are no part of the run's paths.
    if (!picture.seedsChosen || picture.paths.iterations() == 0)
        picture.paths.extend(picture.moment, monitor);
    if (m_field && m_field->isOfRun()) {
        Monitor quiet(&monitor);
        picture.paint.setColouring(std::make_shared<const Colouring>(
            colourRows(fieldName(m_origin->source(), *m_field),
                       readField(m_origin->dataset(), nullptr, picture.moment, *m_field, quiet),
                       false, quiet)));
    }
    return picture.drawWhole(m_raster, monitor);
}

FilmCopy::FilmCopy(const PictureView& view, ViewState& viewState, Storyboard storyboard,
                   FigureSize size, const FigureStyle& style)
    : m_storyboard(std::move(storyboard)),
      m_size(size),
      m_layout({size.logical(), QGuiApplication::font(), view.picture().colours}),
      m_copy(view, viewState, {m_layout.pictureSize() * size.ratio, size.ratio}, style),
      m_dataset(viewState.timeline().dataset()),
      m_rows(viewState.timeline().rows()) {
    m_storyboard.hasHalfSteps = true;
    m_storyboard.shadesRows =
        !viewState.picture().colouredBy && canShadeBySeeds(m_rows, view.picture().moment.k());
    // The badges name the clusters, so a legend would only take the picture's room.
    m_copy.picture.isFigure = false;
    m_copy.leaveStep();
}

FigurePainter FilmCopy::draw(const FilmFrame& frame, const Monitor& monitor) {
    if (!m_storyboard.updates) {
        m_storyboard.updates = std::make_shared<const std::vector<Update>>(
            traceUpdates(m_storyboard.history, m_rows, monitor));
    }
    Picture& picture = m_copy.picture;
    m_copy.goTo(std::max(frame.step.position, picture.moment.firstPosition()), monitor);
    picture.glide = frame.glide;
    const std::optional<int> seeds = m_storyboard.seedsChosen(frame.step.position);
    return m_layout.painterOf(m_storyboard, frame.step,
                              seeds ? drawSeeds(*seeds, monitor) : m_copy.draw(monitor));
}

void FilmCopy::writeGif(const ByteSink& append, Monitor& monitor) {
    GifWriter gif(m_size.pixels, append);
    const std::vector<FilmFrame> frames = framesOf(m_storyboard);
    for (double done = 0; const FilmFrame& frame : frames) {
        monitor.report(Phase::Writing, done++ / double(frames.size()));
        gif.add(figureImage(draw(frame, monitor), m_size), frame.milliseconds);
    }
    gif.finish();
}

Drawing FilmCopy::drawSeeds(int count, const Monitor& monitor) {
    Picture picture = m_copy.picture;
    picture.seedsChosen = count;
    const auto& placement = picture.arrangement.placement;
    if (!m_seedPlaces) {
        const bool needsRows = m_dataset && placement && !placement->projectsCentroids();
        m_seedPlaces.emplace(placement).extend(
            needsRows ? seedsAsRows(picture.moment, m_rows, monitor) : picture.moment, monitor);
    }
    picture.paths = *m_seedPlaces;
    if (m_storyboard.shadesRows && count < picture.moment.k()) {
        picture.paint.setColouring(std::make_shared<const Colouring>(
            shadeBySeeds(picture.moment, count, m_rows, monitor)));
    }
    Raster raster;
    return picture.drawWhole(raster, monitor);
}

} // namespace lloydscope
