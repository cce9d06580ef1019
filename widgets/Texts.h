#pragma once

#include <QString>

#include <cstdint>

// Users' text and numbers as the window shows them. Qt takes text that looks like HTML for HTML,
// but file, dataset and column names must stay text.
namespace lloydscope {

/// `text`, cut off where a message would crowd out the rest of the window.
QString clipped(const QString& text);

/// An error or warning of core, with its hints as the captions of the window's controls. A hint at
/// an option that has no control is left out.
QString withCaptions(const QString& message);

/// `text` as a tool tip that shows exactly that.
QString plainToolTip(const QString& text);

/// `text` for a button or menu entry, where "&" would mark a shortcut.
QString plainCaption(QString text);

/// `text` with break points after slashes and inside very long words, for a label that wraps.
QString breakable(const QString& text);

/// "1,230", and "1,230 rows".
QString countText(std::int64_t count);
QString countText(std::int64_t count, const char* noun);

/// To three or four digits: "0.0123", "12.3", "1,230", "1.23e+09".
QString roughNumber(double value);

/// Enough to tell close results apart: "68,276", "0.12346", "1.2346e+09".
QString fiveDigits(double value);

/// A value of a source, with the digits that tell it from its neighbours at a glance.
QString briefNumber(double value);

/// How to read a map.
QString mapHelp();

} // namespace lloydscope
