#include "widgets/Dialogs.h"

#include "widgets/Controls.h"
#include "widgets/Texts.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSpinBox>

#include <ranges>

namespace lloydscope {

void askQuestion(QWidget* window, const QString& question, const QString& detail,
                 const std::vector<Answer>& answers) {
    auto* box = new QDialog(window);
    box->setObjectName("question");
    box->setWindowTitle("Lloydscope");
    box->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* button = pushButton("cancelQuestion", QObject::tr("Cancel"));
    QObject::connect(button, &QPushButton::clicked, box, &QDialog::reject);
    QHBoxLayout* buttons = hBox({button}, 8);
    buttons->insertStretch(0);
    for (const Answer& answer : std::views::reverse(answers)) {
        button = pushButton(answer.name, answer.text);
        QObject::connect(button, &QPushButton::clicked, box, [box, act = answer.act] {
            box->accept();
            act();
        });
        buttons->addWidget(button);
    }

    QLabel* heading = paragraph(breakable(clipped(question)), "strong");
    heading->setMinimumWidth(24 * box->fontMetrics().height());
    QLabel* text = named(paragraph(breakable(clipped(detail))), "questionDetail");
    box->setLayout(vBox({heading, text, vGap(12), buttons}, -1, {20, 18, 20, 16}));
    button->setProperty("role", "primary");
    button->setDefault(true);
    button->setFocus();
    box->open();
}

FigureDialog::FigureDialog(const QList<Offer>& offers, QWidget* parent)
    : QDialog(parent),
      m_figure(new QComboBox),
      m_format(new QComboBox),
      m_width(new QSpinBox),
      m_height(new QSpinBox) {
    setWindowTitle(tr("Export a Figure"));
    auto* form = new QFormLayout(this);
    form->addRow(tr("&Figure"), named(m_figure, "figure"));
    form->addRow(tr("F&ormat"), named(m_format, "figureFormat"));
    form->addRow(tr("&Width"), named(m_width, "figureWidth"));
    form->addRow(tr("&Height"), named(m_height, "figureHeight"));
    for (QSpinBox* side : {m_width, m_height}) {
        side->setRange(240, 8000);
        side->setSingleStep(100);
        side->setSuffix(tr(" pixels"));
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(pushButton("exportThisFigure", tr("Export…"), "primary"),
                       QDialogButtonBox::AcceptRole);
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
