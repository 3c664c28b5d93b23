// Kernels from JavaScript's grammar, with no care for what the kernel language has. A few names are used everywhere, so
// they shadow, hoist and alias. A name's first letter says what it usually holds, which lets many of these compile.
// Numbers stay small multiples of 1/4, which no width rounds, so one that does compile must give what JavaScript gives.
import type { Dice } from '../dice.js';
import type { Program } from './program.js';

/**
 * A number, an object or an instance with numbers `a` and `b`, a pair of numbers, a function, a box `{ o, t }`, perhaps nothing, a view of
 * the work-item's own, an index into one, or a local typed array.
 */
const KINDS = ['n', 'o', 't', 'f', 'b', 'm', 'w', 'i', 'a'] as const;
type Kind = (typeof KINDS)[number];

/** Declared either in the kernel or outside it. */
const CLASSES = `class P {
  b = 2; static K = 5;
  constructor(a, b) { this.a = a; if (b !== undefined) this.b = b; }
  static of(n) { return new this(n, P.K); }
  get both() { return this.a ^ this.b; }
  set both(n) { this.a = this.b = n; }
  mix(n) { return this.a & n; }
  swapped() { return new this.constructor(this.b, this.a); }
  bump(n) { this.a ^= n; return this; }
}
class Q extends P { mix(n) { return super.mix(n) ^ this.both; } get both() { return super.both ^ 1; } set both(n) { this.b = n; } }`;

/** Lists that are long enough to be sent as tables. */
const LISTS = `const listOf = (make) => Array.from({ length: 20 }, (_, k) => make(k));
const rows = listOf((k) => ({ a: k & 7, b: (k * 3 - 9) / 4, t: [k, 3], more: [1, 2, k].slice(k & 3), m: k % 3 ? null : { a: k, b: 1 } }));
const things = listOf((k) => (k % 3 ? new P(k, 1) : new Q(2, k))), numbers = listOf((k) => (k - 4) / 2);`;

/** Expressions and statements that the kernel language lacks or seldom meets. Each `#` is any expression. */
export const ODD_EXPRESSIONS: readonly string[] = `
  undefined; null; true; 'a'; '1'; 'f32'; \`b\`; \`\${#}\`; 1n; /a/; this; arguments; new.target; globalThis; []; ({}); [, #]
  ; (typeof #); (void #); (delete #.a); ('a' in #); (# instanceof Object); (class {}); (async () => #); #\`a\`; new (#)(#)
  ; (function* () { yield #; }); ({ get a() { return #; } }); ({ __proto__: # }); ({ [#]: # }); ({ 0: #, length: 1 })
  ; ({ ...# }); [...#]; #.length; #.constructor; #.toString; #['0']; #['01']; #[-1]; #[2]; #[#]; #?.[#]; #?.(#); #.c; #(...#)
  ; #.map(#); #.reduce(#); #.at(#); #.some(#); #.concat(#); Array.from(#); new P(#); (# instanceof P); #.both; #.mix(#); rows[#]; #.call(#); (# == #); (# === #); (# < #); (#.c = #); (#[#] = #); (#.length = #); Math; Math.max(...#); Number(#)
  ; Math.min(#, #); Number.isInteger(#); Int32Array.of(#, #); new Int32Array(#); new Uint8Array(2).fill(#); (typeof # === 'object')`
  .split(/\s*;\s(?!\})/)
  .map((text) => text.trim());

export const ODD_STATEMENTS: readonly string[] = [
  ...[';', 'debugger;', 'throw #;', 'try { #; } finally { #; }', 'class C {}', 'for (const key in #) #;', 'return #;'],
  ...['for (const each of #) #;', 'for ([n0, n1] of #);', '[n0 = #, ...t0] = #;', '({ a: n0 = #, ...o0 } = #);'],
  ...['{ const [[p], { q }] = #; }', '{ const {} = #; }', '{ const [] = #; }', 'switch (#) { case #: default: }'],
];

interface Place {
  readonly dice: Dice;
  /** How often an expression is odd, or of the wrong kind. */
  readonly oddness: number;
  readonly depth: number;
  readonly jumps: readonly string[];
  /** The functions that may be called. Each calls only those before it, unless assignments make a cycle. */
  readonly functions: number;
  /** What the innermost block has declared. */
  readonly declared: Set<string>;
  readonly leave: string;
}

function nameOf({ dice }: Place, kind: Kind): string {
  return kind === 'n' ? dice.pick(['n0', 'n1', 'n2', 'v']) : kind === 'b' ? 'b0' : `${kind}${dice.below(2)}`;
}

