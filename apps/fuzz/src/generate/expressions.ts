// Expressions of each type, with the loads and indices in them. Each rounds or wraps its result explicitly, so it has
// JavaScript's value whatever width the compiler would choose.
import type { Options } from '../dice.js';
import { literal, pinned } from './literals.js';
import { type Dimension, type Memory, type Scope, type Type, typeOf, uniformPart } from './scope.js';

type Operand = (type?: Type) => string;

const COMPARISONS = ['<', '<=', '>', '>=', '===', '!==', '==', '!='];
const ROUNDINGS = ['floor', 'ceil', 'trunc', 'round'];
const UNARY_MATH = 'sin cos tan exp log log2 log10 asin acos atan sinh cosh tanh'.split(' ');

export function expression(scope: Scope, type: Type, depth: number = 2): string {
  const { dice } = scope;
  const operand: Operand = (other = type) => expression(scope, other, depth - 1);
  const variables = scope.variables.filter((variable) => variable.type === type);
  const mutable = variables.filter((variable) => variable.mutable);
  const callees = scope.callees.filter(({ result }) => result === type);
  const compound = depth > 0 ? 1 : 0;
  return dice.part(type, () =>
    dice.choose({
      literal: [1, () => pinned(type, literal(scope, type))],
      variable: [variables.length && 4, () => dice.among(variables).name],
      load: [depth >= 0 && readable(scope, type).length && 3, () => load(scope, type, depth - 1)],
      other: [type === 'any' && 3, () => expression(scope, dice.pick(scope.types), depth - 1)],
      operation: [type === 'bool' && depth >= 0 ? 24 : 14 * compound, () => operation(scope, type, operand)],
      conditional: [1.5 * compound, () => `(${condition(scope, depth - 1)} ? ${operand()} : ${operand()})`],
      logical: [
        type === 'bool' ? 6 * compound : compound / 3,
        () => `(${operand()} ${dice.pick(['&&', '||'])} ${operand()})`,
      ],
      assignment: [mutable.length && compound / 3, () => `(${dice.among(mutable).name} = ${operand()})`],
      call: [
        callees.length && 3 * compound,
        () => {
          const { name, parameters } = dice.among(callees);
          return `${name}(${parameters.map((parameter) => operand(parameter))})`;
        },
      ],
    }),
  );
}

/** What a branch tests: a boolean, or now and then a number. */
export function condition(scope: Scope, depth: number = 1): string {
  return expression(scope, scope.dice.chance(0.15) ? scope.dice.pick(scope.types) : 'bool', depth);
}

function operation(scope: Scope, type: Type, operand: Operand): string {
  const { dice, traits } = scope;
  if (type === 'bool') return dice.choose(tests(scope, operand));
  if (type === 'any') return `(${dice.choose(mixtures(scope, operand))})`;
  if (type === 'f64') return `(${dice.choose(floats(scope, type, operand))})`;
  if (type === 'f32') {
    if (traits.dyadic) return dice.choose(dyadics(scope, operand));
    return `f32(${dice.choose(floats(scope, type, operand))})`;
  }
  const wraps = type === 'i32' ? ['(# | 0)', 'i32(#)', '(# >> 0)', '(~~#)'] : ['(# >>> 0)', 'u32(#)'];
  return dice.pick(wraps).replace('#', `(${dice.choose(integers(scope, operand))})`);
}

