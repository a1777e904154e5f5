"""Random queries, answered by both Spark and Lochan. LOCHAN_SEED and LOCHAN_QUERIES choose which, and how many."""

import os
from collections import Counter

import pytest
from interop.generated.queries import generate
from interop.generated.verdicts import Verdict, judge

SEED = os.environ.get("LOCHAN_SEED", "1")
SUITES = list(generate(SEED, int(os.environ.get("LOCHAN_QUERIES", "500"))))
FAULTS = (Verdict.WRONG, Verdict.MISSED_ERROR, Verdict.FAILED)


def script_of(statements):
    return "".join(f"{statement};\n" for statement in statements)


@pytest.mark.parametrize("suite", SUITES, ids=[f"seed-{SEED}-suite-{number}" for number in range(len(SUITES))])
def test_generated_queries(suite, lake, spark_peer):
    answers = lake.answers(script_of(suite.setup + suite.queries))
    setup, ours = answers[: len(suite.setup)], answers[len(suite.setup) :]
    assert not [answer for answer in setup if "error" in answer]
    failed = [number for number, answer in enumerate(ours) if "error" in answer]
    sparks = spark_peer("generated_answers", suite.setup, suite.queries, failed)

    verdicts = [judge(*case) for case in zip(suite.queries, sparks, ours, strict=True)]
    print(dict(Counter(verdict.value for verdict, _ in verdicts)))
    faults = [
        f"-- {verdict.value}: {' '.join(detail.split())}\n{query}"
        for query, (verdict, detail) in zip(suite.queries, verdicts, strict=True)
        if verdict in FAULTS
    ]
    if faults:
        pytest.fail("This script shows the faults:\n" + script_of(suite.setup + faults), pytrace=False)
