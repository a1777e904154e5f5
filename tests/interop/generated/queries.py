"""Seeded, well-typed random queries."""

import re
from dataclasses import dataclass
from random import Random

from . import templates, values

PLACEHOLDER = re.compile(r"(?<!\\p)\{((?:\\p\{L\}|[^{}])*)\}")
ORDERED_KINDS = [kind for kind in values.KINDS if kind != "map"]
# Which of 0.0 and -0.0 stands for both depends on the order of the rows.
PLAIN_KINDS = [kind for kind in ORDERED_KINDS if kind not in ("float", "double")]
ZONES = ["UTC", "UTC", "America/Los_Angeles", "Europe/London", "Australia/Lord_Howe"]
FORMATS = [None, None, "delta", "iceberg"]
SUITE_SIZE = 100


@dataclass
class Suite:
    """Queries that share their settings and their view `t`."""

    setup: list[str]
    queries: list[str]
    # For Lochan alone: statements after which `t` gives the same rows from files.
    storing: list[str]


class Expressions:
    def __init__(self, random, tables=("",)):
        self.random = random
        self.tables = tables

    def of(self, kind, depth):
        kind = self.random.choice(templates.GROUPS.get(kind, [kind]))
        if depth <= 0:
            if self.random.random() < 0.2:
                return values.literal(self.random, kind)
            return self.random.choice(self.tables) + values.column(kind, self.random.choice((1, 2)))
        choices = templates.TEMPLATES[kind]
        if self.random.random() < 0.15:
            choices = templates.FOR_EVERY_KIND + (templates.FOR_ORDERED_KINDS if kind in ORDERED_KINDS else [])
        return self.fill(self.random.choice(choices), depth - 1, kind)

    def fill(self, template, depth, result=None, any_of=ORDERED_KINDS):
        bound = {"T": result, "A": self.random.choice(any_of)}

        def replace(match):
            if "|" in match[1]:
                return self.random.choice(match[1].split("|"))
            return self.of(bound.get(match[1], match[1]), self.random.randint(0, depth))

        return PLACEHOLDER.sub(replace, template)


