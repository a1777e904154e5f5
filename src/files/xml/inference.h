#pragma once

#include "files/xml/document.h"

namespace lochan::files::xml {

/// Spark's inferred columns for some records.
class Inference {
public:
    explicit Inference(const XmlOptions& options) : options_(options) {}

    void add(pugi::xml_node record);
    /// In order of name, with STRING for what was always empty.
    Schema schema() const;

private:
    using Fields = std::map<std::string, Type, LessIgnoreCase>;

    Fields fields_of(pugi::xml_node element) const;
    Type type_of(pugi::xml_node element) const;
    Type type_of(std::string_view text) const;
    Type merged(const Type& a, const Type& b) const;

    const XmlOptions& options_;
    Type seen_ = Type::structure({});
};

}  // namespace lochan::files::xml
