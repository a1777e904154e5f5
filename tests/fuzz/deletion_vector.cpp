// The input is read as a bitmap, as one in its frame, and as the text by which a Delta log holds or names one.

#include "delta/deletion_vector.h"

#include "target.h"

void lochan::fuzz::parse(std::string_view input) {
    table::RowSet::from_frame(input);
    if (auto rows = table::RowSet::deserialize(input)) {
        const auto again = table::RowSet::from_frame(rows->to_frame());
        ensure(again && again->size() == rows->size() && again->contains(7) == rows->contains(7),
               "a vector survives being written");
    }
    may_refuse([&] { delta::vector_path("/table", {'u', std::string(input)}); });
    delta::read_vector({"/table"}, delta::DeletionVector{'i', std::string(input)});
}
