import * as babel from '@babel/core';
import * as swc from '@swc/core';
import * as esbuild from 'esbuild';
import { minify_sync } from 'terser';
import { arrayView, kernelFunction } from 'tessamp';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { agrees, compileError, run, runAsJavaScript, verbatim } from './harness.js';

const SHAPES = `
  class Point {
    x = 0; y; weight = this.x + 2;
    static ORIGIN = new Point(0, 0);
    static SCALE = 3;
    constructor(x, y = 1) { this.x = x; this.y = y; }
    static diagonal(k) { return new this(k, k * Point.SCALE); }
    static get unit() { return new Point(1, 1); }
    plus({ x, y }) { return new Point(this.x + x, this.y + y); }
    mirrored() { return new this.constructor(this.y, this.x); }
    shift(k) { this.x += k; return this; }
    get norm() { return Math.abs(this.x) + Math.abs(this.y) * this.weight; }
    set norm(n) { this.x = n; this.y = 0; }
    toString() { return \`(\${this.x})\`; }
  }
  class Heavy extends Point {
    weight = 7;
    get norm() { return super.norm + 100; }
    plus(other) { return super.plus(other).shift(1); }
    static diagonal(k) { return super.diagonal(k + 1); }
  }
  class Tagged extends Heavy {
    constructor(k) { super(k, -k); this.tag = new.target === Tagged ? k & 3 : 9; }
  }`;

const USES = {
  'fields, defaults and getters': 'return new Point(i).norm + new Point(i, -i).weight;',
  'methods that make instances': 'return new Point(i, 2).plus(Point.ORIGIN).plus(Point.unit).mirrored().x;',
  'a method that changes its object':
    'const p = new Point(1), q = p; for (let k = 0; k < i; k++) q.shift(k); return p.x;',
  'a method that changes an element chosen at run time':
    'const ps = [new Point(1), new Heavy(2), new Point(3)]; for (let k = 0; k < i; k++) ps[k % 3].shift(k); return ps[0].x + ps[1].x * 100 + ps[2].x * 10000;',
  'a setter': 'const p = new Point(3, 4); if (i & 1) p.norm = i; p.norm++; return p.x * 10 + p.y;',
  'static members, inherited too': 'return Point.diagonal(i).norm * 1000 + Tagged.diagonal(i).y + Heavy.SCALE;',
  'super and new.target': 'const t = new Tagged(i); return t.plus(t).x + t.norm * 10 + t.tag;',
  'an instance carried round a loop':
    'let p = Point.ORIGIN; for (let k = 0; k < i; k++) p = p.plus(new Point(k)); return p.norm;',
  'a class that a branch decides': `
    const p = i % 3 ? (i & 1 ? new Heavy(i, 2) : new Point(2, i)) : new Tagged(i);
    return p.plus(p).x + p.norm * 10 + (p instanceof Heavy) * 10000 + (p.constructor === Point) * 20000;`,
  'a class as a value': 'const Type = i & 1 ? Heavy : Point; return new Type(i).norm + (typeof Type === "function");',
  spread: 'const copy = { ...new Heavy(i) }; return copy.weight + (copy.norm ?? 50) + (copy instanceof Point);',
};

const program = (body, isLocal = false) =>
  isLocal
    ? `(out) => () => [[out], ([i]) => { ${SHAPES} out.set(i, (() => { ${body} })()); }]`
    : `(out) => { ${SHAPES} return () => [[out, Point, Heavy, Tagged], ([i]) => out.set(i, (() => { ${body} })())]; }`;

function check(make) {
  expect(run('i32', 12, make)).toEqual(runAsJavaScript('i32', 12, make));
}

describe.each([
  ['captured', false],
  ['declared in the kernel', true],
])('a class that is %s', (_, isLocal) => {
  test.each(Object.entries(USES))('%s', (__, body) => check(verbatim(program(body, isLocal))));
});

describe('after a build', () => {
  const withEsbuild = (options) => (code) => esbuild.transformSync(code, options).code;
  const withTsc = (compilerOptions) => (code) => ts.transpileModule(code, { compilerOptions }).outputText;
  const withTerser = (code) => minify_sync(code, { toplevel: true, compress: { passes: 2 } }).code;
  const withBabel = (code) =>
    babel.transformSync(code, { configFile: false, presets: [['@babel/preset-env', { targets: { chrome: 70 } }]] })
      .code;
  const withSwc = (code) => swc.transformSync(code, { swcrc: false, jsc: { target: 'es2018' } }).code;
  const TOOLS = {
    'tsc to ES2018': withTsc({ target: 'es2018' }),
    'tsc, defining fields': withTsc({ target: 'es2018', useDefineForClassFields: true }),
    Babel: withBabel,
    'Babel and terser': (code) => withTerser(withBabel(code)),
    swc: withSwc,
    'swc, minified': (code) => swc.minifySync(withSwc(code), { toplevel: true, compress: true, mangle: true }).code,
    'esbuild with keepNames': withEsbuild({ keepNames: true }),
    'esbuild to ES2018, minified': withEsbuild({ target: 'es2018', minify: true, keepNames: true, format: 'iife' }),
    terser: withTerser,
  };
  const everything = `return ${Object.values(USES)
    .map((body) => `(() => { ${body} })()`)
    .join(' + ')};`;
  const listed = `(out) => {
    class Point { x = 1; y = 2; }
    const gain = { value: out.extent[0] };
    const Box = kernelFunction(() => [[Point, gain], class Box {
      corner = new Point(); static SIDES = 4; area(k) { return this.corner.y * gain.value * k + Box.SIDES; }
    }]);
    return () => [[out, Box], ([i]) => out.set(i, new Box().area(i))];
  }`;

  test.each(Object.keys(TOOLS))('by %s', (name) => {
    for (const text of [program(everything), program(everything, true), listed])
      new Function('check', 'kernelFunction', TOOLS[name](`check(${text});`))(check, kernelFunction);
  });

  test.each(['tsc to ES2018', 'Babel', 'swc'])('by %s, private members name their remedy', (name) => {
    const text =
      'class A { #x = 1; #f() { return this.#x; } g() { return this.#f(); } } see(() => [[A], () => new A().g()]);';
    const see = (kernel) => expect(compileError(kernel).message).toMatch(/ES2022 or later, or use the build plugin/);
    new Function('see', TOOLS[name](text))(see);
  });
});

