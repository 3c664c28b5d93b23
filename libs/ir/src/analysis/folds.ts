// Finds a collective whose operation is a fold, such as `(sum, x) => sum + x * x`, before any data is seen.
//
// A counterexample on made-up numbers is not enough, since an operation may be associative on its own data alone, as a
// saturating sum is. So the operation must also have a fold's form: it works on each operand by itself, and joins the two
// with a built-in operator.
import { operatorsOf } from '../passes/collectives.js';
import { NARROW } from '../scalars.js';
import type { Body, Collective, Instruction, Value } from '../types.js';
import { definitionsOf, walk } from '../walk.js';
import { Evaluation, UNDECIDED } from './evaluate.js';

/** One number for each component. */
type Total = readonly number[];

export interface Fold {
  readonly collective: Collective;
  /** Three operands, and their combination with the first two taken first, and with the last two. */
  readonly counterexample: readonly [a: Total, b: Total, c: Total, left: Total, right: Total];
}

export type FoldTest = (parameters: readonly number[]) => Fold | undefined;

type Join = (a: number, b: number) => number;

/** The first ones make the plainest counterexample, and the last ones pass a threshold. */
const SAMPLES = [1, 2, 3, 0, -2, 1000, -1000];
/** Each with a value that changes no sample. */
const JOINS: readonly (readonly [Join, neutral: number])[] = [
  [(a, b) => a + b, 0],
  [(a, b) => a * b, 1],
  [(a, b) => a | b, 0],
  [(a, b) => a ^ b, 0],
  [Math.max, -1000],
  [Math.min, 1000],
];
const TOLERANCE = 1e-5;

/** Whether nothing is known of a collective's operation. */
export function isUntried(line: Instruction): line is Collective {
  return line.kind === 'collective' && line.op !== 'broadcast' && !line.tried && operatorsOf(line).includes(undefined);
}

/** Gives nothing for a kernel whose operations are all known to be associative. */
export function foldTest(body: Body): FoldTest | undefined {
  const suspects: Collective[] = [];
  walk(body, (line) => isUntried(line) && suspects.push(line));
  if (suspects.length === 0) return undefined;
  const definitions = definitionsOf(body);
  return (parameters) => suspects.map((collective) => tryOut(collective, definitions, parameters)).find(Boolean);
}

/** Results that overflow decide nothing. */
function differ(x: number, y: number, ...steps: number[]): boolean {
  return Math.abs(x - y) > TOLERANCE * Math.max(Math.abs(x), Math.abs(y), ...steps.map(Math.abs));
}

function tryOut(
  collective: Collective,
  definitions: ReadonlyMap<Value, Instruction>,
  parameters: readonly number[],
): Fold | undefined {
  const { left, right, combine } = collective;
  const op = (a: Total, b: Total): Total => {
    const evaluation = new Evaluation(definitions, parameters);
    left.forEach((variable, k) => evaluation.values.set(variable, a[k]!).set(right[k]!, b[k]!));
    evaluation.run(combine);
    return left.map((variable) => evaluation.values.get(variable)!);
  };
  const totalOf = (component: (k: number) => number): Total =>
    left.map(({ type }, k) => {
      const value = component(k);
      return type === 'bool' ? +(value > 0) : type === 'u32' ? Math.max(value, 0) : NARROW[type](value);
    });
  const samples = SAMPLES.map((_, n) => totalOf((k) => SAMPLES[(n + k) % SAMPLES.length]!));
  try {
    const table = samples.map((a) => samples.map((b) => op(a, b)));
    const holds = (test: (a: number, b: number) => boolean): boolean =>
      samples.every((_, a) => samples.every((_, b) => test(a, b)));
    const isPlain = (k: number): boolean =>
      JOINS.some(([join]) => holds((a, b) => !differ(table[a]![b]![k]!, join(samples[a]![k]!, samples[b]![k]!))));
    const separations = JOINS.map(([join, neutral]) => {
      const none = totalOf(() => neutral);
      const [ofLeft, ofRight, ofNone] = [
        samples.map((a) => op(a, none)),
        samples.map((b) => op(none, b)),
        op(none, none),
      ];
      return (k: number): boolean =>
        holds((a, b) => {
          const [first, second] = [ofLeft[a]![k]!, ofRight[b]![k]!];
          return !differ(join(table[a]![b]![k]!, ofNone[k]!), join(first, second));
        });
    });
    const components = [...left.keys()];
    if (components.every(isPlain) || !components.every((k) => separations.some((separates) => separates(k))))
      return undefined;
    for (const [i, a] of samples.entries()) {
      for (const [j, b] of samples.entries()) {
        for (const [n, c] of samples.entries()) {
          const [ab, bc] = [table[i]![j]!, table[j]![n]!];
          const [first, last] = [op(ab, c), op(a, bc)];
          if (components.some((k) => differ(first[k]!, last[k]!, a[k]!, b[k]!, c[k]!, ab[k]!, bc[k]!)))
            return { collective, counterexample: [a, b, c, first, last] };
        }
      }
    }
  } catch (error) {
    if (error !== UNDECIDED) throw error;
  }
  return undefined;
}

/** The problem and the remedy. Each of `shown` is the text of one of a counterexample's five values. */
export function describeFold({ op }: Collective, [a, b, c, left, right]: readonly string[]): [string, string] {
  return [
    `The operation of \`${op}\` is not associative: op(op(${a}, ${b}), ${c}) is ${left}, and op(${a}, op(${b}, ${c})) is ${right}.`,
    'Values are combined as a tree, so either argument may be the total of many. Do the work on each value first, as ' +
      '`t.reduce(x * x, (a, b) => a + b)` does for a sum of squares.',
  ];
}

export function showTotal(components: readonly (number | string)[]): string {
  return components.length > 1 ? `[${components.join(', ')}]` : `${components[0]}`;
}
