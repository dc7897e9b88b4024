// Prints what the TypeScript compiler binds each name to: node names.js ROOT FILE...
// A row is: path, line, name, and "def", "use", "other" or "unknown", then the definition's path and name.
const path = require("path");
const ts = require("typescript");

const [root, ...files] = process.argv.slice(2);
const options = { target: "ESNext", module: "ESNext", moduleResolution: "Bundler", jsx: "preserve", strict: true };
const program = ts.createProgram(
  files.map((file) => path.join(root, file)),
  ts.convertCompilerOptionsFromJson(options, root).options,
);
const checker = program.getTypeChecker();

// Names a top-level declaration, or a member of a top-level class. Anything else gives undefined.
function qualifiedName(declaration) {
  const name = declaration.name?.text?.replace("#", "");
  const holder = ts.isVariableDeclaration(declaration) ? declaration.parent.parent.parent : declaration.parent;
  if (!name || !holder || ts.isTypeParameterDeclaration(declaration)) return undefined;
  if (ts.isSourceFile(holder)) return name;
  if (ts.isClassDeclaration(holder) && holder.name && ts.isSourceFile(holder.parent)) return `${holder.name.text}.${name}`;
  return undefined;
}

function describe(node) {
  let symbol = ts.isShorthandPropertyAssignment(node.parent)
    ? checker.getShorthandAssignmentValueSymbol(node.parent)
    : checker.getSymbolAtLocation(node);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  if (!symbol?.declarations?.length) return ["unknown", "", ""];
  const name = qualifiedName(symbol.declarations[0]);
  const file = path.relative(root, symbol.declarations[0].getSourceFile().fileName);
  if (!name || !files.includes(file)) return ["other", "", ""];
  return [symbol.declarations.some((each) => each.name === node) ? "def" : "use", file, name];
}

const rows = [];
for (const file of files) {
  const source = program.getSourceFile(path.join(root, file));
  (function visit(node) {
    if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) {
      const line = source.getLineAndCharacterOfPosition(node.getStart()).line + 1;
      rows.push([file, line, node.text.replace("#", ""), ...describe(node)].join("\t"));
    }
    ts.forEachChild(node, visit);
  })(source);
}
console.log(rows.join("\n"));
