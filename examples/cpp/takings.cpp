// Usage: takings LAKE. Adds sales to a Delta table, and prints each shop's takings from the Arrow stream.
#include <lochan/lochan.h>

#include <iostream>

namespace {

/// A batch of a STRING and a BIGINT, neither of which is NULL. An Arrow library would do this for every type.
void print(const ArrowArray& batch) {
    const auto* offsets = static_cast<const int32_t*>(batch.children[0]->buffers[1]);
    const auto* text = static_cast<const char*>(batch.children[0]->buffers[2]);
    const auto* pence = static_cast<const int64_t*>(batch.children[1]->buffers[1]);
    for (int64_t row = 0; row < batch.length; ++row) {
        std::cout << std::string_view(text + offsets[row], offsets[row + 1] - offsets[row]) << ": " << pence[row]
                  << '\n';
    }
}

void run(const std::string& folder) {
    lochan::Lake lake(folder);
    lake.sql("CREATE TABLE IF NOT EXISTS sales (shop STRING NOT NULL, pence BIGINT NOT NULL)");
    lake.sql("INSERT INTO sales VALUES ('Harbour', 250), ('Harbour', 125), (:shop, :pence)",
             {{"shop", std::string("Mill's End")}, {"pence", int64_t{90}}});

    lochan::Rows rows = lake.sql("SELECT shop, sum(pence) FROM sales GROUP BY shop ORDER BY shop");
    ArrowArrayStream* stream = rows.stream();
    while (true) {
        ArrowArray batch{};
        if (stream->get_next(stream, &batch) != 0) throw std::runtime_error(stream->get_last_error(stream));
        if (batch.release == nullptr) return;
        print(batch);
        batch.release(&batch);
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        run(argc > 1 ? argv[1] : "lake");
    } catch (const lochan::LakeError& error) {
        std::cerr << "A statement failed with " << error.error_class() << ":\n" << error.what() << '\n';
        return 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
