#pragma once

#include "app/model/ViewState.h"
#include "core/store/AtomicFile.h"
#include "widgets/figures/FigureStyle.h"
#include "widgets/film/Film.h"
#include "widgets/picture/PictureView.h"

// Both classes take what they need from the window when they are made, and are then drawn on one
// worker at a time. What takes a monitor throws Cancelled or Error.
namespace lloydscope {

/// The window's picture, for a figure.
class PictureCopy {
public:
    PictureCopy(const PictureView& view, ViewState& viewState, FigureSize size,
                const FigureStyle& style = {});

    /// Drops all that belongs to the step shown. Call it before going to others.
    void leaveStep();
    /// To a position of Moment.
    void goTo(int position, const Monitor& monitor);
    Drawing draw(const Monitor& monitor);

    Picture picture;

private:
    std::optional<RowField> m_field;
    std::shared_ptr<const DatasetOrigin> m_origin;
    std::shared_ptr<const Dataset> m_dataset;
    Raster m_raster;
};

/// The film of the run shown, which must have ended and be able to step.
class FilmCopy {
public:
    FilmCopy(const PictureView& view, ViewState& viewState, Storyboard storyboard, FigureSize size,
             const FigureStyle& style);

    FigurePainter draw(const FilmFrame& frame, const Monitor& monitor);
    void writeGif(const ByteSink& append, Monitor& monitor);

private:
    Drawing drawSeeds(int count, const Monitor& monitor);

    Storyboard m_storyboard;
    FigureSize m_size;
    FilmLayout m_layout;
    PictureCopy m_copy;
    std::shared_ptr<const Dataset> m_dataset;
    Matrix m_rows;
    /// For a view that draws centroids amid their rows: see seedsAsRows().
    std::optional<CentroidPaths> m_seedPlaces;
};

} // namespace lloydscope
