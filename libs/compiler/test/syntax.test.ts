import { readdirSync, readFileSync } from 'node:fs';
import { parseExpressionAt } from 'acorn';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExpression } from '../src/syntax/parser.js';

function byAcorn(text: string) {
  const lenient = { checkPrivateFields: false, allowSuperOutsideMethod: true, allowImportExportEverywhere: true };
  return parseExpressionAt(text, 0, { ecmaVersion: 'latest', ...lenient });
}

/** Comparing texts is many times as fast as `toEqual`. The compiler has no use for `directive`. */
function spelled(tree: unknown): string {
  return JSON.stringify(tree, (key, value) => {
    if (key === 'directive') return undefined;
    if (typeof value === 'bigint' || value instanceof RegExp || value === Infinity) return `${typeof value} ${value}`;
    if (!value || typeof value !== 'object' || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

function expectAcornsTree(text: string) {
  expect(spelled(parseExpression(text)), text.slice(0, 200)).toBe(spelled(byAcorn(text)));
}

test.each([
  'a ** b ** -c; (-a) ** b; a - b - c * d % e << f >>> g < h == i & j ^ k | l && m || n; a ?? b ?? (c || d)',
  'a ? b : c ? (d, e) : f = g; a?.5:1; a?.b.c?.[d]?.(e); (a?.b).c; a ||= b &&= c ??= d >>>= e **= 2',
  'a\n++\nb; a++ + ++b - -c; a\n(b)\n[c]; x = () => {}\n(y); x = () => {}\n[y]; x = () => {}\n+1; x = (() => {})()',
  'return\n1; return /* \n */ 2; return /* */ 3; l: for (;;) { break\nl; continue l } do a; while (b) c',
  'a / b / c; a /= /=/g; if (a) /[/]\\//.test(b); {} /b/; (a) / 2; a++ / 2; x = {} / 2; x = /"/; x = /`/',
  '0, 0.5, .5, 5., 5.e3, 1e-7, 1E+400, 0xFf, 0Xe+1, 0o17, 0b11, 017, 089, 09.5, 1_000.0_1, 0x1_fn, 12n, 1..x, 1.5.x',
  String.raw`'\b\f\n\r\t\v\0\'"\\\x41\u0041\u{1F600}\101\08\477\9\q', "\"'", 'a${'\\\r\n'}b'`,
  '`a${b}c${{ d: `e${f}` }.d}$\\${}\\``; tag`\r\n${a}`.b``; `${a}/*${b}*/${c}"`',
  String.raw`é + 𠮷 + \u0061b + \u{62} + $_${'\u00a0'}+${'\ufeff'}a${'\u2028'}b`,
  'a <!-- b\n--> c\na --> b // d\n/* /* */',
  'var [a, , b = 1, ...[c]] = d, { e, f = 2, g: { h }, [i]: j = 3, ...k } = l; [a, b.c] = [b, a]; ({ a, b = 1 } = c)',
  '(a, b = 1, { c }, ...[d]) => a; a => b => c; (a,) => ({}); async a => await a; async (a) => {}; async(a); async\na => a',
  '({ a, b: 1, 2: c, "d": e, [f]: g, h() {}, get i() {}, set i(v) {}, async *j() {}, get, set: 1, async() {}, ...k, if: 1 })',
  'class A extends (b, c).d { static a = 1; #b; c\n*d() {} static { e } static static() {} get\nf() {} async\ng() {} ; static; get = 1; "constructor"() { super(#b in this, super.x) } static async *#h() {} }',
  'new a; new a.b[c](d).e; new new a()(); new (a())(); new.target; import(a); import(a, b); import.meta.url',
  'for (a in b); for (var a = ("b" in c), d; ; ); for (const [a] of b); for ([a.b] of c); for (let in a); for (let of of of);',
  'let\na; let = 1; let [b] = c; let in d; yield = await; of: get; using; using\nx; { using y = z }',
  'function* f() { yield; yield\na; yield* a; (yield) ? yield a : [yield, 1]; () => yield_ } async function g() { for await (a of b) await -c; await using d = e }',
  'switch (a) { case b ? c : d: e; default: case 1: {} } try {} catch {} finally {} try {} catch ({ a = 1 }) {} with (a) debugger; throw a',
  'if (a) if (b) c; else d; typeof void delete a.b; !~+a; true.x; null; a.class.new; ((a, b)); (a) + (b)',
])('reads %s', (body) => expectAcornsTree(`function () {${body}\n}`));

test('reads the front end itself, as written and as minified', () => {
  const folder = new URL('../src/frontend/', import.meta.url);
  const files = readdirSync(folder).filter((name) => name.endsWith('.ts'));
  expect(files.length).toBeGreaterThan(20);
  for (const [k, name] of files.entries()) {
    const source = readFileSync(new URL(name, folder), 'utf8');
    expectAcornsTree(`() => {${transformSync(source, { loader: 'ts', format: 'cjs', minify: k % 2 === 0 }).code}}`);
  }
});

test('agrees with acorn on any run of tokens that is valid, and ends on any that is not', () => {
  const words =
    'a a b 1 "s" `t` /r/ \n \n ; , . ?. ? : = => () (a) [] [a] {} {a} ++ - * ** / in of let async await yield';
  const token = fc.constantFrom(...`${words} new get static class function return if(a) else do while(a)`.split(' '));
  const frames = ['function () {@}', 'async function* () {@}', 'function () {for (@);}', 'class {@}', '() => ({@})'];
  let valid = 0;
  fc.assert(
    fc.property(fc.constantFrom(...frames), fc.array(token, { minLength: 2, maxLength: 6 }), (frame, tokens) => {
      const text = frame.replace('@', tokens.join(' '));
      const attempt = (parse: (text: string) => unknown) => {
        try {
          return parse(text);
        } catch (error) {
          if (error instanceof SyntaxError) return undefined;
          throw error;
        }
      };
      // The engine decides what is valid, as it does for a kernel.
      if (!attempt(() => new Function(`(${text})`)) || !attempt(byAcorn)) return void attempt(parseExpression);
      valid++;
      expectAcornsTree(text);
    }),
    { numRuns: 10_000 },
  );
  expect(valid).toBeGreaterThan(200);
});
