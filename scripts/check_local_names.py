"""Fails if two files of one part give the same name to something of their own.

The build compiles a part's files in batches. Two types of one name would then not compile, and of two functions the
wrong one could be called without a word.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"
LOCAL_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.M | re.S)
FORWARD_DECLARATION = re.compile(r"^(struct|class) \w+;", re.M)
# clang-format starts each definition in the first column.
DEFINITION = re.compile(
    r"^(?:(?:struct|class|enum class|enum) (\w+)|using (\w+) =|"
    r"(?!using|template|static_assert)[\w\[].*?[ *&](\w+)(?:\(| =|\{|\[))",
    re.M,
)


def names_in(text: str) -> set[str]:
    return {"".join(groups) for groups in DEFINITION.findall(text)}


def main() -> int:
    files_of: dict[tuple[str, str], set[str]] = defaultdict(set)
    for source in SOURCES.rglob("*.cpp"):
        part, *rest = source.relative_to(SOURCES).parts
        for name in names_in("".join(LOCAL_NAMESPACE.findall(source.read_text(encoding="utf-8")))):
            files_of[part, name].add("/".join(rest))
    for header in SOURCES.rglob("*.h"):
        part, *rest = header.relative_to(SOURCES).parts
        for name in names_in(FORWARD_DECLARATION.sub("", header.read_text(encoding="utf-8"))):
            # A file may overload what its own header declares.
            if files_of.get((part, name), set()) - {"/".join(rest).removesuffix(".h") + ".cpp"}:
                files_of[part, name].add("/".join(rest))
    clashes = {key: files for key, files in files_of.items() if len(files) > 1}
    for (part, name), files in sorted(clashes.items()):
        print(f"src/{part}: `{name}` is in {' and '.join(sorted(files))}; share one, or rename")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
