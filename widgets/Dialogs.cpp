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
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(pushButton("layOut", QObject::tr("Lay Out"), "primary"),
                       QDialogButtonBox::AcceptRole);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, box, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, box, &QDialog::reject);
    QObject::connect(box, &QDialog::accepted, window, [=] {
        use({neighbours->value(), distance->value(), 2 + dimensions->currentIndex(),
             std::uint64_t(seed->value())});
    });
    box->open();
}

FigureDialog::FigureDialog(const QList<Offer>& offers, QWidget* parent)
    : QDialog(parent),
      m_figure(new QComboBox),
      m_format(new QComboBox),
      m_medium(new QComboBox),
      m_width(new QSpinBox),
      m_height(new QSpinBox),
      m_resolution(new QSpinBox) {
    setWindowTitle(tr("Export a Figure"));
    auto* form = new QFormLayout(this);
    form->addRow(tr("&Figure"), named(m_figure, "figure"));
    form->addRow(tr("F&ormat"), named(m_format, "figureFormat"));
    form->addRow(tr("&Size"), named(m_medium, "figureMedium"));
    form->addRow(tr("&Width"), named(m_width, "figureWidth"));
    form->addRow(tr("&Height"), named(m_height, "figureHeight"));
    form->addRow(tr("&Resolution"), named(m_resolution, "figureResolution"));
    m_resolution->setRange(72, 1200);
    m_resolution->setValue(600);
    m_resolution->setSuffix(tr(" dpi"));
    // With their widths in millimetres.
    m_medium->addItem(tr("A journal's column"), 85);
    m_medium->addItem(tr("Two columns"), 175);
    m_medium->addItem(tr("For a screen"), 0);
    const auto proposeSize = [this, offers] {
        const QSize pixels = offers[figure()].size;
        const int width = m_medium->currentData().toInt();
        for (QSpinBox* side : {m_width, m_height}) {
            side->setRange(width > 0 ? 40 : 240, width > 0 ? 300 : 8000);
            side->setSingleStep(width > 0 ? 5 : 100);
            side->setSuffix(width > 0 ? tr(" mm") : tr(" pixels"));
        }
        const QSize size = width > 0 ? pixels.scaled(width, 300, Qt::KeepAspectRatio) : pixels;
        m_width->setValue(size.width());
        m_height->setValue(size.height());
        m_resolution->setEnabled(width > 0);
    };
    connect(m_medium, &QComboBox::currentIndexChanged, this, proposeSize);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(pushButton("exportThisFigure", tr("Export…"), "primary"),
                       QDialogButtonBox::AcceptRole);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    connect(
        m_figure, &QComboBox::currentIndexChanged, this, [this, offers, proposeSize](int index) {
            m_format->clear();
            for (const QString& format : offers[index].formats)
                m_format->addItem(format.toUpper());
            // Frames, which can only be PNG, are for a film.
            m_medium->setCurrentIndex(offers[index].formats.size() > 1 ? 0 : m_medium->count() - 1);
            proposeSize();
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

FigureSize FigureDialog::figureSize() const {
    const QSize size(m_width->value(), m_height->value());
    return m_resolution->isEnabled() ? FigureSize::printed(size, m_resolution->value())
                                     : FigureSize::magnified(size);
}

} // namespace lloydscope
