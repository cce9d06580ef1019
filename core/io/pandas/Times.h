#pragma once

#include "core/data/RowSource.h"

// pandas stores times as counts. Here they become ISO 8601 text.
namespace lloydscope::pandas {

/// Whether a type's name is one of "datetime64", "timedelta64[s]", "date" and their like.
bool isTime(std::string_view type);

/// A time with a zone is stored in UTC, and gets a Z. `type` may also be "period[Day]", with the
/// name or the alias of pandas' offset; a period of an unusual length stays a number.
std::string timeText(std::int64_t count, std::string_view type, bool hasZone);

AnnotationReader timesOf(AnnotationReader counts, const std::string& type, bool hasZone);

} // namespace lloydscope::pandas
