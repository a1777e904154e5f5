"""Random queries, answered by both Spark and Lochan. LOCHAN_SEED and LOCHAN_QUERIES choose which, and how many.

If LOCHAN_ANSWERS names a folder, Spark's answers are kept there, so that a fix can be checked without asking again.
"""

import hashlib
import json
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import Lake
from interop.generated.queries import generate
from interop.generated.verdicts import Verdict, judge
from interop.peers import start_peer

SEED = os.environ.get("LOCHAN_SEED", "1")
SUITES = list(generate(SEED, int(os.environ.get("LOCHAN_QUERIES", "500"))))
SUITES_AT_ONCE = 5
ROUNDS = [SUITES[start : start + SUITES_AT_ONCE] for start in range(0, len(SUITES), SUITES_AT_ONCE)]
FAULTS = (Verdict.WRONG, Verdict.MISSED_ERROR, Verdict.FAILED)


def script_of(statements):
    return "".join(f"{statement};\n" for statement in statements)


def lochan_answers(suite, folder):
    setup = suite.setup + suite.storing
    answers = Lake(folder).answers(script_of(setup + suite.queries))
    assert not [answer for answer in answers[: len(setup)] if "error" in answer]
    return answers[len(setup) :]


@pytest.fixture(scope="module")
def suite_peer(tmp_path_factory):
    with start_peer("spark", "spark-for-suites", tmp_path_factory.mktemp("spark")) as call:
        yield call


@pytest.fixture
def ask_spark(request, tmp_path):
    """Gives Spark's answers to some suites. Lochan's only tell it which queries are likely to fail."""
    folder = Path(os.environ.get("LOCHAN_ANSWERS", tmp_path))
    folder.mkdir(parents=True, exist_ok=True)

    def ask(suites, ours):
        scripts = (script_of(suite.setup + suite.queries) for suite in suites)
        files = [folder / f"{hashlib.sha256(script.encode()).hexdigest()[:16]}.json" for script in scripts]
        questions = {
            file: (suite.setup, suite.queries, [number for number, answer in enumerate(answers) if "error" in answer])
            for file, suite, answers in zip(files, suites, ours, strict=True)
            if not file.exists()
        }
        replies = request.getfixturevalue("suite_peer")("answers", *questions.values()) if questions else []
        for file, reply in zip(questions, replies, strict=True):
            file.write_text(json.dumps(reply))
        return [json.loads(file.read_text()) for file in files]

    return ask


@pytest.fixture(scope="module")
def totals():
    counts = Counter()
    yield counts
    print("", *(f"{count:6} {verdict.value}" for verdict, count in counts.most_common()), sep="\n")


@pytest.mark.parametrize("suites", ROUNDS, ids=[f"seed-{SEED}-round-{number}" for number in range(len(ROUNDS))])
def test_generated_queries(suites, tmp_path, ask_spark, totals):
    with ThreadPoolExecutor() as pool:
        ours = list(pool.map(lochan_answers, suites, (tmp_path / f"lake{number}" for number in range(len(suites)))))
    scripts = []
    for suite, expected, actual in zip(suites, ask_spark(suites, ours), ours, strict=True):
        verdicts = [judge(*case) for case in zip(suite.queries, expected, actual, strict=True)]
        totals.update(verdict for verdict, _ in verdicts)
        faults = [
            f"-- {verdict.value}: {' '.join(detail.split())}\n{query}"
            for query, (verdict, detail) in zip(suite.queries, verdicts, strict=True)
            if verdict in FAULTS
        ]
        if faults:
            scripts.append(script_of(suite.setup + suite.storing + faults))
    if scripts:
        pytest.fail("Each of these scripts shows faults:\n" + "\n".join(scripts), pytrace=False)
