// Prints, as JSON, the compiler's errors for a project: how many there are of each code in each file.
// usage: node compiler_errors.cjs NODE_MODULES ROOT
const path = require("node:path");

const [nodeModules, root] = process.argv.slice(2).map((folder) => path.resolve(folder));
const ts = require(path.join(nodeModules, "typescript"));
const files = ts.sys.readDirectory(path.join(root, "src"), [".ts", ".tsx"]);
const options = { module: ts.ModuleKind.Preserve, target: ts.ScriptTarget.ESNext, strict: true, types: [] };
const program = ts.createProgram(files, { ...options, noEmit: true, skipLibCheck: true });
const counts = {};
for (const error of [...program.getSyntacticDiagnostics(), ...program.getSemanticDiagnostics()]) {
  const key = `${error.file ? path.relative(root, error.file.fileName) : ""} TS${error.code}`;
  counts[key] = (counts[key] ?? 0) + 1;
}
console.log(JSON.stringify(counts));
