#include "widgets/panels/WelcomePage.h"

#include "widgets/PlainText.h"

#include <QApplication>
#include <QFileInfo>
#include <QGridLayout>
#include <QPushButton>

#include <algorithm>

namespace lloydscope {
namespace {

constexpr int mostCardsPerRow = 4;
constexpr int introductionWidth = 240;
constexpr int gutter = 36;

} // namespace

WelcomePage::WelcomePage()
    : m_cards(new QGridLayout),
      m_credits(paragraph({}, "faint")),
      m_recentHeading(plainLabel(tr("Recent files"), "heading")),
      m_recent(new QVBoxLayout) {
    m_cards->setSpacing(12);
    auto* examples = new QVBoxLayout;
    examples->setSpacing(10);
    examples->addWidget(plainLabel(tr("Or try an example"), "heading"));
    examples->addLayout(m_cards);
    examples->addWidget(m_credits);

    auto* content = new QWidget;
    content->setMaximumWidth(1280);
    auto* columns = new QHBoxLayout(content);
    columns->setContentsMargins({});
    columns->setSpacing(gutter);
    columns->addWidget(makeIntroduction());
    columns->addLayout(examples, 1);

    auto* page = new QWidget;
    auto* centring = new QGridLayout(page);
    centring->setContentsMargins(gutter, 16, gutter, 16);
    centring->setSpacing(0);
    centring->addWidget(content, 1, 1);
    centring->setColumnStretch(1, 1000);
    for (const int margin : {0, 2}) {
        centring->setRowStretch(margin, 1);
        centring->setColumnStretch(margin, 1);
    }
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
}

void WelcomePage::addExample(const QString& name, ExampleCard* card, const QString& credit) {
    card->setObjectName(name);
    m_examples << card;
    arrangeCards();
    connect(card, &ExampleCard::clicked, this, [this, name] { emit exampleChosen(name); });
    if (!credit.isEmpty())
        m_credits->setText((m_credits->text() + '\n' + card->text() + ": " + credit).trimmed());
}

void WelcomePage::setRecentFiles(const QStringList& files) {
    while (const std::unique_ptr<QLayoutItem> item{m_recent->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const QString& file : files) {
        QPushButton* link =
            linkButton("recent", fontMetrics().elidedText(QFileInfo(file).fileName(),
                                                          Qt::ElideMiddle, introductionWidth - 8));
        link->setToolTip(plainToolTip(file));
        connect(link, &QPushButton::clicked, this, [this, file] { emit fileChosen(file); });
        m_recent->addWidget(link);
    }
    m_recentHeading->setVisible(!files.empty());
}

void WelcomePage::resizeEvent(QResizeEvent* event) {
    arrangeCards();
    QScrollArea::resizeEvent(event);
}

void WelcomePage::arrangeCards() {
    const int room = width() - introductionWidth - 3 * gutter;
    for (int place = 0; ExampleCard* card : std::as_const(m_examples)) {
        const int pitch = card->minimumSizeHint().width() + m_cards->spacing();
        const int perRow = std::clamp(room / pitch, 1, mostCardsPerRow);
        m_cards->removeWidget(card);
        m_cards->addWidget(card, place / perRow, place % perRow);
        ++place;
    }
}

QWidget* WelcomePage::makeIntroduction() {
    QLabel* icon = plainLabel();
    icon->setPixmap(QApplication::windowIcon().pixmap(QSize(72, 72), devicePixelRatio()));
    QLabel* title = plainLabel("Lloydscope");
    title->setStyleSheet("font-size: 24pt;");

    auto* open = new QPushButton(tr("Open a File…"));
    open->setObjectName("open");
    open->setProperty("role", "primary");
    connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);

    auto* introduction = new QWidget;
    introduction->setFixedWidth(introductionWidth);
    auto* layout = new QVBoxLayout(introduction);
    layout->setContentsMargins({});
    layout->addWidget(icon);
    layout->addWidget(title);
    layout->addWidget(paragraph(
        tr("Cluster your data with k-means, then wind the run back and forth like a film.")));
    layout->addSpacing(14);
    layout->addWidget(open);
    layout->addWidget(paragraph(tr("HDF5 of any kind (AnnData, 10x, loom, MATLAB, NetCDF, NeXus, "
                                   "pandas), NumPy, CSV or a saved run. You can also drop it here; "
                                   "several files with equal columns make one matrix."),
                                "faint"));
    layout->addSpacing(18);
    layout->addWidget(m_recentHeading);
    m_recent->setSpacing(0);
    layout->addLayout(m_recent);
    layout->addStretch();
    return introduction;
}

} // namespace lloydscope
