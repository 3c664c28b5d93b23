// Loads a built module of this package under Jest, whose `require` cannot load an ES module. The build writes each
// import and export in one of the forms below, so rewriting those makes it CommonJS, with every line in its place.
const { readFileSync } = jest.requireActual('node:fs');
const { pathToFileURL } = jest.requireActual('node:url');

const loaded = new Map();

function asCommonJs(text, path) {
  return text
    .replaceAll('import.meta.url', () => JSON.stringify(pathToFileURL(path).href))
    .replace(/^import ("[^"]+");$/gm, '$$load($1);')
    .replace(/^import \* as (\w+) from ("[^"]+");$/gm, 'const $1 = $$namespace($2);')
    .replace(/^import (\w+) from ("[^"]+");$/gm, 'const $1 = $$namespace($2).default;')
    .replace(/^import (\{[^}]*\}) from ("[^"]+");$/gm, (_, names, from) => {
      return `const ${names.replaceAll(' as ', ': ')} = $load(${from});`;
    })
    .replace(/^export \{ (.*) \} from ("[^"]+");$/m, (_, names, from) => {
      return `for (const name of '${names}'.split(', ')) exports[name] = $load(${from})[name];`;
    })
    .replace(/^export (\{[^}]*\});$/m, (_, names) => {
      return `Object.assign(exports, ${names.replace(/([\w$]+) as ([\w$]+)/g, '$2: $1')});`;
    })
    .replace(/\bawait import\(/g, 'await $$namespace(');
}

function namespace(specifier) {
  const found = load(specifier);
  return found.__esModule ? found : { default: found, ...found };
}

function load(specifier) {
  if (!/^\..*\.js$/.test(specifier)) return module.require(specifier);
  if (!loaded.has(specifier)) {
    const path = require.resolve(specifier);
    const exports = Object.defineProperty({}, '__esModule', { value: true });
    const body = asCommonJs(readFileSync(path, 'utf8'), path);
    // An indirect `eval` runs in the test's own realm, so typed arrays and errors are of the test's classes.
    (0, eval)(`($load, $namespace, exports) => { 'use strict'; ${body}\n}\n//# sourceURL=${path}`)(
      load,
      namespace,
      exports,
    );
    loaded.set(specifier, exports);
  }
  return loaded.get(specifier);
}

module.exports = load;