/** Values that are right modulo 2^32, once truncated. */
function integers(scope: Scope, operand: Operand): Options<string> {
  const { dice, traits, types } = scope;
  const either = (): string => operand(dice.pick(['i32', 'i32', 'u32']));
  const divisor = (): string => (dice.chance(0.5) ? either() : literal(scope, 'i32'));
  const real = (): string => operand(dice.pick(types));
  const hasDoubles = types.includes('f64');
  return {
    sum: [6, () => `${either()} ${dice.pick(['+', '-'])} ${either()}`],
    bits: [5, () => `${either()} ${dice.pick(['&', '|', '^'])} ${either()}`],
    shift: [3, () => `${either()} ${dice.pick(['<<', '>>', '>>>'])} ${divisor()}`],
    scaled: [2, () => `${either()} * ${dice.pick([2, 3, 4, 31, 65537, '(-1)', '(-6)', 0])}`],
    product: [2, () => `${dice.pick(['Math.imul', 'Math.imul', 'mulHi', 'umulHi'])}(${either()}, ${either()})`],
    remainder: [3, () => `${either()} % ${divisor()}`],
    quotient: [3, () => `${dice.pick(['', 'Math.floor', 'Math.ceil', 'Math.trunc'])}(${either()} / ${divisor()})`],
    extreme: [3, () => `Math.${dice.pick(['min', 'max'])}(${either()}, ${either()})`],
    unary: [3, () => `${dice.pick(['-', '~', '+', 'Math.abs', 'Math.sign', 'Math.clz32', 'Math.round'])}(${either()})`],
    indexed: [1, () => `Math.imul(${position(scope)}, ${position(scope)})`],
    position: [3, () => position(scope)],
    boolean: [1, () => `${dice.pick(['+', 'Number', '-'])}(${operand('bool')})`],
    converted: [3, real],
    rounded: [1, () => `Math.${dice.pick(ROUNDINGS)}(${real()})`],
    root: [hasDoubles && 0.3, () => `Math.floor(Math.sqrt(${either()}))`],
    // Without the cast, a GPU may take a fraction of a small number as binary32.
    fraction: [
      hasDoubles && 0.3,
      () => `Math.${dice.pick(ROUNDINGS)}(${traits.dyadic ? 'f64' : ''}(${either()}) * 0.3)`,
    ],
    // NaN payloads are not specified, and neither is the sign of a GPU's zero.
    singleBits: [types.includes('f32') && !traits.dyadic && 0.5, () => `f32ToBits(${operand('f32')} || f32(1))`],
    doubleBits: [hasDoubles && 0.5, () => `f64${dice.pick(['High', 'Low'])}Bits(${operand('f64')} || f64(1))`],
  };
}

function floats(scope: Scope, type: 'f32' | 'f64', operand: Operand): Options<string> {
  const { dice, traits, types } = scope;
  const constant = (): string => {
    const captured = scope.variables.filter(({ name }) => name.startsWith(`${type}(`));
    return captured.length > 0 && dice.chance(0.4) ? dice.among(captured).name.slice(3) : literal(scope, type);
  };
  const pair = (between: string): string => {
    const both = [operand(), dice.chance(0.3) ? constant() : operand()];
    return (dice.chance(0.3) ? both.reverse() : both).join(between);
  };
  const integer = (): string => operand(dice.pick(['i32', 'u32']));
  const library = type === 'f32' ? 'fastMath' : 'preciseMath';
  // Adding zero drops the sign of a zero, which neither a GPU nor a whole number need keep.
  const plusZero = traits.dyadic || traits.loose ? ' + 0' : '';
  return {
    arithmetic: [10, () => pair(dice.pick([' + ', ' - ', ' * ', ' * ', ' / ']))],
    remainder: [0.1, () => pair(' % ')],
    extreme: [2, () => `Math.${dice.pick(['min', 'max'])}(${pair(', ')})`],
    unary: [
      4,
      () =>
        `${dice.pick(['-', 'Math.abs', 'Math.sign', 'Math.sqrt', 'Math.fround'].slice(0, type === 'f32' ? 5 : 4))}(${operand()})`,
    ],
    clamped: [
      2,
      () => `Math.${dice.pick(['min(Math.max', 'max(Math.min'])}(${operand()}, ${constant()}), ${constant()})`,
    ],
    rounded: [2, () => `Math.${dice.pick(ROUNDINGS)}(${operand()})`],
    converted: [4, () => `${type}(${operand(dice.pick(types))})${plusZero}`],
    mixed: [type === 'f64' && 2, () => `${operand()} ${dice.pick(['+', '-', '*', '/'])} ${integer()}`],
    bits: [0.5, () => (type === 'f32' ? `f32FromBits(${integer()})` : `f64FromBits(${integer()}, ${integer()})`)],
    library: [traits.library && 1, () => `${library}.${dice.pick(UNARY_MATH)}(${operand()})`],
  };
}

function dyadics({ dice }: Scope, operand: Operand): Options<string> {
  const clamped = (value: string): string => `Math.min(Math.max(${value}, -256), 256)`;
  return {
    unary: [2, () => `(${dice.pick(['-', 'Math.abs', 'Math.sign'])}(${operand()}))`],
    sum: [4, () => clamped(`${operand()} ${dice.pick(['+', '-'])} ${operand()}`)],
    product: [3, () => clamped(`Math.${dice.pick(ROUNDINGS)}(${operand()} * ${operand()}) * 0.25`)],
    extreme: [2, () => `Math.${dice.pick(['min', 'max'])}(${operand()}, ${operand()})`],
    converted: [3, () => `(f32(${operand(dice.pick(['i32', 'u32']))} % 1024 | 0) * 0.25)`],
  };
}

