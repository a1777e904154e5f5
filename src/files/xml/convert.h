#pragma once

#include "base/value.h"
#include "files/xml/document.h"

namespace lochan::files::xml {

/// Refuses the types that Lochan does not take from XML.
void require_readable(const Type& type);

struct Record {
    Row fields;
    /// Why a value does not fit its type. As in Spark, the fields that follow it in the text stay NULL.
    std::string fault;
};

Record read_record(pugi::xml_node element, const Schema& schema, const XmlOptions& options);

/// What stands between an element's tags, with references resolved.
std::string inner_text(pugi::xml_node element);

}  // namespace lochan::files::xml
