"""Each engine reads the other's sketches, and takes from them what their maker does."""

import pytest

READERS = {
    "hll_sketch_agg(id)": "hll_sketch_estimate({0}), hll_sketch_estimate(hll_union({0}, {0}))",
    "theta_sketch_agg(id, 6)": "theta_sketch_estimate({0}), hex(theta_intersection({0}, {0}))",
    "tuple_sketch_agg_double(id, id, 6)": "tuple_sketch_summary_double(tuple_union_double({0}, {0}))",
    "tuple_sketch_agg_integer(id, 2, 6)": "tuple_sketch_estimate_integer({0}), tuple_sketch_summary_integer({0})",
    "kll_sketch_agg_bigint(id)": "kll_sketch_get_quantile_bigint({0}, array(0D, 0.001D, 0.37D, 0.9999D, 1D))",
    "kll_sketch_agg_float(float(id), 20)": "kll_sketch_get_rank_float({0}, array(0F, 17F, 19998F))",
    "kll_sketch_agg_double(id / 3)": "kll_sketch_to_string_double({0})",
}


@pytest.mark.parametrize("rows", [1, 5, 200, 20000])
def test_sketches_are_interchangeable(rows, spark, lochan):
    making = f"SELECT {', '.join(f'hex({maker})' for maker in READERS)} FROM range({rows})"
    for engine in (spark, lochan):
        [sketches] = engine(making)
        readers = (reader.format(f"X'{sketch}'") for reader, sketch in zip(READERS.values(), sketches, strict=True))
        reading = f"SELECT {', '.join(readers)}"
        assert lochan(reading) == spark(reading)
