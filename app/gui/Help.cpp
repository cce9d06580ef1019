#include "app/gui/Help.h"

#include "app/model/Examples.h"

#include <QApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>

namespace lloydscope {
namespace {

void showText(QWidget& window, const QString& title, const QString& html) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, html, QMessageBox::Close, &window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::RichText);
    box->setIconPixmap(QApplication::windowIcon().pixmap(56));
    box->open();
}

QString aboutText() {
    QString text =
        QObject::tr("<h3>Lloydscope %1</h3><p>A desktop microscope for k-means. Apache License "
                    "2.0. Built on Qt, VTK, HDF5 and CUDA.</p>")
            .arg(LLOYDSCOPE_VERSION);
    for (const Example& example : examples()) {
        if (!example.credit.empty())
            text += QString::fromStdString("<p>" + example.title + ": " + example.credit + "</p>");
    }
    return text;
}

QString readingText() {
    return QObject::tr(
        "<h3>Reading the picture</h3>"
        "<p>A <b>dot</b> is a row, in the colour of its cluster. A <b>ringed dot</b> changed "
        "cluster in the iteration shown. A <b>large disc</b> is a centroid, and its <b>trail</b> "
        "leads back to its seed. The trail is grey for the passes of a fast start, and red for a "
        "repair.</p>"
        "<p>Above 20,000 rows in view, a pixel has the commonest colour of its rows, and is the "
        "stronger the more they are. Where many rows have just moved, they are tinted instead of "
        "ringed.</p>"
        "<p>With more than three columns the picture is a <b>map</b>, on which rows lie among "
        "their neighbours. Distances between islands, and their sizes, mean little. <b>PCA</b> "
        "keeps the large distances, but there clusters that are apart can seem to overlap.</p>"
        "<h3>Moving about</h3>"
        "<p>Drag to pan or, in 3-D, to turn; there, Shift or the right button pans. The wheel "
        "zooms, and a double click shows everything again.</p>"
        "<p>The arrow keys step, Home and End jump, and the space bar plays. You can also click "
        "or drag on a curve. The run begins with its seeds alone, and F11 fills the screen.</p>"
        "<h3>Looking closer</h3>"
        "<p>Click a cluster in the table for its profile, and double-click to name it. Point at a "
        "row for its name, and click it for its values. The lasso selects rows, which can be named "
        "too. All names make one <b>annotation</b>, in which equal names are one group.</p>"
        "<p><b>Go deeper</b> clusters the chosen cluster or the selection again. Every run stays "
        "in the list, and <b>Compare</b> shows it beside another or an annotation.</p>");
}

} // namespace

void addHelpMenu(QMainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(QObject::tr("&Help"));
    menu->addAction(QObject::tr("&Reading the Picture"), QKeySequence::HelpContents, &window,
                    [&window] { showText(window, QObject::tr("Help"), readingText()); });
    menu->addAction(QObject::tr("&About Lloydscope"), &window,
                    [&window] { showText(window, QObject::tr("About Lloydscope"), aboutText()); });
}

} // namespace lloydscope
