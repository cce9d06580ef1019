#pragma once

#include "app/jobs/Exporter.h"
#include "widgets/FigureDialog.h"
#include "widgets/drawing/Figure.h"

namespace lloydscope {

class Inspector;
class Workbench;

/// Something that the window shows, and that can become files.
struct Figure {
    FigureDialog::Offer offer;
    /// Follows the source's name in the name that is suggested: "-inertia".
    QString ending;
    /// Takes what it needs from the window, as that is now, and leaves the drawing to the worker.
    std::function<Exporter::Encoder(FigureSize size, const QString& format)> encoder;
    /// One file for each iteration, numbered, if this is not 0.
    int frames = 0;
};

/// The picture comes first. The arguments must outlive the result.
std::vector<Figure> figuresOf(const Workbench& bench, const Inspector& inspector);

/// The picture with every point and its legend, at its size on the screen.
FigureSize screenSize(const Workbench& bench);
/// Puts that on the clipboard.
JobRunner::Work copyingOfPicture(const Workbench& bench, const Inspector& inspector);

/// "run.png" becomes "run-01.png" to "run-12.png".
QStringList frameNames(const QString& file, int frames);

} // namespace lloydscope
