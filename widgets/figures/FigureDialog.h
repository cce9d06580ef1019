#pragma once

#include "widgets/drawing/Drawing.h"
#include "widgets/figures/FigureStyle.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;
class QTableView;

namespace lloydscope {

/// Asks which figure to export, in which format, size and style, beside a preview of it.
class FigureDialog : public QDialog {
    Q_OBJECT

public:
    struct Offer {
        QString name;
        /// By their endings: "png", "svg", "pdf".
        QStringList formats;
        QSize size;
        FigureStyle style = {};
    };

    FigureDialog(QList<Offer> offers, QWidget* parent);

    /// Into the offers.
    int figure() const;
    QString format() const;
    FigureSize figureSize() const;
    FigureStyle figureStyle() const;

    /// The same figure, with as many pixels as the dialog shows.
    FigureSize previewSize() const;
    void setPreview(const QByteArray& png);

signals:
    /// The preview is out of date.
    void changed();

private:
    class Categories;

    void addSizeRows();
    void addStyleRows();
    void showOffer();
    void proposeSize();
    void askForColour(int category);

    QList<Offer> m_offers;
    QFormLayout* m_form;
    QComboBox* m_figure;
    QComboBox* m_format;
    QComboBox* m_medium;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QSpinBox* m_resolution;
    QSpinBox* m_dots;
    QComboBox* m_labels;
    QCheckBox* m_steps;
    QLineEdit* m_title;
    Categories* m_categories;
    QTableView* m_list;
    QLabel* m_preview;
};

} // namespace lloydscope
