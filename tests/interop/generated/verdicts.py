"""Judges Lochan's answer to a query against Spark's."""

import json
import math
from enum import Enum

# Errors that a value causes. Which of them a query meets, if any, depends on what each optimiser leaves unevaluated.
DATA_ERRORS = ("22", "23")


class Verdict(Enum):
    AGREES = "agrees"
    REFUSED = "refused by name"
    OTHER_ERROR = "both fail, with different classes"
    SKIPPED_ERROR = "only Lochan meets a bad value"
    GUARDED_ERROR = "only Spark meets a bad value, in a condition whose parts may run in any order"
    FAILED = "only Lochan fails"
    MISSED_ERROR = "only Spark fails"
    WRONG = "wrong answer"


def same_value(expected, actual, type_name):
    if expected == actual or None in (expected, actual) or type_name != "double":
        return expected == actual
    # Sums may be taken in any order. But one number in two spellings is a fault.
    a, b = float(expected), float(actual)
    return a != b and math.isclose(a, b, rel_tol=1e-9)


def difference(expected, actual):
    if expected["columns"] != actual["columns"]:
        return f"columns {actual['columns']}, expected {expected['columns']}"
    wanted, given = (sorted(answer["rows"], key=json.dumps) for answer in (expected, actual))
    if len(wanted) != len(given):
        return f"rows {given}, expected {wanted}"
    types = [column["type"] for column in expected["columns"]]
    for a, b in zip(wanted, given, strict=True):
        if not all(map(same_value, a, b, types)):
            return f"row {b}, expected {a}"
    return None


def is_data_error(message):
    return any(f"SQLSTATE: {state}" in message for state in DATA_ERRORS)


def judge(query, expected, actual):
    """A Verdict, and what to show of it."""
    if "error" not in actual:
        if "error" in expected:
            message = expected["error"]["message"]
            condition = query.partition(" FROM t WHERE ")[2]
            reordered = is_data_error(message) and any(word in condition for word in (" AND ", " OR "))
            return (Verdict.GUARDED_ERROR if reordered else Verdict.MISSED_ERROR), message
        problem = difference(expected, actual)
        return (Verdict.WRONG, problem) if problem else (Verdict.AGREES, "")

    given, message = actual["error"]["class"].split(".")[0], actual["error"]["message"]
    if given.startswith("INTERNAL"):
        return Verdict.FAILED, message
    if "error" in expected:
        wanted = (expected["error"]["class"] or given).split(".")[0]
        return (Verdict.AGREES, "") if wanted == given else (Verdict.OTHER_ERROR, f"{given}, expected {wanted}")
    if given == "NOT_IMPLEMENTED":
        return Verdict.REFUSED, message
    return (Verdict.SKIPPED_ERROR if is_data_error(message) else Verdict.FAILED), message