function odd(place: Place, forms: readonly string[], depth: number): string {
  return place.dice.pick(forms).replaceAll('#', () => `(${value(place, place.dice.pick(KINDS), depth)})`);
}

function value(place: Place, kind: Kind, depth: number = 2): string {
  const { dice, oddness, functions } = place;
  const of = (other: Kind = kind): string => value(place, other, depth - 1);
  const test = (): string => of(dice.pick(['n', 'n', 'n', 'm']));
  const deep = depth > 0 ? 1 : 0;
  const only = (...kinds: Kind[]): number => (kinds.includes(kind) ? deep : 0);
  const name = (): string =>
    kind !== 'f' ? nameOf(place, kind) : functions ? `f${dice.below(functions)}` : 'Math.max';
  return dice.part(kind, () =>
    dice.choose({
      name: [8, name],
      made: [depth >= 0 && 14, () => made(place, kind, depth, of)],
      conditional: [3 * deep, () => `(${test()} ? ${of()} : ${of()})`],
      assigned: [
        2 * deep,
        () => `(${target(place, kind, depth - 1)} ${dice.pick(['=', '=', '||=', '&&=', '??='])} ${of()})`,
      ],
      sequence: [deep, () => `(${of(dice.pick(KINDS))}, ${of()})`],
      logical: [deep, () => `(${of()} ${dice.pick(['&&', '||'])} ${of()})`],
      passed: [
        deep,
        () => dice.pick(['((p) => p)(#)', '[#][0]', '({ p: # }).p', '((...p) => p[0])(#)']).replace('#', of()),
      ],
      picked: [deep / 2, () => `[${of()}, ${of()}][${of('n')} & 1]`],
      unboxed: [3 * only('o', 't'), () => `${of('b')}.${kind}`],
      present: [only('o'), () => `(${of('m')} ${dice.pick(['??', '||'])} ${of()})`],
      odd: [40 * oddness * deep, () => odd(place, ODD_EXPRESSIONS, depth - 1)],
      wrong: [20 * oddness * deep, () => of(dice.pick(KINDS))],
    }),
  );
}

const TUPLES = [
  ...['#t.map((p, k) => p ^ k ^ #n)', '#t.map(#f)', '#t.reverse()', '#t.slice(1).concat(#n)', 'Array(2).fill(#n)'],
  ...['Array.from({ length: 2 }, (_, k) => k + 1)', 'Array.from(#a)', 'rows[#n & 15].t.slice()'],
];
const PERHAPS = ['rows[#n & 15].m', 'rows.find((p) => p.a === (#n & 15))', '[#o, #o].at(#n & 3)', 'things.at(#n & 31)'];
const OF_INSTANCES = [
  ...['(#o.both ?? #n)', '(#o.mix?.(#n) ?? 1)', '(#o instanceof Q)', '(#m instanceof P)', 'things[#n & 15].mix(#n)'],
  ...['((p) => (p.both = #n, p.a ^ p.b))(x & 1 ? new P(1) : new Q(3))', '(things[#n & 3] === things[#n & 3])'],
];
const OF_SEQUENCES = [
  ...['#t.reduce((p, q) => p ^ q)', '#a.reduceRight((p, q, k) => (p + q + k) & 63, 1)', '(#t.at(#n % 4) ?? 3)'],
  ...['#t.some((p) => p < #n)', '#a.every((p) => #n)', '#t.indexOf(#n)', '#t.findLastIndex(#f)', 'numbers[#n & 15]'],
  ...['(#t.forEach((p) => { n0 ^= p; }), n0)', 'rows.findIndex((p) => p.b > #n)', 'numbers.includes(#n)'],
  ...['rows[#n & 15].more.reduce((p, q) => p + q, 0)', 'things.reduce((p, q) => p ^ q.mix(#n), 0)'],
];

