#include "widgets/Theme.h"

#include <QApplication>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QFontInfo>
#include <QFrame>
#include <QHeaderView>
#include <QIconEngine>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QPalette>
#include <QProgressBar>
#include <QPushButton>
#include <QSlider>
#include <QSplitter>
#include <QStyleHints>
#include <QSvgRenderer>
#include <QTableView>
#include <QToolButton>
#include <QToolTip>
#include <QTreeView>

namespace lloydscope::theme {
namespace {

constexpr const char* styleSheet = R"(
QLabel[role="heading"] { color: $faintInk; font-weight: bold; }
QLabel[role="faint"] { color: $faintInk; }
QLabel[role="strong"] { font-weight: bold; }
QLabel[role="problem"] {
    background: $errorPaper; border: 1px solid $errorRule; border-radius: 4px; color: $errorInk;
    padding: 4px; }
QLabel[role="short"] { color: $errorInk; }
QLabel#notes {
    background: $warningPaper; border: 1px solid $warningRule; border-radius: 4px; padding: 5px; }
#banner { background: $errorPaper; border-bottom: 1px solid $errorRule; }
#banner QLabel, #banner QToolButton { color: $errorInk; }
#warnings { background: $warningPaper; border-bottom: 1px solid $warningRule; }
#warnings QLabel, #warnings QToolButton { color: $warningInk; }
QFrame[role="notice"] { background: $selection; border-bottom: 1px solid $rule; }
QFrame[role="doubt"] { background: $warningPaper; border-bottom: 1px solid $warningRule; }
QFrame[role="doubt"] QLabel { color: $warningInk; }
QToolTip { background: $paper; border: 1px solid $edge; color: $ink; padding: 3px; }
QFrame[role="framed"] { border: 1px solid $rule; }
QFrame#tabs { border-bottom: 1px solid $rule; }
QSplitter::handle { background: $rule; }
QStatusBar { border-top: 1px solid $rule; }
QStatusBar::item { border: none; }
QTreeView, QTableView { border: 1px solid $rule; }
QLineEdit { background: $paper; border: 1px solid $edge; border-radius: 3px; padding: 2px; }
QLineEdit:focus { border-color: $accent; }
QLineEdit:disabled { background: $grid; border-color: $rule; }
QTableView QLineEdit { padding: 0; }
QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {
    background: $paper; border: 1px solid $disabledInk; width: 12px; height: 12px; }
QCheckBox::indicator:checked, QTableView::indicator:checked {
    background: $accent; border: 1px solid $accent; width: 12px; height: 12px; image: url($tick); }
QCheckBox::indicator:checked:disabled, QTableView::indicator:checked:disabled {
    background: $disabledInk; border-color: $disabledInk; }
QTableView#crossTable { gridline-color: $grid; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QTableView#clusters, QTableView#runs { outline: none; }
QHeaderView { background: $paper; }
QHeaderView::section {
    background: $paper; color: $faintInk; border: none; border-bottom: 1px solid $rule;
    padding: 3px 4px; }
QPushButton {
    background: $paper; border: 1px solid $edge; border-radius: 4px; padding: 6px 14px; }
QPushButton:hover, QPushButton:focus { border-color: $accent; }
QPushButton:pressed { background: $selection; }
QPushButton[role="primary"] {
    background: $accent; border-color: $accent; color: $paper; font-weight: bold; }
QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus { background: $strongAccent; }
QPushButton:disabled, QPushButton[role="primary"]:disabled {
    background: $grid; border-color: $rule; color: $disabledInk; }
QPushButton[role="link"] {
    background: transparent; border: none; color: $accent; padding: 3px 0; text-align: left; }
QPushButton[role="link"]:hover, QPushButton[role="link"]:focus { text-decoration: underline; }
QPushButton[role="link"]:disabled { background: transparent; color: $disabledInk; }
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 3px; }
QToolButton:hover, QToolButton:focus { border-color: $edge; }
QToolButton:pressed, QToolButton:checked { background: $selection; }
QToolButton[role="segment"] {
    background: transparent; border-color: $rule; border-radius: 0; color: $faintInk; padding: 2px; }
QToolButton[role="segment"]:hover, QToolButton[role="segment"]:focus { border-color: $edge; }
QToolButton[role="segment"]:checked { background: $selection; border-color: $accent; color: $ink; }
QToolButton[role="tab"] {
    background: transparent; border: none; border-bottom: 2px solid transparent; border-radius: 0;
    color: $faintInk; font-weight: bold; padding: 6px 4px 4px 4px; }
QToolButton[role="tab"]:hover, QToolButton[role="tab"]:focus { border-bottom-color: $edge; }
QToolButton[role="tab"]:checked { border-bottom-color: $accent; color: $accent; }
QTableCornerButton::section { background: $paper; border: none; border-bottom: 1px solid $rule; }
QTableView::corner, QTreeView::corner { background: $paper; border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $edge; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: $disabledInk; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider { min-height: 18px; }
QSlider::groove { background: $rule; border-radius: 2px; height: 4px; }
QSlider::sub-page { background: $accent; border-radius: 2px; }
QSlider::handle { background: $accent; border-radius: 7px; margin: -5px 0; width: 14px; }
QSlider::handle:hover, QSlider::handle:focus { background: $strongAccent; }
QSlider::handle:disabled, QSlider::sub-page:disabled { background: $rule; }
QProgressBar { background: $rule; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
)";

QPalette paletteOf(const Colours& colours) {
    QPalette palette(colours.panel, colours.panel);
    palette.setColor(QPalette::Base, colours.paper);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, colours.ink);
        palette.setColor(QPalette::Disabled, role, colours.disabledInk);
    }
    palette.setColor(QPalette::PlaceholderText, colours.disabledInk);
    palette.setColor(QPalette::Highlight, colours.selection);
    palette.setColor(QPalette::HighlightedText, colours.ink);
    palette.setColor(QPalette::Accent, colours.accent);
    palette.setColor(QPalette::Link, colours.accent);
    return palette;
}

