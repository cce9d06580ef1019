#include "widgets/Theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QFontInfo>
#include <QIcon>
#include <QPalette>
#include <QStyleHints>

namespace lloydscope::theme {
namespace {

constexpr QColor selection(214, 232, 248);

constexpr const char* styleSheet = R"(
QLabel[role="heading"] { color: $faintInk; font-weight: bold; }
QLabel[role="faint"] { color: $faintInk; }
QLabel[role="strong"] { font-weight: bold; }
QLabel[role="problem"] {
    background: #fdeceb; border: 1px solid #e5aca6; border-radius: 4px; color: #7d1d14;
    padding: 4px; }
QFrame#tabs { border-bottom: 1px solid $rule; }
QSplitter::handle { background: $rule; }
QStatusBar { border-top: 1px solid $rule; }
QStatusBar::item { border: none; }
QTreeView, QTableView { border: 1px solid $rule; }
QHeaderView { background: $paper; }
QHeaderView::section {
    background: $paper; color: $faintInk; border: none; border-bottom: 1px solid $rule;
    padding: 3px 4px; }
QPushButton {
    background: $paper; border: 1px solid #c3cad4; border-radius: 4px; padding: 6px 14px; }
QPushButton:hover, QPushButton:focus { border-color: $accent; }
QPushButton:pressed { background: $selection; }
QPushButton[role="primary"] {
    background: $accent; border-color: $accent; color: $paper; font-weight: bold; }
QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus { background: #005490; }
QPushButton:disabled, QPushButton[role="primary"]:disabled {
    background: $grid; border-color: $rule; color: $disabledInk; }
QPushButton[role="link"] {
    background: transparent; border: none; color: $accent; padding: 3px 0; text-align: left; }
QPushButton[role="link"]:hover, QPushButton[role="link"]:focus { text-decoration: underline; }
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 3px; }
QToolButton:hover, QToolButton:focus { border-color: #c3cad4; }
QToolButton:pressed, QToolButton:checked { background: $selection; }
QToolButton[role="tab"] {
    background: transparent; border: none; border-bottom: 2px solid transparent; border-radius: 0;
    color: $faintInk; font-weight: bold; padding: 6px 4px 4px 4px; }
QToolButton[role="tab"]:hover, QToolButton[role="tab"]:focus { border-bottom-color: #c3cad4; }
QToolButton[role="tab"]:checked { border-bottom-color: $accent; color: $accent; }
QTableCornerButton::section { background: $paper; border: none; border-bottom: 1px solid $rule; }
QTableView::corner, QTreeView::corner { background: $paper; border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: #c3cad4; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: $disabledInk; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider { min-height: 18px; }
QSlider::groove { background: $rule; border-radius: 2px; height: 4px; }
QSlider::sub-page { background: $accent; border-radius: 2px; }
QSlider::handle { background: $accent; border-radius: 7px; margin: -5px 0; width: 14px; }
QSlider::handle:hover, QSlider::handle:focus { background: #005490; }
QSlider::handle:disabled, QSlider::sub-page:disabled { background: $rule; }
QProgressBar { background: $rule; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
)";

QPalette lightPalette() {
    QPalette palette(panel, panel);
    palette.setColor(QPalette::Base, paper);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, ink);
        palette.setColor(QPalette::Disabled, role, disabledInk);
    }
    palette.setColor(QPalette::PlaceholderText, faintInk);
    palette.setColor(QPalette::Highlight, selection);
    palette.setColor(QPalette::HighlightedText, ink);
    palette.setColor(QPalette::Accent, accent);
    return palette;
}

/// Without a desktop's choice Qt falls back on DejaVu Sans, which is very wide. Ubuntu comes with
/// the program's environment.
void replaceFallbackFont() {
    if (QFontInfo(QApplication::font()).family().startsWith("DejaVu") &&
        QFontDatabase::hasFamily("Ubuntu"))
        QApplication::setFont(QFont("Ubuntu", 10));
}

} // namespace

void apply() {
    QApplication::setStyle("Fusion");
    QApplication::styleHints()->setColorScheme(Qt::ColorScheme::Light);
    QApplication::setPalette(lightPalette());
    QApplication::setWindowIcon(QIcon(":/icons/lloydscope.svg"));
    replaceFallbackFont();

    QString sheet = styleSheet;
    for (const auto& [name, colour] : {std::pair{"$paper", paper},
                                       {"$rule", rule},
                                       {"$grid", grid},
                                       {"$faintInk", faintInk},
                                       {"$disabledInk", disabledInk},
                                       {"$accent", accent},
                                       {"$selection", selection}})
        sheet.replace(name, colour.name());
    qApp->setStyleSheet(sheet);
}

} // namespace lloydscope::theme
