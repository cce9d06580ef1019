#include "widgets/panels/RunPanel.h"

#include "core/data/Error.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QToolButton>

namespace lloydscope {
namespace {

QPushButton* buttonFor(QAction* action, const char* name) {
    auto* button = new QPushButton(action->iconText());
    button->setObjectName(name);
    button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    button->setFocusPolicy(Qt::TabFocus);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QPushButton::setEnabled);
    return button;
}

/// What to show in place of a 0 that would read as "none"; else empty.
QString meaningOfZero(const OptionSpec& spec) {
    if (spec.name == "sample" || spec.name == "threads")
        return RunPanel::tr("all");
    if (spec.name == "device")
        return RunPanel::tr("the first, or as in 0,1");
    return spec.name == "gpu-memory-limit" ? RunPanel::tr("what is free") : QString();
}

QToolButton* foldFor(QWidget* folded) {
    auto* fold = new QToolButton;
    fold->setObjectName("advanced");
    fold->setText(RunPanel::tr("Advanced"));
    fold->setIcon(theme::icon("folded"));
    fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    fold->setCheckable(true);
    QObject::connect(fold, &QToolButton::toggled, folded, [=](bool open) {
        fold->setIcon(theme::icon(open ? "unfolded" : "folded"));
        folded->setVisible(open);
    });
    folded->hide();
    return fold;
}

} // namespace

RunPanel::RunPanel()
    : m_run(new QAction(tr("&Run"), this)),
      m_cancel(new QAction(tr("&Cancel"), this)),
      m_sweep(new QAction(tr("Choose &K…"), this)) {
    m_sweep->setShortcut(Qt::CTRL | Qt::Key_K);
    m_run->setShortcut(Qt::CTRL | Qt::Key_R);
    m_cancel->setShortcut(Qt::Key_Escape);
    connect(m_run, &QAction::triggered, this, &RunPanel::requestRun);
    connect(m_cancel, &QAction::triggered, this, &RunPanel::cancelRequested);

    auto* top = new QHBoxLayout;
    auto* advanced = new QWidget;
    auto* form = new QFormLayout(advanced);
    form->setContentsMargins({});
    form->setVerticalSpacing(4);
    for (const OptionSpec& spec : optionTable()) {
        QWidget* editor = m_fields.emplace_back(makeField(spec)).editor;
        QLabel* label = plainLabel(QString::fromStdString(spec.label));
        editor->setObjectName(spec.name);
        editor->setAccessibleName(label->text());
        for (QWidget* widget : std::array<QWidget*, 2>{label, editor})
            widget->setToolTip(plainToolTip(QString::fromStdString(spec.help)));
        if (spec.name == "k") {
            top->addWidget(label);
            top->addWidget(editor, 1);
        } else {
            form->addRow(label, editor);
        }
    }
    // In a low window the options scroll, and the buttons stay in sight.
    auto* scrolled = new QScrollArea;
    scrolled->setWidget(advanced);
    scrolled->setWidgetResizable(true);
    scrolled->setFrameShape(QFrame::NoFrame);
    scrolled->setFocusPolicy(Qt::NoFocus);
    scrolled->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scrolled->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
    top->addWidget(foldFor(scrolled));

    QPushButton* run = buttonFor(m_run, "run");
    run->setProperty("role", "primary");
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(run, 2);
    buttons->addWidget(buttonFor(m_cancel, "cancel"), 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    QPushButton* sweep = buttonFor(m_sweep, "chooseK");
    sweep->setProperty("role", "link");
    sweep->setText(tr("Choose K…"));
    auto* heading = new QHBoxLayout;
    heading->addWidget(plainLabel(tr("Run"), "heading"), 1);
    heading->addWidget(sweep);
    layout->addLayout(heading);
    layout->addLayout(top);
    layout->addWidget(scrolled);
    layout->addLayout(buttons);
    setOptions({});
    setAbilities(false, false);
}

Options RunPanel::options() const {
    Options options;
    for (const Field& field : m_fields)
        field.spec->set(options, field.text().toStdString());
    return options;
}

void RunPanel::setOptions(const Options& options) {
    for (const Field& field : m_fields)
        field.setText(QString::fromStdString(field.spec->get(options)));
}

void RunPanel::setK(int k) {
    std::ranges::find(m_fields, &optionSpec("k"), &Field::spec)->setText(QString::number(k));
}

void RunPanel::setAbilities(bool canRun, bool canCancel) {
    m_run->setEnabled(canRun);
    m_sweep->setEnabled(canRun);
    m_cancel->setEnabled(canCancel);
}

void RunPanel::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        m_run->trigger();
    else
        QWidget::keyPressEvent(event);
}

RunPanel::Field RunPanel::makeField(const OptionSpec& spec) {
    switch (spec.type) {
    case OptionSpec::Type::Integer: {
        auto* box = new QSpinBox;
        box->setRange(int(spec.minimum), int(spec.maximum));
        box->setSpecialValueText(meaningOfZero(spec));
        box->setCorrectionMode(QSpinBox::CorrectToNearestValue);
        return {&spec, box,
                [box] {
                    box->interpretText();
                    return QString::number(box->value());
                },
                [box](const QString& text) { box->setValue(text.toInt()); }};
    }
    case OptionSpec::Type::Choice: {
        auto* box = new QComboBox;
        for (const std::string& choice : spec.choices)
            box->addItem(QString::fromStdString(choice));
        return {
            &spec, box, [box] { return box->currentText(); },
            [box](const QString& text) { box->setCurrentIndex(std::max(box->findText(text), 0)); }};
    }
    case OptionSpec::Type::Flag: {
        auto* box = new QCheckBox;
        return {&spec, box, [box] { return QString(box->isChecked() ? "true" : "false"); },
                [box](const QString& text) { box->setChecked(text == "true"); }};
    }
    default: {
        // A spin box holds neither 64 bits nor every double.
        auto* line = new QLineEdit;
        line->setPlaceholderText(meaningOfZero(spec));
        const QString blank = line->placeholderText().isEmpty() ? "" : "0";
        return {&spec, line,
                [=] { return line->text().trimmed().isEmpty() ? blank : line->text().trimmed(); },
                [=](const QString& text) { line->setText(text == blank ? QString() : text); }};
    }
    }
}

void RunPanel::requestRun() {
    try {
        emit runRequested(options());
    } catch (const Error& error) {
        emit refused(QString::fromUtf8(error.what()));
    }
}

} // namespace lloydscope
