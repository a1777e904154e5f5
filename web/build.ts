// node build.ts FOLDER: bundles the page and the report into the files that src/ui/assets.cpp builds in.
import { build } from "esbuild";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2];
if (folder === undefined) throw new Error("Name the folder to build into.");

const read = (path: string) => readFileSync(path, "utf8");

/** The licence of each package that has code or a font in a bundle. */
function licences(inputs: string[]): string {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...packages].sort().flatMap((root) =>
    readdirSync(root)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `=== ${root.replace(/.*node_modules\//, "")} ===\n\n${read(join(root, name)).trim()}\n`),
  );
  return texts.join("\n");
}

async function bundle(entry: string) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    outdir: "unwritten",
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    legalComments: "none",
    loader: { ".woff2": "dataurl" },
  });
  const text = (ending: string) => outputFiles.find((file) => file.path.endsWith(ending))?.text ?? "";
  const used = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  return { script: text(".js"), styles: text(".css"), licences: licences(used) };
}

/** Fills each `{{name}}` of a template. */
function page(template: string, values: Record<string, string>): string {
  const icon = `data:image/svg+xml,${encodeURIComponent(read("src/shell/icon.svg"))}`;
  return read(template).replace(/\{\{(\w+)\}\}/g, (slot, name: string) => ({ icon, ...values })[name] ?? slot);
}

const [app, report] = await Promise.all([bundle("src/main.tsx"), bundle("src/report/main.tsx")]);
const files = {
  "app.js": app.script,
  "app.css": app.styles,
  "licences.txt": app.licences,
  "index.html": page("src/index.html", {}),
  "locked.html": page("src/locked.html", { styles: read("src/shell/theme.css") }),
  "report.html": page("src/report/report.html", {
    script: report.script,
    hash: createHash("sha256").update(report.script).digest("base64"),
    styles: report.styles,
    licences: report.licences,
  }),
};
mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
