#include "widgets/Dialogs.h"

#include "widgets/Controls.h"
#include "widgets/Texts.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSpinBox>

#include <ranges>

namespace lloydscope {

QWidget* dialogButtons(QDialog* dialog, QPushButton* accept) {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(accept, QDialogButtonBox::AcceptRole);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return buttons;
}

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

void askForMapOptions(QWidget* window, const MapOptions& present,
                      const std::function<void(const MapOptions&)>& use) {
    auto* box = new QDialog(window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle(QObject::tr("Map Settings"));
    auto* neighbours =
        named(new QSpinBox, "mapNeighbours", {},
              QObject::tr("More keep more of the large structure, and fewer more detail"));
    neighbours->setRange(2, MapOptions::mostNeighbours);
    neighbours->setValue(present.neighbours);
    auto* distance = named(new QDoubleSpinBox, "mapDistance", {},
                           QObject::tr("The less, the more tightly neighbours are packed"));
    distance->setRange(0, 1);
    distance->setSingleStep(0.05);
    distance->setValue(present.minDistance);
    auto* dimensions = named(new QComboBox, "mapDimensions");
    dimensions->addItems({QObject::tr("2-D"), QObject::tr("3-D")});
    dimensions->setCurrentIndex(present.dimensions - 2);
    auto* seed = named(new QSpinBox, "mapSeed", {}, QObject::tr("Another seed gives another map"));
    seed->setMaximum(INT_MAX);
    seed->setValue(int(std::min<std::uint64_t>(present.seed, INT_MAX)));

    auto* form = new QFormLayout(box);
    form->addRow(QObject::tr("&Neighbours"), neighbours);
    form->addRow(QObject::tr("&Minimum distance"), distance);
    form->addRow(QObject::tr("&Dimensions"), dimensions);
    form->addRow(QObject::tr("&Seed"), seed);
    form->addRow(dialogButtons(box, pushButton("layOut", QObject::tr("Lay Out"), "primary")));
    QObject::connect(box, &QDialog::accepted, window, [=] {
        use({neighbours->value(), distance->value(), 2 + dimensions->currentIndex(),
             std::uint64_t(seed->value())});
    });
    box->open();
}

} // namespace lloydscope