function tests(scope: Scope, operand: Operand): Options<string> {
  const { dice, types } = scope;
  const compare = (left: string, right: string): string => `(${left} ${dice.pick(COMPARISONS)} ${right})`;
  const integer = (): string => operand(dice.pick(['i32', 'u32']));
  const guard = (): string => {
    const limit = uniformPart(scope);
    const both = [dice.pick(scope.coordinates), dice.chance(0.2) ? expression(limit, 'i32', 0) : position(limit)];
    return dice.chance(0.3) ? compare(both[1]!, both[0]!) : compare(both[0]!, both[1]!);
  };
  return {
    same: [4, () => ((type: Type) => compare(operand(type), operand(type)))(dice.pick(types))],
    bit: [3, () => `((${integer()} & ${dice.pick([1, 2, 3, 4])}) ${dice.pick(['===', '!=='])} 0)`],
    signs: [1, () => compare(integer(), integer())],
    real: [0.5, () => compare(integer(), literal(scope, 'f64'))],
    positions: [3, () => compare(position(scope), position(scope))],
    guard: [scope.coordinates.length && 3, guard],
    not: [1, () => `(!${operand(dice.chance(0.3) ? dice.pick(types) : 'bool')})`],
    booleans: [0.5, () => `(${operand()} ${dice.pick(['===', '!=='])} ${operand()})`],
    kind: [
      0.7,
      () => `Number.${dice.pick(['isNaN', 'isFinite', 'isInteger', 'isSafeInteger'])}(${operand(dice.pick(types))})`,
    ],
  };
}

function mixtures({ dice, traits }: Scope, operand: Operand): Options<string> {
  const unary = ['-', '~', ...['abs', 'sign', 'sqrt', 'fround', 'clz32', ...ROUNDINGS].map((name) => `Math.${name}`)];
  const more = 'acosh asinh atanh cbrt expm1 log1p'.split(' ');
  return {
    arithmetic: [12, () => `${operand()} ${dice.pick(['+', '-', '*', '*', '/'])} ${operand()}`],
    remainder: [0.5, () => `${operand()} % ${operand()}`],
    bits: [3, () => `${operand()} ${dice.pick(['&', '|', '^', '<<', '>>', '>>>'])} ${operand()}`],
    square: [0.5, () => `${operand()} ** ${dice.pick([2, 3, 4, '(-1)'])}`],
    unary: [5, () => `${dice.pick(unary)}(${operand()})`],
    extreme: [2, () => `Math.${dice.pick(['min', 'max'])}(${operand()}, ${operand()})`],
    math: [traits.library && 1, () => `Math.${dice.pick([...UNARY_MATH, ...more])}(${operand()})`],
    binary: [traits.library && 0.4, () => `Math.${dice.pick(['atan2', 'hypot'])}(${operand()}, ${operand()})`],
    power: [traits.library && 0.3, () => `${operand()} ** ${operand('f32')}`],
  };
}

/** A small integer without side effects, as a stencil or a matrix product would compute. */
export function position(scope: Scope): string {
  const { dice } = scope;
  const small = scope.variables.filter((variable) => variable.small);
  const term = (): string => dice.among(small).name + dice.pick(['', '', '', '', '', ' * 2', ' * 3', ' * 4', ' * 64']);
  const offset = (): string => dice.pick(['', '', ' + 1', ' - 1', ' + 2', ' - 2', ' - 3', ' + 5']);
  return dice.part('position', () =>
    dice.choose({
      constant: [1, () => String(dice.below(9))],
      single: [small.length && 5, () => `(${term()}${offset()})`],
      double: [small.length && 3, () => `(${term()} ${dice.pick(['+', '+', '-'])} ${term()}${offset()})`],
    }),
  );
}

/** A position that follows the dimension's own coordinate, if it has one here. */
export function near(scope: Scope, { coordinate }: Dimension): string {
  const { dice } = scope;
  if (!coordinate || !scope.coordinates.includes(coordinate) || dice.chance(0.3)) return position(scope);
  const counters = scope.variables.filter(({ name }) => name.startsWith('k') && !name.startsWith('ke'));
  const step = counters.length > 0 && dice.chance(0.6) ? dice.among(counters).name : 1 + dice.below(3);
  return `(${coordinate} ${dice.pick(['+', '-'])} ${step})`;
}