function made(place: Place, kind: Kind, depth: number, of: (kind: Kind) => string): string {
  const { dice } = place;
  const fill = (...forms: string[]): string => dice.pick(forms).replace(/#(\w)/g, (_, other: Kind) => of(other));
  switch (kind) {
    case 'o':
      return fill(
        '({ a: #n, b: #n })',
        '({ b: #n, a: #n })',
        '({ ...#o })',
        '({ a: 1, ...#o, b: #n })',
        "({ ['a']: #n, b: 2 })",
        dice.pick([
          'new P(#n)',
          'new Q(#n, #n)',
          'Q.of(#n).swapped()',
          'things[#n & 15].swapped()',
          'new P(#n).bump(#n)',
        ]),
        dice.pick([
          'rows[#n & 15]',
          'things[#n & 15]',
          'Object.assign(new Q(1), #o)',
          '[#o, #o].reduce((p, q) => (q.a ? q : p))',
        ]),
      );
    case 't':
      return fill('[#n, #n]', '[#n, #n]', '[...#t]', '[#n, #n]', '[#t[1], #n]', dice.pick(TUPLES));
    case 'b':
      return fill('({ o: #o, t: #t })', '({ ...#b })', '({ ...#b, o: #o })');
    case 'm':
      return fill('undefined', 'null', '#o', '#o', '(x & 2 ? #o : null)', dice.pick(PERHAPS));
    case 'w':
      return fill(
        'own.project(x).project(#n & 1)',
        'other.project(x)',
        '#w.section(extent(2))',
        'other.project(x).section(index(#n & 1))',
      );
    case 'i':
      return fill('index(1)', 'index(#n & 1)', '#i.add(1).mod(2)', 'index(#i[0] ^ 1)');
    case 'a':
      return fill(
        'new Int8Array(2)',
        'Int8Array.of(#n, #n)',
        'new Float32Array(#t)',
        '#a.fill(#n)',
        dice.pick(['#a.map((p) => #n)', '#a.reverse()']),
      );
    case 'f':
      return `(${dice.pick(['# => ', '# => ', 'function # ']).replace('#', parameters(place, depth))}${functionBody(place, depth)})`;
  }
  return dice.choose({
    leaf: [6, () => fill('0', '1', '2', '7', 'x', '(x & 1)', '(x >> 1)', 'data.get(x)', 'config.a')],
    operator: [
      6,
      () => fill('((#n + #n) & 63)', '(#n ^ #n)', '(#n & #n)', '(#n < #n)', '(+#n === +#n)', '(#n != #n)', '(!#n)'),
    ],
    member: [
      6,
      () => fill('#o.a', '#o.b', "#o['b']", '#t[0]', '#t[1]', '#t[#n & 1]', '(#m?.a ?? #n)', 'config.list[#n & 1]'),
    ],
    real: [
      3,
      () =>
        fill('0.5', '(-2.25)', 'reals.get(x)', 'config.real', 'f32(#n)', 'f64(#n)', '(Math.trunc(#n) / 4)', '(-#n)'),
    ],
    rounded: [
      2,
      () =>
        `Math.${dice.pick(['floor', 'ceil', 'round', 'trunc'])}(${fill('#n', '#n / 3', '#n / (-2)', '(#n & 7) * #n / 8')})`,
    ],
    sum: [
      3,
      () =>
        `Math.max(Math.min(${fill('#n + #n', '#n - #n', '(#n & 7) * #n + #n', 'Math.abs(#n)', '#n % 3')}, 99), -99)`,
    ],
    memory: [
      3,
      () => fill('#w.get(#i)', '#w.get(0)', '#w.extent[0]', '#a[#n & 1]', '#a[0]', '#i[0]', '(#w.set(#i, #n + 0), 1)'),
    ],
    identity: [0.3, () => fill('(#o === #o)', '(#m == null)', '(#m === undefined)', "(typeof #m === 'object')")],
    updated: [2, () => dice.pick(['(#++)', '(++#)', '(# ^= 5)']).replace('#', target(place, 'n', depth - 1))],
    compound: [1, () => `(${target(place, 'n', depth - 1)} ^= ${of('n')})`],
    call: [3, () => fill('#f(#n, #n)', '#f(...#t)', '#f?.(#n, #n)', '({ f: #f }).f(#n, #n)')],
    method: [0.3, () => fill('({ a: #n, f() { return this.a++ + this.a; } }).f()')],
    instance: [1, () => fill(...OF_INSTANCES)],
    sequence: [2, () => fill(...OF_SEQUENCES)],
    changed: [1, () => fill('((p, q) => (p.a = #n, q.a))(#o, #o)', '(({ a, b = 1 }, [p]) => a ^ b ^ p)(#o, #t)')],
  });
}

function target(place: Place, kind: Kind, depth: number): string {
  const of = (other: Kind): string => value(place, other, depth);
  return place.dice.choose({
    name: [3, () => nameOf(place, kind)],
    field: [kind === 'n' && 2, () => `${of('o')}.${place.dice.pick(['a', 'b'])}`],
    element: [kind === 'n', () => `${of('t')}[${place.dice.chance(0.3) ? `${of('n')} & 1` : place.dice.below(2)}]`],
    stored: [kind === 'n' && 0.7, () => `${of('a')}[${of('n')} & 1]`],
    boxed: [kind === 'o' || kind === 't', () => `${of('b')}.${kind}`],
  });
}

function parameters(place: Place, depth: number): string {
  const form = place.dice.pick(['(p0, p1)', '(v, p1)', '(p0, v)', '(...p0)', '(p0, p1, p2 = #)', '(p0, p1, v = #)']);
  return form.replace('#', () => value({ ...place, functions: 0 }, 'n', depth - 1));
}

function functionBody(outer: Place, depth: number): string {
  const place = { ...outer, functions: Math.max(outer.functions - 1, 0), jumps: [], leave: 'return n0;' };
  const body = depth > 0 && place.depth > 0 ? statements(place, 2) : '';
  return `{ ${body} return ${value(place, 'n', Math.min(depth, 1))}; }`;
}

function statements(outer: Place, most: number, declared: Set<string> = new Set()): string {
  const place = { ...outer, depth: outer.depth - 1, declared };
  return place.dice.list('statement', 1, most, () => statement(place)).join('\n');
}

function statement(place: Place): string {
  const { dice, jumps, declared, oddness } = place;
  const of = (kind: Kind, depth?: number): string => value(place, kind, depth);
  const anyKind = (): Kind => dice.pick([...KINDS, 'n', 'n', 'n', 'n', 'o', 'o', 'm']);
  const block = (...more: string[]): string => `{ ${statements({ ...place, jumps: [...more, ...jumps] }, 3)} }`;
  const nests = place.depth > 0 ? 1 : 0;
  const declare = (name: string, text: string): string => (declared.has(name) ? ';' : (declared.add(name), text));
  const shadow = (kind: Kind, name: string): string => {
    const initial = of(kind, 1);
    const isEarly = new RegExp(`\\b${name}\\b`).test(initial) && !dice.chance(oddness);
    return name === 'v' ? `var v = ${initial};` : isEarly ? `${initial};` : declare(name, `let ${name} = ${initial};`);
  };
  const patterns = [
    '[#n, #n] = @t;',
    '({ a: #n, b: #n = @n } = @o);',
    '({ o: #o, t: [#n] } = @b);',
    '[#n, ...#t] = [@n, ...@t];',
  ];
  const unpack = (): string =>
    dice
      .pick(patterns)
      .replace(/([#@])(\w)/g, (_, use: string, kind: Kind) => (use === '#' ? target(place, kind, 0) : of(kind, 1)));
  const cases = (): string => {
    const [tests, own] = [['case 0:', 'case 1:', 'default:', `case ${of('n', 1)}:`], new Set<string>()];
    const inner = { ...place, jumps: ['break;', ...jumps] };
    const one = (): string =>
      `${tests.splice(dice.below(tests.length), 1)} ${statements(inner, 2, own)} ${dice.pick(['', 'break;'])}`;
    return dice.list('case', 1, 3, one).join('\n');
  };
  const loop = (label: string): string => {
    const form = dice.pick([
      'for (let k = 0; k < 3; k++) #',
      'for (let k = 0; k < (x & 3); k++) #',
      'while (fuel-- > 0 && @n) #',
      'do # while (fuel-- > 0 && @n);',
      'for (let n1 = x; fuel-- > 0 && n1 < 5; n1++, @n) #',
      'for (let n1 = x, f0 = () => n1++; fuel-- > 0 && n1 < 5; n1++) #',
      'for (let n2 = x; fuel-- > 0 && n2 < 5; n2++) { # f1 = () => n2; if (@n) break; }',
      'for (let n2 of t0) #',
      'for (o0.a of @t) #',
      'for (let m0 of [@o, @o]) #',
      'for (let n2 of rows[@n & 15].more) #',
      'for (let [n1, n2] of @t.entries()) #',
      'for (const each of @t) { see(each); # }',
    ]);
    const body = (): string => block('break;', 'continue;', `break ${label};`, `continue ${label};`);
    return `${label}: ${form.replace(/#|@(\w)/g, (_, kind?: Kind) => (kind ? of(kind, 1) : body()))}`;
  };
  return dice.choose({
    observe: [4, () => `see(${of('n')});`],
    assign: [7, () => ((kind) => `${target(place, kind, 1)} = ${of(kind)};`)(anyKind())],
    effect: [1, () => `${of(anyKind())};`],
    shadow: [1, () => ((kind) => shadow(kind, nameOf(place, kind)))(anyKind())],
    hoisted: [0.3, () => declare('f1', `function f1${parameters(place, 1)} ${functionBody(place, 1)}`)],
    unpack: [1, unpack],
    jump: [2, () => `if (${of('n', 1)}) ${dice.pick([...jumps, place.leave])}`],
    if: [
      3 * nests,
      () => `if (${of(dice.pick(['n', 'n', 'm']), 1)}) ${block()}${dice.chance(0.4) ? ` else ${block()}` : ''}`,
    ],
    loop: [4 * nests, () => loop(dice.name('loop'))],
    label: [nests / 2, () => ((name) => `${name}: ${block(`break ${name};`)}`)(dice.name('out'))],
    switch: [nests, () => `switch (${of('n', 1)} & 3) {\n${cases()}\n}`],
    odd: [20 * oddness, () => odd(place, ODD_STATEMENTS, 1)],
  });
}

const INITIAL: Readonly<Record<string, readonly [value: string, observed?: string]>> = {
  n0: ['x', 'n0'],
  n1: ['1', 'n1'],
  n2: ['data.get(x)', 'n2'],
  v: ['3', 'v'],
  o0: ['{ a: x, b: 5 }', 'o0.a * 9 + o0.b'],
  o1: ['{ a: 6, b: x ^ 3 }', 'o1.a * 9 + o1.b'],
  t0: ['[x, 2]', 't0[0] * 9 + t0[1]'],
  t1: ['[4, x ^ 5]', 't1[0] * 9 + t1[1]'],
  b0: ['{ o: { a: 1, b: x }, t: [x, 3] }', 'b0.o.a * 9 + b0.o.b + b0.t[0] * 5 + b0.t[1]'],
  m0: ['undefined', 'm0?.a ?? 9'],
  m1: ['x & 4 ? null : { a: 2, b: x }', 'm1 ? m1.b : 9'],
  w0: ['own.project(x).project(0)', 'w0.get(1)'],
  w1: ['other.project(x)', 'w1.get(0)'],
  i0: ['index(0)', 'i0[0]'],
  i1: ['index(x & 1)', 'i1[0]'],
  a0: ['new Int8Array(2)', 'a0[0] * 9 + a0[1]'],
  a1: ['Float32Array.of(x, 0.5)', 'a1[0] * 9 + a1[1]'],
  f0: ['(p) => p ^ 1'],
  f1: ['(p, q) => p & q', 'f1(3, 6)'],
  fuel: ['6'],
};

export function writeScript(dice: Dice): Program {
  const [oddness, depth] = [dice.pick([0, 0, 0.01, 0.05, 0.3]), dice.pick([2, 3])];
  const body = statements({ dice, oddness, depth, jumps: [], functions: 2, declared: new Set(), leave: 'return;' }, 4);
  const used = Object.entries(INITIAL).filter(([name]) => new RegExp(`\\b${name}\\b`).test(body));
  const seen = used.flatMap(([, [, observed]]) => (observed && !dice.chance(0.3) ? [`see(${observed});`] : []));
  const isLocal = /\b[PQ]\b/.test(body) && dice.chance(0.3);
  const listed = [
    'out, data, config, own, other, reals, extent, index, f32, f64, rows, things, numbers',
    ...(isLocal ? [] : ['P, Q']),
  ];
  const source = `({ filled, extent, index, f32, f64 }) => {
    ${CLASSES}
    ${LISTS}
    const out = filled('i32', -1, 9), data = filled('u8', 2, 9), config = { a: 3, real: 1.5, list: [4, 1] };
    const own = filled('i8', 4, 9, 2, 2), other = filled('f32', -1, 9, 3), reals = filled('f32', 2, 9);
    return { domain: extent(9), kernel: () => [[${listed.join(', ')}], ([x]) => {
      ${isLocal ? CLASSES : ''}
      const see = (n) => out.set(x, (Math.imul(out.get(x), 31) + ((n * 4) | 0)) | 0);
      ${used.map(([name, [initial]]) => `${name === 'v' ? 'var' : 'let'} ${name} = ${initial};`).join('\n')}
      { ${body} }
      ${seen.join('\n')}
    }] };
  }`;
  return { source, launches: 1, dyadic: true, isJavaScript: true, refusals: [] };
}
