"""Fails if two files of one part give the same name to something of their own.

The build compiles a part's files in batches. Two types of one name would then not compile, and of two functions the
wrong one could be called without a word.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"
LOCAL_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.M | re.S)
# clang-format starts each definition in the first column.
DEFINITION = re.compile(
    r"^(?:(?:struct|class|enum class|enum) (\w+)|using (\w+) =|(?!using|template|static_assert)[\w\[].*?[ *&](\w+)(?:\(| =|\{|\[))",
    re.M,
)


def local_names(source: Path) -> Iterator[str]:
    for block in LOCAL_NAMESPACE.findall(source.read_text(encoding="utf-8")):
        for groups in DEFINITION.findall(block):
            yield "".join(groups)


def main() -> int:
    files_of: dict[tuple[str, str], set[str]] = defaultdict(set)
    for source in SOURCES.rglob("*.cpp"):
        part, *rest = source.relative_to(SOURCES).parts
        for name in local_names(source):
            files_of[part, name].add("/".join(rest))
    clashes = {key: files for key, files in files_of.items() if len(files) > 1}
    for (part, name), files in sorted(clashes.items()):
        print(f"src/{part}: `{name}` is in {' and '.join(sorted(files))}; share one, or rename")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