/// Without a desktop's choice Qt falls back on DejaVu Sans, which is very wide. Ubuntu comes with
/// the program's environment.
void replaceFallbackFont() {
    if (QFontInfo(QApplication::font()).family().startsWith("DejaVu") &&
        QFontDatabase::hasFamily("Ubuntu"))
        QApplication::setFont(QFont("Ubuntu", 10));
}

class InkedIcon : public QIconEngine {
public:
    explicit InkedIcon(QString file) : m_file(std::move(file)) {}

    QIconEngine* clone() const override { return new InkedIcon(m_file); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        QPixmap image(size);
        image.fill(Qt::transparent);
        QPainter painter(&image);
        QSvgRenderer(m_file).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(image.rect(), mode == QIcon::Disabled ? now().disabledInk : now().ink);
        return image;
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
               QIcon::State state) override {
        painter->drawPixmap(
            rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

private:
    QString m_file;
};

} // namespace

constexpr Colours light{.paper = {255, 255, 255},
                        .panel = {244, 246, 249},
                        .grid = {233, 236, 241},
                        .rule = {217, 222, 229},
                        .edge = {195, 202, 212},
                        .ink = {28, 36, 48},
                        .faintInk = {98, 109, 125},
                        .disabledInk = {154, 163, 176},
                        .accent = {0, 104, 178},
                        .strongAccent = {0, 84, 144},
                        .selection = {214, 232, 248},
                        .errorInk = {150, 35, 24},
                        .errorPaper = {253, 236, 235},
                        .errorRule = {229, 172, 166},
                        .warningInk = {92, 68, 0},
                        .warningPaper = {253, 246, 227},
                        .warningRule = {233, 220, 180}};

constexpr Colours dark{.paper = {22, 25, 31},
                       .panel = {34, 38, 46},
                       .grid = {40, 45, 54},
                       .rule = {58, 64, 76},
                       .edge = {84, 92, 106},
                       .ink = {228, 232, 238},
                       .faintInk = {156, 166, 181},
                       .disabledInk = {104, 113, 127},
                       .accent = {98, 176, 244},
                       .strongAccent = {140, 199, 250},
                       .selection = {40, 72, 104},
                       .errorInk = {255, 164, 152},
                       .errorPaper = {66, 32, 31},
                       .errorRule = {126, 60, 54},
                       .warningInk = {244, 216, 140},
                       .warningPaper = {56, 48, 28},
                       .warningRule = {104, 88, 44}};

const Colours& now() {
    return QApplication::palette().color(QPalette::Base) == dark.paper ? dark : light;
}

void apply(Choice choice) {
    QStyleHints* hints = QApplication::styleHints();
    hints->setColorScheme(choice == Choice::Desktop ? Qt::ColorScheme::Unknown
                          : choice == Choice::Dark  ? Qt::ColorScheme::Dark
                                                    : Qt::ColorScheme::Light);
    const bool wantsDark =
        choice == Choice::Dark ||
        (choice == Choice::Desktop && hints->colorScheme() == Qt::ColorScheme::Dark);
    const Colours& colours = wantsDark ? dark : light;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        QApplication::setWindowIcon(QIcon(":/icons/lloydscope.svg"));
        replaceFallbackFont();
    }
    QApplication::setPalette(paletteOf(colours));

    QString sheet = styleSheet;
    for (const auto& [name, colour] : {std::pair{"$paper", colours.paper},
                                       {"$grid", colours.grid},
                                       {"$rule", colours.rule},
                                       {"$edge", colours.edge},
                                       {"$ink", colours.ink},
                                       {"$faintInk", colours.faintInk},
                                       {"$disabledInk", colours.disabledInk},
                                       {"$accent", colours.accent},
                                       {"$strongAccent", colours.strongAccent},
                                       {"$selection", colours.selection},
                                       {"$errorInk", colours.errorInk},
                                       {"$errorPaper", colours.errorPaper},
                                       {"$errorRule", colours.errorRule},
                                       {"$warningInk", colours.warningInk},
                                       {"$warningPaper", colours.warningPaper},
                                       {"$warningRule", colours.warningRule}})
        sheet.replace(name, colour.name());
    sheet.replace("$tick", wantsDark ? ":/icons/darkTick.svg" : ":/icons/lightTick.svg");
    qApp->setStyleSheet(sheet);
}

QColor inkOn(QRgb background) {
    const double luma =
        0.3 * qRed(background) + 0.59 * qGreen(background) + 0.11 * qBlue(background);
    return luma > 140 ? light.ink : light.paper;
}

QIcon icon(const QString& name) {
    return QIcon(new InkedIcon(":/icons/" + name + ".svg"));
}

} // namespace lloydscope::theme
