// `lochan init`: a small pipeline that runs as it is.

#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "cli/command.h"
#include "storage/storage.h"

namespace lochan::cli {
namespace {

constexpr std::string_view kExampleSpec = R"(name: NAME
storage: pipeline-storage
libraries:
  - glob:
      include: transformations/**
configuration:
  spark.sql.warehouse.dir: lake
)";

constexpr std::string_view kExampleBronze =
    R"(-- Takes each file in landing/orders once. A record that does not parse goes to raw_orders_quarantine.
CREATE STREAMING TABLE raw_orders
AS SELECT * FROM STREAM read_files(
  'landing/orders',
  format => 'csv',
  schema => 'order_id INT, day DATE, product STRING, quantity INT');

CREATE MATERIALIZED VIEW products (CONSTRAINT one_price UNIQUE (product) ON VIOLATION FAIL UPDATE)
AS SELECT * FROM read_files(
  'landing/products.csv',
  format => 'csv',
  schema => 'product STRING, category STRING, price DECIMAL(8, 2)');
)";

constexpr std::string_view kExampleSilver =
    R"(-- The ledger counts the rows that the join, the WHERE and each expectation take away.
CREATE MATERIALIZED VIEW orders (
  CONSTRAINT has_quantity EXPECT (quantity > 0) ON VIOLATION QUARANTINE,
  CONSTRAINT usual_size EXPECT (quantity <= 20)
)
AS SELECT order_id, day, product, category, quantity, quantity * price AS amount
FROM raw_orders JOIN products USING (product)
WHERE category != 'sample';
)";

constexpr std::string_view kExampleGold = R"(-- A later run adds only the new orders to these totals.
CREATE MATERIALIZED VIEW daily_sales
AS SELECT day, category, count(*) AS orders, sum(amount) AS revenue
FROM orders
GROUP BY day, category;

-- If this gives a row, the run fails and no table changes.
CREATE CHECK revenue_adds_up
AS SELECT * FROM (SELECT sum(revenue) AS total FROM daily_sales)
WHERE total != (SELECT sum(amount) FROM orders);
)";

constexpr std::string_view kExampleOrders = R"(order_id,day,product,quantity
1,2025-03-01,green tea,2
2,2025-03-01,teapot,1
3,2025-03-01,black tea,3
4,2025-03-01,taster,1
5,2025-03-02,green tea,two
6,2025-03-02,mug,4
7,2025-03-02,black tea,0
8,2025-03-02,kettle,1
9,2025-03-03,green tea,25
10,2025-03-03,mug,2
)";

constexpr std::string_view kExampleProducts = R"(product,category,price
green tea,tea,4.50
black tea,tea,3.80
teapot,pottery,24.00
mug,pottery,7.25
taster,sample,0.00
)";

/// The folder's name, as a word that YAML and SQL take without quotes.
std::string example_name(const std::filesystem::path& folder) {
    std::string name = ascii_lower(folder.filename().string());
    for (char& c : name) {
        if (std::isalnum(static_cast<unsigned char>(c)) == 0) c = '_';
    }
    return name.empty() || std::isalpha(name[0]) == 0 || name == "null" ? "pipeline_" + name : name;
}

int write_example(const std::string& named) {
    std::filesystem::path folder = std::filesystem::weakly_canonical(std::filesystem::absolute(named));
    if (!folder.has_filename()) folder = folder.parent_path();
    const std::pair<std::string_view, std::string> files[] = {
        {"transformations/bronze.sql", std::string(kExampleBronze)},
        {"transformations/silver.sql", std::string(kExampleSilver)},
        {"transformations/gold.sql", std::string(kExampleGold)},
        {"landing/orders/2025-03.csv", std::string(kExampleOrders)},
        {"landing/products.csv", std::string(kExampleProducts)},
        {"spark-pipeline.yml", replace_all(kExampleSpec, "NAME", example_name(folder))},
    };
    for (const char* part : {"spark-pipeline.yml", "spark-pipeline.yaml", "transformations", "landing"}) {
        if (!std::filesystem::exists(folder / part)) continue;
        fail("PATH_ALREADY_EXISTS", "{} exists already. Name another folder for the example.",
             (folder / part).string());
    }
    for (const auto& [path, text] : files) storage::local_storage()->replace(folder / path, text);
    std::fputs(fmt("Made a pipeline in {0}. In that folder, try:\n"
                   "  lochan run\n"
                   "  lochan sql -e 'SELECT * FROM daily_sales'\n"
                   "  lochan ledger orders\n",
                   named)
                   .c_str(),
               stderr);
    return kSuccess;
}

}  // namespace

Command init_command() {
    const auto folder = std::make_shared<std::string>();
    return {.name = "init",
            .help = "Write an example pipeline, with its data, into a folder",
            .options = {{.names = "DIR",
                         .help = "The folder, which is made if it is missing",
                         .store = [folder](const std::string& value) { *folder = value; },
                         .required = true}},
            .run = [folder](const Invocation&) { return write_example(*folder); }};
}

}  // namespace lochan::cli
