"""Whether a file must declare the same thing each time it runs, so that a run with nothing new need not run it."""

import ast

# Nothing in these reads the clock, the environment or a file. What PySpark reads, the server sees.
PURE_MODULES = {
    *("__future__", "collections", "dataclasses", "decimal", "dlt", "enum", "functools", "itertools"),
    *("json", "math", "operator", "pyspark", "re", "string", "textwrap", "typing"),
}
IMPURE_NAMES = {"compile", "eval", "exec", "globals", "hash", "id", "input", "open", "vars"}


def is_pure(tree: ast.AST) -> bool:
    """It errs on the side of no."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) and any(name.name.split(".")[0] not in PURE_MODULES for name in node.names):
            return False
        if isinstance(node, ast.ImportFrom) and (node.level or str(node.module).split(".")[0] not in PURE_MODULES):
            return False
        if isinstance(node, ast.Name) and (node.id in IMPURE_NAMES or node.id.startswith("__")):
            return False
        if isinstance(node, ast.Attribute) and node.attr.startswith("__"):
            return False
    return True
