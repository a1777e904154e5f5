#pragma once

#include "connect/translator.h"

// DataFrame methods that collect rows and lay them out anew.
namespace lochan::connect {

/// `show`, and a notebook's `_repr_html_`: one string in one row.
plan::RelationPtr text_table(Translator& translator, const Message& message);
plan::RelationPtr html_table(Translator& translator, const Message& message);

plan::RelationPtr transpose(Translator& translator, const Message& message);

}  // namespace lochan::connect
