// Expressions on whole numbers, which may also be NaN or infinite. A quotient or a root appears only where the number
// rules promise its binary64 answer. No expression has a side effect, and no value can put an index out of range.
import type { Dice } from '../dice.js';
import { constant, LEAST_LENGTH, type Setting } from './setting.js';

export interface Variable {
  /** An identifier, or an element such as `t1[0]`. */
  readonly name: string;
  /** It holds a quotient or a root, so it may not be whole. */
  readonly isQuotient?: boolean;
  readonly mutable?: boolean;
}

export interface Helper {
  readonly name: string;
  /** Whether each parameter is a quotient. */
  readonly parameters: readonly boolean[];
  readonly givesQuotient: boolean;
}

export interface Scope {
  readonly dice: Dice;
  readonly setting: Setting;
  /** It is in a helper without a capture list, which sees only its own variables. */
  readonly isClosed: boolean;
  readonly variables: Variable[];
  readonly helpers: Helper[];
  readonly arrays: { readonly name: string; readonly length: number }[];
  /** The variables that nothing has read yet. Expressions prefer them, so that little code is dead. */
  readonly unread: Set<Variable>;
}

const COMPARISONS = ['<', '<=', '>', '>=', '===', '!=='];
const ROUNDINGS = ['Math.floor', 'Math.floor', 'Math.ceil', 'Math.round', 'Math.trunc'];
const FRACTIONS = [0.5, -0.5, 1.5, 0.1, 1 / 3, 2 / 3, Math.SQRT2, 2 ** 24 + 0.5, 2 ** 31 - 0.5, 2 ** 32 - 0.5];
const DIVISORS = [2, 3, 4, 7, 10, 60, 255, 256, 1000, 48000, 65536, 1000003, 2 ** 31 - 1, 2 ** 32, -2, -3];

export function spelled(value: number): string {
  return value < 0 ? `(${value})` : String(value);
}

export function literal({ dice, setting }: Scope): string {
  return spelled(constant(dice, setting.scales[0]!));
}

/** The work-item's own element of an input. */
export function element({ dice, setting }: Scope, index: string = 'i'): string {
  return `${dice.among(setting.inputs).name}.get(${index})`;
}

function variablesOf({ variables }: Scope, isQuotient: boolean): Variable[] {
  return variables.filter((variable) => !!variable.isQuotient === isQuotient);
}

function read({ dice, unread }: Scope, variables: readonly Variable[]): string {
  const fresh = variables.filter((variable) => unread.has(variable));
  const variable = dice.among(dice.chance(0.5) && fresh.length > 0 ? fresh : variables);
  unread.delete(variable);
  return variable.name;
}

/** A leaf that is seldom a constant. */
function leaf(scope: Scope): string {
  const { dice, isClosed, arrays, setting } = scope;
  const variables = variablesOf(scope, false);
  const open = isClosed ? 0 : 1;
  return dice.choose({
    literal: [0.3, () => literal(scope)],
    variable: [variables.length && 8, () => read(scope, variables)],
    element: [6 * open, () => element(scope)],
    capture: [1.2 * open, () => dice.pick(setting.captures)],
    position: [open, () => 'i'],
    local: [arrays.length && 3, () => (({ name, length }) => `${name}[${dice.below(length)}]`)(dice.among(arrays))],
  });
}

