#pragma once

#include "core/matrix/RowMap.h"
#include "widgets/drawing/Drawing.h"

#include <QDialog>
#include <QString>

#include <functional>
#include <vector>

class QWidget;

class QComboBox;
class QSpinBox;

namespace lloydscope {

struct Answer {
    /// The button's object name.
    const char* name;
    QString text;
    std::function<void()> act;
};

/// Opens a box over `window`, with a button for each answer and one to cancel, and returns at once.
/// The first answer is the default. Both texts are plain.
void askQuestion(QWidget* window, const QString& question, const QString& detail,
                 const std::vector<Answer>& answers);

/// Opens a box over `window` with a map's settings, and returns at once. `use` gets those that the
/// user accepts.
void askForMapOptions(QWidget* window, const MapOptions& present,
                      const std::function<void(const MapOptions&)>& use);

/// Asks which figure to export, in which format and at what size.
class FigureDialog : public QDialog {
    Q_OBJECT

public:
    struct Offer {
        QString name;
        /// By their endings: "png", "svg", "pdf".
        QStringList formats;
        QSize size;
    };

    FigureDialog(const QList<Offer>& offers, QWidget* parent);

    /// Into the offers.
    int figure() const;
    QString format() const;
    FigureSize figureSize() const;

private:
    QComboBox* m_figure;
    QComboBox* m_format;
    QComboBox* m_medium;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QSpinBox* m_resolution;
};

} // namespace lloydscope
