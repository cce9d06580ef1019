#include "widgets/preview/RecipePanel.h"

#include "core/base/Text.h"
#include "widgets/Controls.h"
#include "widgets/Texts.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QRegularExpression>
#include <QRegularExpressionValidator>

#include <algorithm>
#include <limits>
#include <utility>

namespace lloydscope {
namespace {

QString axisCaption(const Axis& axis, int number) {
    const std::string name = axis.name.empty() ? "axis " + std::to_string(number) : axis.name;
    const std::string unit = axis.unit.empty() ? "" : " (" + axis.unit + ")";
    return QString::fromStdString(name + unit + ", " + formatCount(axis.length));
}

} // namespace

RecipePanel::RecipePanel()
    : m_reason(named(paragraph({}, "faint"), "reason")),
      m_axisLabel(plainLabel(tr("Feature axis"))),
      m_axis(named(new QComboBox, "feature-axis", m_axisLabel->text(),
                   tr("The axis that is the columns. All others together are the rows."))),
      m_headerLabel(plainLabel(tr("Header line"))),
      m_header(named(new QComboBox, "header", m_headerLabel->text(),
                     tr("The line with the columns' names. Pick one, or type its number."))),
      m_turn(linkButton("turnTable", tr("Turn the table"))),
      m_suggest(linkButton("suggested", tr("Use the suggestion"))),
      m_clear(linkButton("unprepared", tr("Take the data as it is"))),
      m_memory(named(new ElidedLabel(""), "memory")),
      m_problem(named(paragraph({}, "problem"), "problem")),
      m_apply(pushButton("apply", tr("Apply"))) {
    m_problem->hide();
    m_axis->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_header->addItems({tr("automatic"), "none", "1", "2", "3", "4", "5"});
    m_header->setEditable(true);
    m_header->setCompleter(nullptr);
    m_header->setInsertPolicy(QComboBox::NoInsert);
    m_header->setValidator(new QRegularExpressionValidator(
        QRegularExpression(m_header->itemText(0) + "|none|[1-9][0-9]{0,8}"), m_header));
    m_apply->setToolTip(tr("Read the data by this recipe now, in place of the data and the run in "
                           "the picture. Run does this by itself."));

    QHBoxLayout* header = hBox({{plainLabel(tr("Recipe"), "heading"), 1}}, 16);
    for (const RecipePart& part : recipeTable()) {
        QPushButton* offer = m_offers.emplace_back(linkButton("offer-" + part.name, {}));
        offer->hide();
        header->addWidget(offer);
        connect(offer, &QPushButton::clicked, this, [this, &part] {
            const auto found =
                std::ranges::find(m_suggestion.offers, part.member, &RecipeOffer::part);
            edit(part, QString::fromStdString(found->value));
        });
    }
    header->addWidget(m_turn);
    header->addWidget(m_suggest);
    header->addWidget(m_clear);

    // Two to a line: the long texts fall on the left, which is the wider.
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(4);
    grid->setHorizontalSpacing(10);
    grid->setColumnStretch(1, 5);
    grid->setColumnStretch(3, 2);
    int place = 0;
    const auto add = [&](QLabel* label, QWidget* editor) {
        label->setIndent(place % 2 * 10);
        grid->addWidget(label, place / 2, place % 2 * 2);
        grid->addWidget(editor, place / 2, place % 2 * 2 + 1);
        ++place;
    };
    for (const RecipePart& part : recipeTable()) {
        QLabel* label = plainLabel(QString::fromStdString(part.label));
        label->setToolTip(plainToolTip(QString::fromStdString(part.help)));
        add(label, named(makeEditor(part), part.name, label->text(), label->toolTip()));
    }
    add(m_axisLabel, m_axis);
    ++place;
    add(m_headerLabel, m_header);

    setLayout(vBox({header, m_reason, grid, m_problem, hBox({{m_memory, 1}, m_apply})}, 5));

    connect(m_axis, &QComboBox::activated, this, &RecipePanel::chooseAxis);
    connect(m_header, &QComboBox::activated, this, &RecipePanel::chooseHeader);
    connect(m_header->lineEdit(), &QLineEdit::editingFinished, this, &RecipePanel::chooseHeader);
    connect(m_turn, &QPushButton::clicked, this, [this] { chooseAxis(0); });
    connect(m_apply, &QPushButton::clicked, this, &RecipePanel::applyRequested);
    connect(m_suggest, &QPushButton::clicked, this,
            [this] { emit recipeEdited(m_suggestion.recipe); });
    connect(m_clear, &QPushButton::clicked, this, [this] { emit recipeEdited({}); });
}

void RecipePanel::setSuggestion(const Suggestion& suggestion) {
    m_suggestion = suggestion;
    showReason();
}

void RecipePanel::setReading(const SourceInfo& source, bool isText) {
    m_reading = source.reading;
    const bool isTurned = m_reading.turnsTable();
    m_isTable = !source.file.empty() && (isText || source.subject == Subject::Table);
    QStringList captions;
    for (const Axis& axis : source.axes)
        captions << axisCaption(axis, int(captions.size()));
    if (m_isTable)
        captions = {tr("rows (turn the table)"), tr("columns")};
    if (std::exchange(m_axisCaptions, captions) != captions) {
        m_axis->clear();
        m_axis->addItems(captions);
    }
    m_axisShown = m_isTable ? int(!isTurned) : source.columnAxis;
    m_axis->setCurrentIndex(m_axisShown);
    m_axisLabel->setVisible(captions.size() > 1);
    m_axis->setVisible(captions.size() > 1);

    const QString header =
        m_reading.header.empty() ? m_header->itemText(0) : QString::fromStdString(m_reading.header);
    if (!m_header->hasFocus() || !m_header->lineEdit()->isModified()) {
        m_header->setCurrentIndex(m_header->findText(header));
        m_header->setEditText(header);
    }
    m_headerLabel->setVisible(isText);
    m_header->setVisible(isText);
}

void RecipePanel::setRecipe(const Recipe& recipe) {
    m_recipe = recipe;
    for (std::size_t index = 0; index < m_setters.size(); ++index)
        m_setters[index](QString::fromStdString(recipe.*recipeTable()[index].member));
    showReason();
}

void RecipePanel::setVerdict(const QString& memory, bool isShort, const QString& problem) {
    m_memory->setText(memory);
    setRole(m_memory, isShort ? "short" : "faint");
    m_problem->setText(breakable(clipped(withCaptions(problem))));
    m_problem->setVisible(!problem.isEmpty());
}

void RecipePanel::setCanApply(bool canApply) {
    m_apply->setEnabled(canApply);
}

QWidget* RecipePanel::makeEditor(const RecipePart& part) {
    const auto onEdit = [this, &part](const QString& text) { edit(part, text); };
    if (!part.choices.empty()) {
        auto* box = new QComboBox;
        for (const std::string& choice : part.choices)
            box->addItem(QString::fromStdString(choice));
        m_setters.emplace_back([box](const QString& text) { box->setCurrentText(text); });
        connect(box, &QComboBox::textActivated, this, onEdit);
        return box;
    }
    auto* line = new QLineEdit;
    // Ticks among thousands of columns can take more than the default to spell.
    line->setMaxLength(std::numeric_limits<int>::max());
    line->setPlaceholderText(tr("such as %1").arg(QString::fromStdString(part.example)));
    m_setters.emplace_back([line](const QString& text) {
        if (line->text().trimmed() == text)
            return;
        line->setText(text);
        line->setCursorPosition(0);
    });
    connect(line, &QLineEdit::textEdited, this, onEdit);
    connect(line, &QLineEdit::returnPressed, this, &RecipePanel::runRequested);
    return line;
}

void RecipePanel::edit(const RecipePart& part, const QString& text) {
    Recipe edited = m_recipe;
    edited.*part.member = text.trimmed().toStdString();
    emit recipeEdited(edited);
}

void RecipePanel::chooseAxis(int axis) {
    if (axis == m_axisShown)
        return;
    ReadOptions reading = m_reading;
    reading.featureAxis = m_isTable && axis == 1 ? "" : std::to_string(axis);
    emit readingChosen(reading);
}

void RecipePanel::chooseHeader() {
    const QString text = m_header->currentText();
    const std::string header = text == m_header->itemText(0) ? "" : text.toStdString();
    m_header->lineEdit()->setModified(false);
    // Return both activates an entry and ends the editing.
    if (std::exchange(m_reading.header, header) != header)
        emit readingChosen(ReadOptions(m_reading));
}

void RecipePanel::showReason() {
    const QString reason = QString::fromStdString(m_suggestion.reason);
    m_reason->setText(breakable(clipped(tr("Suggested: %1").arg(reason))));
    m_reason->setVisible(!reason.isEmpty());
    for (std::size_t index = 0; index < m_offers.size(); ++index) {
        const auto part = recipeTable()[index].member;
        const auto offer = std::ranges::find(m_suggestion.offers, part, &RecipeOffer::part);
        const bool isOpen = offer != m_suggestion.offers.end() && m_recipe.*part != offer->value;
        m_offers[index]->setVisible(isOpen);
        if (isOpen) {
            m_offers[index]->setText(QString::fromStdString(offer->label));
            m_offers[index]->setToolTip(plainToolTip(QString::fromStdString(offer->reason)));
        }
    }
    m_turn->setVisible(m_suggestion.offersToTurn);
    m_suggest->setVisible(m_recipe != m_suggestion.recipe && m_suggestion.recipe != Recipe());
    m_clear->setVisible(m_recipe != Recipe());
}

} // namespace lloydscope
