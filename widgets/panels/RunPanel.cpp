#include "widgets/panels/RunPanel.h"

#include "core/base/Error.h"
#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QFrame>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScrollArea>
#include <QSpinBox>

#include <algorithm>

namespace lloydscope {
namespace {

QPushButton* buttonFor(QAction* action, const char* name, const QString& text, const char* role) {
    QPushButton* button = triggering(action, pushButton(name, text, role));
    button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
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
    QToolButton* fold = named(new QToolButton, "advanced");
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

Method methodOf(const Options& options) {
    if (options.init != Init::Auto)
        return Method::Textbook;
    return options.quick ? Method::Quick : Method::Default;
}

QString methodName(Method method) {
    return QStringList{RunPanel::tr("Default"), RunPanel::tr("Quick"), RunPanel::tr("Textbook")}.at(
        int(method));
}

RunPanel::RunPanel()
    : m_methods(new QButtonGroup(this)),
      m_run(new QAction(tr("&Run"), this)),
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
        if (spec.name == "quick")
            continue;
        QWidget* editor = m_fields.emplace_back(makeField(spec)).editor;
        QLabel* label = plainLabel(QString::fromStdString(spec.label));
        label->setToolTip(plainToolTip(QString::fromStdString(spec.help)));
        named(editor, spec.name, label->text(), label->toolTip());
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

    QLayout* heading = hBox({{plainLabel(tr("Run"), "heading"), 1},
                             buttonFor(m_sweep, "chooseK", tr("Choose K…"), "link")});
    QLayout* buttons = hBox({{buttonFor(m_run, "run", tr("Run"), "primary"), 2},
                             {buttonFor(m_cancel, "cancel", tr("Cancel"), ""), 1}});
    setLayout(vBox({heading, top, scrolled, makeMethods(), buttons}));

    m_seeding = findChild<QComboBox*>("init");
    connect(m_seeding, &QComboBox::currentIndexChanged, this, [this](int index) {
        const bool isNamed = Init(index) != Init::Auto;
        if (isNamed != (method() == Method::Textbook))
            setMethod(isNamed ? Method::Textbook : Method::Default);
    });
    connect(findChild<QCheckBox*>("balanced"), &QCheckBox::toggled, this,
            &RunPanel::enableSearches);
    setOptions({});
    setAbilities(false, false);
    connect(findChild<QComboBox*>("engine"), &QComboBox::currentIndexChanged, this,
            &RunPanel::reportGpu);
    for (const char* name : {"device", "gpu-memory-limit"})
        connect(findChild<QLineEdit*>(name), &QLineEdit::textChanged, this, &RunPanel::reportGpu);
}

Options RunPanel::options() const {
    Options options{.quick = method() == Method::Quick};
    for (const Field& field : m_fields) {
        if (field.editor->isEnabledTo(this))
            field.spec->set(options, field.text().toStdString());
    }
    return options;
}

void RunPanel::setOptions(const Options& options) {
    for (const Field& field : m_fields)
        field.setText(QString::fromStdString(field.spec->get(options)));
    // Given centroids are not kept.
    setMethod(options.init == Init::Given ? Method::Default : methodOf(options));
}

void RunPanel::setK(int k) {
    std::ranges::find(m_fields, &optionSpec("k"), &Field::spec)->setText(QString::number(k));
}

Method RunPanel::method() const {
    return Method(m_methods->checkedId());
}

void RunPanel::setMethod(Method method) {
    m_methods->button(int(method))->setChecked(true);
    if (method != Method::Textbook)
        m_seeding->setCurrentIndex(int(Init::Auto));
    else if (Init(m_seeding->currentIndex()) == Init::Auto)
        m_seeding->setCurrentIndex(int(Init::KMeansPlusPlus));
    enableSearches();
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

QLayout* RunPanel::makeMethods() {
    QHBoxLayout* row = hBox({}, 0);
    const auto add = [&](Method method, const char* name, const QString& help) {
        QToolButton* button = named(new QToolButton, name, methodName(method), help);
        button->setText(methodName(method));
        button->setProperty("role", "segment");
        button->setCheckable(true);
        button->setChecked(method == Method::Default);
        button->setFocusPolicy(Qt::TabFocus);
        button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        m_methods->addButton(button, int(method));
        row->addWidget(button, 1);
    };
    add(Method::Default, "default",
        tr("A fast start, then exact iterations with repair of misplaced centroids"));
    add(Method::Quick, "quick", tr("A short fast start and one exact assignment, for a codebook"));
    add(Method::Textbook, "textbook",
        tr("Plain Lloyd iterations from k-means++, or from the seeding under Advanced"));
    connect(m_methods, &QButtonGroup::idClicked, this, [this](int id) { setMethod(Method(id)); });
    return row;
}

void RunPanel::enableSearches() {
    const bool canSearch =
        method() != Method::Quick && !findChild<QCheckBox*>("balanced")->isChecked();
    for (const char* name : {"refine", "restarts"}) {
        auto* editor = findChild<QWidget*>(name);
        editor->setEnabled(canSearch);
        findChild<QFormLayout*>()->labelForField(editor)->setEnabled(canSearch);
    }
}

void RunPanel::reportGpu() {
    Options chosen;
    for (const Field& field : m_fields) {
        const std::string& name = field.spec->name;
        if (name != "engine" && name != "device" && name != "gpu-memory-limit")
            continue;
        try {
            field.spec->set(chosen, field.text().toStdString());
        } catch (const Error&) {
            // What is half typed counts as the default, and Run says what is wrong with it.
            continue;
        }
    }
    emit gpuChosen(chosen);
}

void RunPanel::requestRun() {
    try {
        emit runRequested(options());
    } catch (const Error& error) {
        emit refused(QString::fromUtf8(error.what()));
    }
}

} // namespace lloydscope
