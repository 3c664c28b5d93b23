import { KernelCache } from '@tessamp/compiler';
import { tessamp } from '@tessamp/unplugin';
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