export function whole(scope: Scope, depth: number = 2): string {
  const { dice, helpers, isClosed } = scope;
  const operand = (): string => whole(scope, depth - 1);
  const other = (): string => (dice.chance(0.35) ? literal(scope) : operand());
  const pair = (between: string): string => {
    const both = [operand(), other()];
    return (dice.chance(0.25) ? both.reverse() : both).join(between);
  };
  const truncated = (value: string): string => {
    const forms = ['(# | 0)', '(# >>> 0)', '(~~#)', ...(isClosed ? [] : ['i32(#)', 'u32(#)'])];
    return dice.pick(forms).replace('#', value);
  };
  const count = (): string => (dice.chance(0.7) ? String(dice.pick([1, 4, 8, 16, 24, 31])) : operand());
  const unary = ['-', '-', '~', 'Math.abs', 'Math.abs', 'Math.sign', 'Math.clz32'];
  const callable = helpers.filter(({ givesQuotient }) => !givesQuotient);
  if (depth <= 0) return dice.part('whole', () => leaf(scope));
  return dice.part('whole', () =>
    dice.choose({
      leaf: [6, () => leaf(scope)],
      sum: [8, () => `(${pair(dice.pick([' + ', ' - ']))})`],
      product: [6, () => `(${pair(' * ')})`],
      remainder: [3, () => `(${operand()} % ${divisor(scope, depth - 1)})`],
      power: [1, () => power(scope, operand)],
      bits: [2, () => `(${pair(dice.pick([' & ', ' | ', ' ^ ']))})`],
      shift: [2, () => `(${operand()} ${dice.pick(['>>>', '>>', '<<'])} ${count()})`],
      truncated: [1.5, () => truncated(operand())],
      imul: [0.6, () => `Math.imul(${pair(', ')})`],
      unary: [2.5, () => `(${dice.pick(dice.chance(0.1) ? ROUNDINGS : unary)}(${operand()}))`],
      extreme: [2, () => `Math.${dice.pick(['min', 'max'])}(${pair(', ')})`],
      rounded: [3.5, () => `${dice.pick(ROUNDINGS)}(${quotient(scope, depth - 1)})`],
      converted: [0.8, () => truncated(quotient(scope, depth - 1))],
      conditional: [2, () => `(${condition(scope, depth - 1)} ? ${pair(' : ')})`],
      infinite: [0.15, () => `(${condition(scope, 0)} ? ${operand()} : ${dice.pick(['Infinity', '-Infinity'])})`],
      logical: [0.4, () => `(${pair(dice.pick([' || ', ' && ']))})`],
      boolean: [0.3, () => `(+${comparison(scope, depth - 1)})`],
      gathered: [!isClosed && 1.2, () => gathered(scope, depth - 1)],
      call: [callable.length && 8, () => call(scope, dice.among(callable), depth - 1)],
    }),
  );
}

/** Data holds zeros, so some work-items divide by zero where the divisor is not a constant. */
export function divisor(scope: Scope, depth: number): string {
  const { dice, isClosed, setting } = scope;
  return dice.choose({
    usual: [4, () => spelled(dice.pick(setting.scales[0] === 'small' ? DIVISORS.slice(0, 8) : DIVISORS))],
    literal: [1, () => literal(scope)],
    capture: [!isClosed && 1, () => dice.pick(setting.captures)],
    any: [4, () => whole(scope, depth)],
    nonzero: [1, () => `(${whole(scope, depth)} || 1)`],
  });
}

function power(scope: Scope, operand: () => string): string {
  const { dice } = scope;
  return dice.choose({
    square: [4, () => `(${operand()} ** 2)`],
    cube: [1, () => `((${operand()} % 200000) ** 3)`],
    trivial: [0.2, () => `(${operand()} ** ${dice.below(2)})`],
    binary: [1, () => `(${dice.pick(['2', '(-2)', '(-1)'])} ** (${operand()} & ${dice.pick([7, 31, 63])}))`],
    other: [1, () => `(${dice.pick(['10', '3', '(-7)'])} ** (${operand()} & 15))`],
    general: [0.5, () => `((${operand()} % 100) ** (${operand()} & 7))`],
  });
}

export function call(scope: Scope, { name, parameters }: Helper, depth: number): string {
  return `${name}(${parameters.map((isQuotient) => (isQuotient ? quotient : whole)(scope, depth))})`;
}

export function quotient(scope: Scope, depth: number = 1): string {
  const { dice, helpers } = scope;
  const variables = variablesOf(scope, true);
  const callable = helpers.filter(({ givesQuotient }) => givesQuotient);
  const arm = (): string => (dice.chance(0.6) ? quotient : whole)(scope, depth - 1);
  return dice.part('quotient', () =>
    dice.choose({
      division: [8, () => `(${whole(scope, depth)} / ${divisor(scope, depth - 1)})`],
      root: [2, () => dice.pick(['Math.sqrt(#)', 'Math.sqrt(Math.abs(#))']).replace('#', whole(scope, depth))],
      variable: [variables.length && 12, () => read(scope, variables)],
      join: [depth > 0 && 1, () => `(${condition(scope, 0)} ? ${arm()} : ${arm()})`],
      call: [depth > 0 && callable.length && 12, () => call(scope, dice.among(callable), depth - 1)],
    }),
  );
}