class Queries:
    def __init__(self, random):
        self.random = random
        self.expressions = Expressions(random)

    def next(self):
        shapes = {self.projection: 12, self.filter: 3, self.grouping: 3, self.window: 3}
        shapes |= {self.join: 1, self.set_operation: 1, self.subquery: 1, self.first_rows: 1}
        return self.random.choices(list(shapes), list(shapes.values()))[0]()

    def one_of(self, choices, depth=0):
        return self.expressions.fill(self.random.choice(choices), depth, any_of=PLAIN_KINDS)

    def key(self, kinds=ORDERED_KINDS):
        return values.column(self.random.choice(kinds), self.random.choice((1, 2)))

    def sort_key(self):
        return self.key() + self.one_of([" {ASC|DESC}{| NULLS FIRST| NULLS LAST}"])

    def projection(self):
        if self.random.random() < 0.03:
            expression = self.one_of(templates.INEXACT)
        else:
            # A kind is chosen as often as it has templates, so that each template gets its turn.
            kinds = list(templates.TEMPLATES)
            kind = self.random.choices(kinds, [len(templates.TEMPLATES[kind]) for kind in kinds])[0]
            expression = self.expressions.of(kind, self.random.choice((1, 1, 2, 2, 3)))
        # One bad row fails a whole query, so many queries read only a few.
        rows = self.random.sample(range(values.ROWS), 3)
        condition = self.random.choice(["", f" WHERE id IN {tuple(rows)}"])
        return f"SELECT id, {expression} FROM t{condition}"

    def filter(self):
        # Files are skipped by comparisons of a column with a constant.
        kind = self.random.choice(ORDERED_KINDS)
        simple = f"{self.key([kind])} {self.one_of(['{=|<>|<|<=|>|>=|<=>}'])} {values.literal(self.random, kind)}"
        return f"SELECT id FROM t WHERE {self.random.choice([simple, self.expressions.of('bool', 2)])}"

    def first_rows(self):
        return f"SELECT id FROM t ORDER BY {self.sort_key()}, id LIMIT {self.random.choice((1, 3))}"

    def grouping(self):
        key = self.key()
        aggregates = ", ".join(self.one_of(templates.AGGREGATES, 1) for _ in range(2))
        return self.random.choice(
            [
                f"SELECT {aggregates} FROM t WHERE id < {self.random.choice((0, 3, values.ROWS))}",
                f"SELECT {self.one_of(templates.EXTREMES)} FROM t",
                f"SELECT {key}, {aggregates} FROM t GROUP BY {key}",
                f"SELECT {key}, grouping({key}), {aggregates} FROM t GROUP BY ROLLUP ({key})",
            ]
        )

    def window(self):
        partition = self.random.choice(["", f"PARTITION BY {self.key()} "])
        order = f"{partition}ORDER BY {self.sort_key()}"
        bounds = "BETWEEN {UNBOUNDED PRECEDING|2 PRECEDING|1 PRECEDING} AND {1 PRECEDING|CURRENT ROW|3 FOLLOWING}"
        by_range = "ORDER BY " + self.key(["small", "money", "date"]) + self.one_of(["{| DESC} RANGE " + bounds])
        function, window = self.random.choice(
            [
                (templates.RANKINGS, order),
                (templates.OFFSETS, f"{order}, id"),
                (templates.FRAMED, f"{order}, id ROWS {self.one_of([bounds])}"),
                (["count(*)", "sum(id)"], partition + by_range),
            ]
        )
        return f"SELECT id, {self.one_of(function)} OVER ({window}) FROM t"

    def join(self):
        kind = self.random.choice(ORDERED_KINDS)
        how = self.random.choice(["INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"])
        condition = (
            f"l.{values.column(kind, 1)} {self.random.choice(['=', '=', '<=>', '<'])} r.{values.column(kind, 2)}"
        )
        if self.random.random() < 0.3:
            condition += " AND " + Expressions(self.random, ("l.", "r.")).fill("{A} <= {A}", 0)
        columns = "l.id" if how in ("LEFT SEMI", "LEFT ANTI") else "l.id, r.id AS other"
        return f"SELECT {columns} FROM t l {how} JOIN t r ON {condition}"

    def set_operation(self):
        group = self.random.choice(["exact", "text", "moment", *PLAIN_KINDS])
        left, right = (self.expressions.of(group, 0) for _ in range(2))
        operator = self.one_of(["{UNION|INTERSECT|EXCEPT}{| ALL}"])
        return f"SELECT {left} AS v FROM t {operator} SELECT {right} FROM t"

    def subquery(self):
        kind = self.random.choice([kind for kind in PLAIN_KINDS if kind != "pair"])
        outer, inner = f"o.{values.column(kind, 1)}", f"i.{values.column(kind, 2)}"
        return self.one_of(
            [
                f"SELECT id FROM t o WHERE {outer} {{IN|NOT IN}} (SELECT {inner} FROM t i WHERE i.id < {{0|3|9}})",
                f"SELECT id FROM t o WHERE {{EXISTS|NOT EXISTS}} (SELECT 1 FROM t i WHERE {inner} {{=|>}} {outer})",
                f"SELECT id, (SELECT {{count|max}}(i.id) FROM t i WHERE {inner} = {outer}) AS found FROM t o",
            ]
        )


def generate(seed, count):
    """`count` queries, in suites. The same seed always gives the same ones."""
    for start in range(0, count, SUITE_SIZE):
        random = Random(f"{seed}/{start}")
        setup = [
            f"SET spark.sql.ansi.enabled = {random.choice(['true', 'true', 'false'])}",
            f"SET TIME ZONE '{random.choice(ZONES)}'",
            values.create_view(random, "t"),
        ]
        storing = values.store_view("t", table_format) if (table_format := random.choice(FORMATS)) else []
        queries = Queries(random)
        yield Suite(setup, [queries.next() for _ in range(min(SUITE_SIZE, count - start))], storing)