/** Any index in range. At a negative depth it has no side effects. `plainness` weighs the work-item's own. */
export function anywhere(scope: Scope, dimension: Dimension, depth: number, plainness: number = 8): string {
  const { dice, coordinates } = scope;
  const { length, least, coordinate = '', slack = 0 } = dimension;
  const hasOwn = coordinates.includes(coordinate);
  const some = (): string => (hasOwn ? coordinate : dice.pick(coordinates));
  const clamps = [`Math.min(Math.max(#, 0), ${length} - 1)`, `Math.max(0, Math.min(${length} - 1, #))`];
  const folds = [`(# < 0 ? 0 : # >= ${length} ? ${length} - 1 : #)`, `(Math.abs(#) % ${length})`];
  const shifted = [`((# + 1) % ${length})`, `((# - 1 + ${length}) % ${length})`, `((# * 3 + 1) % ${length})`];
  const derived = [`(${length} - 1 - #)`, '(# >> 1)', 'Math.floor(# / 3)', '(# & ~1)', '(# % 4)', 'Math.max(# - 1, 0)'];
  return dice.part('index', () =>
    dice.choose({
      constant: [1, () => String(dice.below(least))],
      own: [hasOwn && plainness, () => coordinate + ['', ' + 1', ' + 2', ' + 3'][dice.below(slack + 1)]],
      derived: [hasOwn && 2, () => dice.pick(derived).replace('#', coordinate)],
      clamped: [4, () => dice.pick([...clamps, ...folds]).replaceAll('#', near(scope, dimension))],
      periodic: [coordinates.length && 2, () => dice.pick(shifted).replace('#', some())],
      gathered: [depth >= 0 && 1.5, () => `(${expression(scope, 'u32', depth)} % ${length})`],
      masked: [depth >= 0 && 1, () => `(${expression(scope, 'i32', depth)} & ${2 ** (31 - Math.clz32(least)) - 1})`],
      limited: [depth >= 0 && 0.5, () => dice.pick(clamps).replace('#', expression(scope, 'i32', depth))],
    }),
  );
}

/** The indices of an element of an output that belongs to this work-item. */
export function ownIndices(scope: Scope, { dimensions }: Memory, depth: number): string[] {
  return dimensions.map((dimension) => dimension.coordinate ?? anywhere(scope, dimension, depth));
}

/** A call of `get`, `set` or `ref`, in one of the ways to reach an element. */
export function access(
  scope: Scope,
  memory: Memory,
  method: string,
  indices: readonly string[],
  value?: string,
): string {
  const { dice } = scope;
  if (memory.subscripted) return `${memory.name}[${indices}]${value ? ` = ${value}` : ''}`;
  const view =
    memory.twin && dice.chance(0.5) ? `(${condition(scope, 0)} ? ${memory.name} : ${memory.twin})` : memory.name;
  const call = (target: string, ...args: (string | number)[]): string =>
    `${target}.${method}(${value ? [...args, value] : args})`;
  const [first, ...rest] = indices;
  return dice.choose({
    plain: [12, () => call(view, ...indices)],
    whole: [
      `${indices}` === `${['x0', 'x1', 'x2'].filter((name) => scope.coordinates.includes(name))}` && 12,
      () => call(view, 'at'),
    ],
    index: [1, () => call(view, `index(${indices})`)],
    added: [0.3, () => call(view, `index(${indices}).add(2).sub(index(${indices.map(() => 2)}))`)],
    projected: [rest.length && 2, () => call(`${view}.project(${first})`, ...rest)],
    section: [0.4, () => call(`${view}.section(index(${indices}))`, ...indices.map(() => 0))],
  });
}

export function readable({ inputs, outputs }: Scope, type: Type): Memory[] {
  return [...inputs, ...outputs].filter(({ element }) => typeOf(element) === type);
}

export function load(scope: Scope, type: Type, depth: number): string {
  const { dice } = scope;
  const memory = dice.among(readable(scope, type));
  const { name, dimensions, subscripted } = memory;
  if (scope.outputs.includes(memory)) return access(scope, memory, 'get', ownIndices(scope, memory, depth));
  if (subscripted || !dice.chance(0.2)) {
    return access(
      scope,
      memory,
      'get',
      dimensions.map((dimension) => anywhere(scope, dimension, depth)),
    );
  }
  const indices = dimensions.map((dimension) => near(scope, dimension));
  const inside = dice.pick([
    indices.map((at, d) => `${at} >= 0 && ${at} < ${dimensions[d]!.length}`).join(' && '),
    `!(${indices.map((at, d) => `${at} < 0 || ${at} > ${name}.extent[${d}] - 1`).join(' || ')})`,
    indices.map((at, d) => `${at} >>> 0 < ${dimensions[d]!.length}`).join(' && '),
    `${name}.extent.contains(index(${indices}))`,
  ]);
  return `(${inside} ? ${name}.get(${indices}) : ${pinned(type, literal(scope, type))})`;
}
