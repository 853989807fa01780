// Prints a file's syntax tree, with each variable as the number that ESLint's scope analysis gives it.
const acorn = require("acorn");
const { analyze } = require("eslint-scope");

const code = require("fs").readFileSync(process.argv[2], "utf8");
const sourceType = /^(import|export)\b/m.test(code) ? "module" : "script";
const tree = acorn.parse(code, { ecmaVersion: "latest", sourceType, ranges: true, allowHashBang: true });
const { scopes, globalScope } = analyze(tree, { ecmaVersion: 2022, sourceType, fallback: "iteration" });

const variables = scopes.flatMap((scope) => scope.variables);
const numbers = new Map();
variables.forEach((variable, number) => variable.identifiers.forEach((name) => numbers.set(name, number)));
for (const { identifier, resolved } of scopes.flatMap((scope) => scope.references)) {
  const variable = resolved ?? globalScope.set.get(identifier.name);
  if (variable) numbers.set(identifier, variables.indexOf(variable));
}

// One node can be both a variable and a key, as in `{ size }`.
const NAMES = ["key", "imported", "exported"];
const exported = tree.body.flatMap(({ type, declaration: each }) =>
  type === "ExportNamedDeclaration" && each ? (each.declarations ?? [each]).map(({ id }) => id.name) : [],
);
function shown(key, value) {
  if (["start", "end", "range"].includes(key) || typeof value === "bigint") return undefined;
  const isName = NAMES.includes(key) && !this.computed;
  return numbers.has(value) && !isName ? numbers.get(value) : value;
}
console.log(JSON.stringify([tree, exported], shown));
