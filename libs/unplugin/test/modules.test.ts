import { parse } from '@babel/parser';
import { minifySync } from '@swc/core';
import { KernelCache } from '@tessamp/compiler';
import { tessamp } from '@tessamp/unplugin';
import { minify_sync } from 'terser';
import { expect, test } from 'vitest';

const rewrite = (code, id = '/app/src/main.js') =>
  tessamp.raw({ root: '/app' }, { framework: 'rollup' }).transform.handler(code, id);

/** The kernel that a rewritten script launches. */
function launched(code) {
  let kernel;
  new Function('parallelForEach', rewrite(code).code)((_, given) => (kernel = given));
  return kernel;
}

function refusalIn(code) {
  try {
    new KernelCache().resolve(launched(code), 1);
  } catch (error) {
    return error;
  }
}

test('a module without kernels is left alone', () => {
  expect(rewrite("import { extent } from 'tessamp'; [1].map((x) => extent(x));")).toBeUndefined();
});

test('a byte-order mark and CRLF change no position', () => {
  const code = '\n\nconst gain = 1;\nparallelForEach(0, (i) => {\n  gain++;\n});\n';
  const { location, message } = refusalIn(code);
  expect(message).toMatch(/cannot assign to a capture/);
  expect(location).toEqual({ file: 'src/main.js', line: 5, column: 3, excerpt: 'gain++;\n^^^^' });
  expect(refusalIn(`\ufeff${code.replaceAll('\n', '\r\n')}`).location).toEqual(location);
});

test('recursion through declarations is refused by the compiler', () => {
  const code =
    'parallelForEach(0, ([i]) => even(i)); function even(n) { return n ? odd(n - 1) : 1; } function odd(n) { return n ? even(n - 1) : 0; }';
  expect(refusalIn(code).message).toMatch(/recursive/);
});

test('the operations given to algorithms get lists', () => {
  const { code } = rewrite("import * as all from '@tessamp/algorithms'; const k = 2; all.map(a, b, (x) => x * k);");
  expect(code).toContain('() => [[k]])');
});

test("a file's name stays text", () => {
  const name = "src/it's `a` */ ${name}\n.js";
  let kernel;
  new Function('parallelForEach', rewrite('parallelForEach(0, (i) => Math.random());', `/app/${name}`).code)(
    (_, given) => (kernel = given),
  );
  expect(() => new KernelCache().resolve(kernel, 1)).toThrow(`${name}:1:27`);
});

test('TypeScript that is more than types is refused with its place', () => {
  expect(() => rewrite('\nparallelForEach(0, () => { enum E { A } });', '/app/a.ts')).toThrow(
    /a\.ts:2: a kernel cannot use/,
  );
});

test.each([
  [
    'App.vue?vue&type=script&lang.ts',
    "import { extent } from 'tessamp'; const n: number = <number>1; export default {};",
  ],
  ['App.vue?vue&type=script&setup=true&lang.tsx', 'export const view = (n: number) => <b>{label(n)}</b>; // tessamp'],
  ['lazy.js', "import defer * as amp from 'tessamp'; import source code from './a.wasm'; amp.use(code);"],
  [
    'flow.js',
    "// @flow\nimport type { Extent } from 'tessamp'; export opaque type Id = string; const a: ?Id = (null: any);",
  ],
  ['future.js', "import { extent } from 'tessamp'; export const a = 1 |> extent(%);"],
  ['twice.ts', "import { A } from 'tessamp'; export class A {} export let b; let b;"],
  ['host.js', 'const url = "/"; export const load = async () => fetch(url); export const name = (n) => `${url}${n}`;'],
  ['closed.js', 'export const twice = (x) => 2 * x; export class Point { x = 0; }'],
  ['more.ts', 'const k = 1; export function f() { enum E { A } return E.A + k; }'],
])('%s is left alone', (id, code) => expect(rewrite(code, `/app/${id}`)).toBeUndefined());

test.each([
  ['App.vue?vue&type=script&lang.ts', 'const k: number = 2; parallelForEach(0, (i: Index<1>) => k as number);'],
  ['lazy.js', "import defer * as m from 'm'; import source s from 's'; const k = 2; parallelForEach(0, (i) => k);"],
  ['flow.js', '// @flow\nconst k: ?number = 2; parallelForEach(0, (i: Index<1>): number => k);'],
])('a kernel in %s gets its list', (id, code) => expect(rewrite(code, `/app/${id}`).code).toContain('() => [[k]])'));

test('shared code works on the host as it did', () => {
  const code = `
    exports.early = twice(2);
    var k = 3;
    function twice(x) { return x * (k ?? 2); }
    function Legacy(x) { this.x = x * k }
    const arrow = (x, y) => twice(x) + y, table = { entry: function (x) { return x + k; } };
    class Point { #x = k; y = k
      get x() { return this.#x } z = k}
    exports.shared = { twice, Legacy, arrow, table, Point };`;
  const observe = (text) => {
    const exports = {};
    new Function('exports', text)(exports);
    const { twice, Legacy, arrow, table, Point } = exports.shared;
    const shapes = [twice, arrow, table.entry, Point].map((f) => [f.name, f.length, Reflect.ownKeys({ ...f })]);
    return [
      exports.early,
      shapes,
      arrow(1, 2),
      table.entry(1),
      { ...new Legacy(2) },
      { ...new Point() },
      new Point().x,
    ];
  };
  expect(observe(rewrite(code).code)).toEqual(observe(code));
});

test('a class reads only the outer names that the kernel reaches', () => {
  const code = `
    class Job { size() { return 1; } later() { return LATE + missing.member; } }
    const job = new Job();
    parallelForEach(0, () => job.size());
    const LATE = 1;`;
  const compile = (_, kernel) => expect(new KernelCache().resolve(kernel, 1).kernel.rank).toBe(1);
  new Function('parallelForEach', rewrite(code).code)(compile);
});

test.each([
  ['terser', (code) => minify_sync(code, { module: true, compress: { passes: 3 } }).code],
  ['swc', (code) => minifySync(code, { module: true, compress: true, mangle: true }).code],
])('%s may inline and drop shared code', (_, minify) => {
  const { code } = rewrite(`
    let k = seed();
    export function once(x) { return x * k; }
    export function unused(x) { return x * k + 13571; }
    export class Unused { of(x) { return x * k + 13572; } }`);
  const built = minify(`${code.replaceAll(/^\s*export/gm, '')}; see(once(seed()));`);
  expect(built).not.toMatch(/1357\d/);
  new Function('seed', 'see', `(() => { ${built} })()`)(
    () => 3,
    (result) => expect(result).toBe(9),
  );
  expect(() => parse(built, { sourceType: 'module' })).not.toThrow();
});
