import { completeFromList, ifNotIn, type Completion, type CompletionSource } from "@codemirror/autocomplete";
import { keywordCompletionSource, schemaCompletionSource, SQLDialect, type SQLNamespace } from "@codemirror/lang-sql";
import type { KnownRelation } from "../api/hooks";
import type { BuiltIn } from "../api/types";
import { LAKE_CATALOG, lastPart, quoteIfNeeded } from "../lib/names";

export const spark = SQLDialect.define({
  keywords:
    "add all alter analyze and anti as asc between by cache call cascade case cast catalog check clone cluster column " +
    "columns comment constraint copy create cross cube current default delete desc describe detail distinct drop else " +
    "end except exists explain extended filter following for from full function group grouping having history if " +
    "ilike in inner insert intersect interval into is join lateral left like limit location matched merge natural not " +
    "nulls of offset on optimize or order outer over overwrite partition partitioned pivot preceding qualify range " +
    "recursive rename replace restore right rlike rollup row rows schema schemas select semi set show table tables " +
    "tablesample tblproperties temporary then to truncate unbounded union unpivot update use using vacuum values " +
    "version view views volume volumes when where window with zorder",
  types:
    "array bigint binary boolean date decimal double float int map smallint string struct timestamp timestamp_ntz tinyint varchar variant",
  identifierQuotes: "`",
  backslashEscapes: true,
  doubleQuotedStrings: true,
  caseInsensitiveIdentifiers: true,
});

/** Keywords, functions and bare columns do not follow a dot, and nothing is completed inside text. */
const QUIET_IN = ["String", "LineComment", "BlockComment", "QuotedIdentifier", "CompositeIdentifier", "."];

const columnsOf = ({ summary }: KnownRelation): Completion[] =>
  summary.columns.map(({ name, type }) => ({
    label: name,
    apply: quoteIfNeeded(name),
    detail: type,
    type: "property",
    boost: 2,
  }));

function namespaceOf(relations: KnownRelation[]): SQLNamespace {
  const paths = relations.map((relation): [string, Completion[]] => {
    const name = relation.name[0] === LAKE_CATALOG ? relation.name.slice(1) : relation.name;
    return [name.map((part) => part.replaceAll(".", "\\.")).join("."), columnsOf(relation)];
  });
  return Object.fromEntries(paths);
}

/** The columns of every table that the text mentions. */
function mentionedColumns(relations: KnownRelation[]): CompletionSource {
  return (context) => {
    const words = new Set(context.state.doc.toString().toLowerCase().match(/\w+/g));
    const word = context.matchBefore(/\w+/);
    if (!word && !context.explicit) return null;
    const options = relations.filter(({ name }) => words.has(lastPart(name))).flatMap(columnsOf);
    return { from: word?.from ?? context.pos, options, validFor: /^\w*$/ };
  };
}

export function completionSources(relations: KnownRelation[], functions: BuiltIn[]): CompletionSource[] {
  const calls = functions.map(({ name, parameters, description }) => ({
    label: name,
    detail: `(${parameters})`,
    info: description,
    type: "function",
    boost: -2,
  }));
  return [
    schemaCompletionSource({ dialect: spark, schema: namespaceOf(relations), defaultSchema: "default" }),
    ifNotIn(QUIET_IN, mentionedColumns(relations)),
    ifNotIn(QUIET_IN, completeFromList(calls)),
    keywordCompletionSource(spark, true),
  ];
}
