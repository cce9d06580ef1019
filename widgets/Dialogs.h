#pragma once

#include <QDialog>

class QComboBox;
class QSpinBox;

namespace lloydscope {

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
    QSize pixels() const;

private:
    QComboBox* m_figure;
    QComboBox* m_format;
    QSpinBox* m_width;
    QSpinBox* m_height;
};

} // namespace lloydscope
