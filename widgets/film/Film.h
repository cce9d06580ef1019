#pragma once

#include "widgets/film/Storyboard.h"

// The film as a file has it: its frames in order, and what lies where in each.
namespace lloydscope {

struct FilmFrame {
    FilmStep step;
    /// As Picture's.
    double glide = 0;
    int milliseconds = 0;
};

/// From the seeds to the end, in half-steps. The longer the run, the quicker each goes by.
std::vector<FilmFrame> framesOf(const Storyboard& storyboard);

/// The picture, beside it the title and the curves, and under both the narration.
class FilmLayout {
public:
    explicit FilmLayout(const Sheet& sheet);

    QSize pictureSize() const { return m_picture.size(); }
    FigurePainter painterOf(const Storyboard& storyboard, FilmStep step, Drawing picture) const;

private:
    Sheet m_sheet;
    QFont m_largeFont;
    QRect m_picture;
    QRect m_title;
    QRect m_inertia;
    QRect m_moves;
    QRect m_narration;
};

} // namespace lloydscope