/** An index below `length`. */
export function index(scope: Scope, length: number, depth: number): string {
  const { dice } = scope;
  const value = (): string => whole(scope, depth);
  return dice.choose({
    constant: [0.5, () => String(dice.below(length))],
    masked: [2, () => `(${value()} & ${2 ** (31 - Math.clz32(length)) - 1})`],
    folded: [1, () => `((${value()} >>> 0) % ${length})`],
    absolute: [1, () => `(Math.abs(${value()} % ${length}) || 0)`],
    clamped: [1, () => `Math.min(Math.max(${value()} || 0, 0), ${length - 1})`],
    divided: [1, () => ((x) => `((${x} - ${x} % 3) / 3)`)(`((${value()} >>> 0) % ${3 * length})`)],
  });
}

function gathered(scope: Scope, depth: number): string {
  const { dice, arrays } = scope;
  // A wide index must be compared whole: its low bits may well be in range.
  const guarded = (x: string, test: string = ''): string =>
    `(${test}${x} >= 0 && ${x} < ${LEAST_LENGTH} ? ${element(scope, x)} : ${literal(scope)})`;
  return dice.choose({
    input: [3, () => element(scope, index(scope, LEAST_LENGTH, depth))],
    guarded: [1.5, () => guarded(whole(scope, depth))],
    quotient: [1, () => ((q) => guarded(q, `Number.isInteger(${q}) && `))(quotient(scope, 0))],
    table: [1, () => `lookup[${index(scope, 8, depth)}]`],
    tuple: [1, () => `[${whole(scope, 0)}, ${literal(scope)}][${index(scope, 2, depth)}]`],
    local: [
      arrays.length && 8,
      () => (({ name, length }) => `${name}[${index(scope, length, depth)}]`)(dice.among(arrays)),
    ],
  });
}

function comparison(scope: Scope, depth: number): string {
  const { dice } = scope;
  const compare = (left: string, right: string): string =>
    `(${(dice.chance(0.2) ? [right, left] : [left, right]).join(` ${dice.pick(COMPARISONS)} `)})`;
  const bound = (): string =>
    dice.choose({
      literal: [3, () => literal(scope)],
      whole: [5, () => whole(scope, depth)],
      fraction: [1, () => spelled(dice.pick(FRACTIONS))],
    });
  const wholeness = ['Number.isInteger(#)', 'Number.isInteger(#)', '(# % 1 === 0)', '(# === Math.floor(#))'];
  return dice.choose({
    wholes: [6, () => compare(whole(scope, depth), bound())],
    // Random values are seldom equal, or next to each other, which is where a rounded comparison goes wrong.
    neighbours: [
      1,
      () =>
        ((x) => compare(`(${x} + ${dice.pick(['1', '(i & 1)'].slice(0, scope.isClosed ? 1 : 2))})`, x))(
          whole(scope, depth),
        ),
    ],
    divisible: [1.5, () => `(${whole(scope, depth)} % ${dice.pick([2, 3])} === ${dice.below(2)})`],
    quotient: [2, () => compare(quotient(scope, depth), bound())],
    wholeness: [1, () => dice.pick(wholeness).replaceAll('#', quotient(scope, depth))],
    kind: [0.4, () => `Number.${dice.pick(['isFinite', 'isNaN', 'isSafeInteger'])}(${whole(scope, depth + 1)})`],
  });
}

export function condition(scope: Scope, depth: number = 1): string {
  const { dice } = scope;
  return dice.part('condition', () =>
    dice.choose({
      comparison: [10, () => comparison(scope, depth)],
      number: [1, () => whole(scope, 1)],
      not: [0.7, () => `(!${comparison(scope, depth)})`],
      logical: [1, () => `(${comparison(scope, 0)} ${dice.pick(['&&', '||'])} ${comparison(scope, 0)})`],
    }),
  );
}
