#include "widgets/FigureDialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSpinBox>

namespace lloydscope {

FigureDialog::FigureDialog(const QList<Offer>& offers, QWidget* parent)
    : QDialog(parent),
      m_figure(new QComboBox),
      m_format(new QComboBox),
      m_width(new QSpinBox),
      m_height(new QSpinBox) {
    setWindowTitle(tr("Export a Figure"));
    auto* form = new QFormLayout(this);
    const auto add = [form](const QString& label, QWidget* field, const char* name) {
        field->setObjectName(name);
        form->addRow(label, field);
    };
    add(tr("&Figure"), m_figure, "figure");
    add(tr("F&ormat"), m_format, "figureFormat");
    add(tr("&Width"), m_width, "figureWidth");
    add(tr("&Height"), m_height, "figureHeight");
    for (QSpinBox* side : {m_width, m_height}) {
        side->setRange(240, 8000);
        side->setSingleStep(100);
        side->setSuffix(tr(" pixels"));
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* proceed = buttons->addButton(tr("Export…"), QDialogButtonBox::AcceptRole);
    proceed->setObjectName("exportThisFigure");
    proceed->setProperty("role", "primary");
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    connect(m_figure, &QComboBox::currentIndexChanged, this, [this, offers](int index) {
        m_format->clear();
        for (const QString& format : offers[index].formats)
            m_format->addItem(format.toUpper());
        m_width->setValue(offers[index].size.width());
        m_height->setValue(offers[index].size.height());
    });
    for (const Offer& offer : offers)
        m_figure->addItem(offer.name);
}

int FigureDialog::figure() const {
    return m_figure->currentIndex();
}

QString FigureDialog::format() const {
    return m_format->currentText().toLower();
}

QSize FigureDialog::pixels() const {
    return {m_width->value(), m_height->value()};
}

} // namespace lloydscope
