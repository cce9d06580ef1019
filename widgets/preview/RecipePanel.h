#pragma once

#include "core/matrix/Recipe.h"
#include "core/matrix/SourceInfo.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace lloydscope {

/// An editor for every entry of recipeTable(), named after it, and the choice of the feature axis
/// and the header.
/// Under them stands what the recipe needs, or why it cannot be followed.
class RecipePanel : public QWidget {
    Q_OBJECT

public:
    RecipePanel();

    // None of these sends a signal.

    void setSuggestion(const Suggestion& suggestion);
    /// `isText` says whether the source has lines, of which one may be its header.
    void setReading(const SourceInfo& source, bool isText);
    void setRecipe(const Recipe& recipe);
    /// Either may be empty.
    void setVerdict(const QString& memory, bool isShort, const QString& problem);
    void setCanApply(bool canApply);

signals:
    void recipeEdited(const lloydscope::Recipe& recipe);
    void readingChosen(const lloydscope::ReadOptions& reading);
    void applyRequested();
    /// By Enter in a field.
    void runRequested();

private:
    QWidget* makeEditor(const RecipePart& part);
    void edit(const RecipePart& part, const QString& text);
    void chooseAxis(int axis);
    void chooseHeader();
    void showReason();

    Recipe m_recipe;
    Suggestion m_suggestion;
    /// One per entry of recipeTable().
    std::vector<std::function<void(const QString&)>> m_setters;
    ReadOptions m_reading;
    /// The entry of m_axis that is the source as it is read.
    int m_axisShown = 0;
    bool m_isTable = false;
    QStringList m_axisCaptions;
    QLabel* m_reason;
    QLabel* m_axisLabel;
    QComboBox* m_axis;
    QLabel* m_headerLabel;
    QComboBox* m_header;
    /// One for each part of a recipe, of which each can have one offer.
    std::vector<QPushButton*> m_offers;
    QPushButton* m_turn;
    QPushButton* m_suggest;
    QPushButton* m_clear;
    QLabel* m_memory;
    QLabel* m_problem;
    QPushButton* m_apply;
};

} // namespace lloydscope