test('private members belong to their class', () => {
  const text = `
    class A { #n = 1; static #k = 5; #twice() { return 2 * this.#n; } get #next() { return this.#n + A.#k; }
      bump(k) { this.#n += k; return this.#twice() + this.#next; } static has(o) { return #n in o; } }
    class B extends A { #n = 100; own() { return this.#n++; } }
    const b = new B();
    return b.bump(i) + b.own() * 100 + b.own() + A.has(b) + A.has({}) + Object.keys({ ...b }).length;`;
  agrees(verbatim(`(i) => { ${text} }`));
});

test('a local class sees the variables around it, and has static blocks and state', () => {
  agrees(
    verbatim(`(i) => {
      const scaled = (Base) => class extends Base { value() { return super.value() * i; } };
      class Counter { static made; static { this.made = i; } id = Counter.made++; value() { return this.id; } }
      let sum = 0;
      for (let k = 0; k < 3; k++) sum += new Counter().value();
      return sum + new (scaled(scaled(Counter)))().value() + Counter.made;
    }`),
  );
});

describe('a captured instance', () => {
  const { Leaf, Group, Anonymous } = verbatim(`(() => {
    class Leaf { #hidden = 4; constructor(n) { this.n = n; } get shown() { return this.#hidden; }
      size(k) { return this.n * k + this.shown; } peek() { return this.#hidden; } }
    class Group { constructor(...parts) { this.parts = parts; } size(k) { return this.parts.reduce((s, p) => s + p.size(k), 1); } }
    const Anonymous = class { constructor(n) { this.n = n; } next() { return new Anonymous(this.n + 1); } };
    return { Leaf, Group, Anonymous };
  })()`);
  const using = (thing, text) => (out) =>
    verbatim(`() => [[out, thing, Leaf], ([i]) => out.set(i, ${text})]`, { out, thing, Leaf });

  test('has methods, getters and a class, at any depth', () => {
    check(using(new Group(new Leaf(2), new Group(new Leaf(3), new Leaf(5))), 'thing.size(i)'));
    check(using(new Anonymous(3), 'thing.next().next().n * i'));
  });

  test('is read again at each launch, with its class', () => {
    class Twice extends Leaf {
      size(k) {
        return 2 * super.size(k);
      }
    }
    const leaf = new Leaf(2);
    const launch = (thing) => check(using(thing, 'thing.size(i) + (thing instanceof Leaf) * 1000'));
    for (const thing of [leaf, new Twice(2), new Group(leaf), { size: (k) => -k }, leaf]) launch(thing);
    leaf.n = 9;
    launch(leaf);
    leaf.size = (k) => k;
    launch(leaf);
  });

  test('has the method that was patched in, and two classes of one text stay apart', () => {
    const make = verbatim('() => class A { f() { return 1; } g() { return 2; } }');
    const [A, B] = [make(), make()];
    const launch = (First, Second) =>
      check((out) => () => [
        [out, First, Second],
        ([i]) => out.set(i, new First().f() + (new First() instanceof Second) * 10),
      ]);
    launch(A, A);
    launch(A, B);
    A.prototype.f = A.prototype.g;
    launch(A, B);
    launch(B, B);
  });

  test.each([
    ['thing.peek()', /private field.*public getter/s],
    ['(thing.n = 1)', /read-only/],
    ['(Leaf.count = 1)', /captured class/],
    ['Leaf(1)', /Write `new`/],
    ['new (function () {})()', /Expected a class after `new`/],
    ['(new Leaf(1).shown = 2)', /getter and no setter/],
    ['new (class { constructor() { return {}; } })()', /cannot return another object/],
    ['new (class { f() { return this.f(); } })().f()', /recursive/],
  ])('refuses %s', (text, message) =>
    expect(compileError(using(new Leaf(1), text)(arrayView(new Int32Array(4)))).message).toMatch(message),
  );
});

test("a class's outer names are never taken from the kernel's list", () => {
  const Line = verbatim('class Line { start = new Point(); }');
  const { message } = compileError(verbatim('() => [[Line, Point], () => new Line()]', { Line, Point: class {} }));
  expect(message).toMatch(/`Point` is not in the capture list of the class `Line`.*\(\(\) => \[\[Point\], class/s);
});
