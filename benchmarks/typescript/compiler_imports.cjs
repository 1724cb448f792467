// Prints, as JSON pairs of paths, each import that the TypeScript compiler resolves between the given files.
// usage: node compiler_imports.cjs NODE_MODULES ROOT
const path = require("node:path");

const [nodeModules, root] = process.argv.slice(2).map((folder) => path.resolve(folder));
const ts = require(path.join(nodeModules, "typescript"));
const suffixes = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
// A package may lead its own name to its sources under a condition, set in a tsconfig.json that it does not ship.
const manifest = ts.sys.readFile(path.join(root, "package.json")) ?? "";
const customConditions = manifest.match(/(?<=")@[\w-]+\/source(?=":)/g) ?? [];
const defaults = { module: ts.ModuleKind.Preserve, customConditions };
const projects = new Map();

function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!config?.startsWith(root)) return { ...defaults, allowJs: true };
  if (!projects.has(config)) projects.set(config, ts.getParsedCommandLineOfConfigFile(config, {}, host).options);
  const options = projects.get(config);
  return { ...(options.module || options.moduleResolution ? {} : defaults), ...options, allowJs: true };
}

const relative = (file) => path.relative(root, file).split(path.sep).join("/");
const edges = [];
for (const file of ts.sys.readDirectory(root, suffixes, ["**/node_modules"])) {
  const options = optionsFor(file);
  // A program of one file makes the compiler itself collect that file's imports.
  const alone = { ...options, noResolve: true, noLib: true, types: [] };
  const source = ts.createProgram([file], alone).getSourceFile(file);
  const augmented = source.moduleAugmentations.filter(ts.isStringLiteral);
  for (const specifier of [...source.imports, ...augmented]) {
    const mode = ts.getModeForUsageLocation(source, specifier, options);
    const found = ts.resolveModuleName(specifier.text, file, options, ts.sys, undefined, undefined, mode);
    const target = found.resolvedModule && relative(found.resolvedModule.resolvedFileName);
    if (target && !/^\.\.|node_modules/.test(target) && target !== relative(file)) edges.push([relative(file), target]);
  }
}
console.log(JSON.stringify(edges));
