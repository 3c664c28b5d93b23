// Running totals may be tuples, objects or vectors. Each is a fixed pattern of numbers and booleans, its leaves, and
// memory holds one column for each leaf. An example value, usually `initial`, gives the pattern.
import { AmpError, type DataType, kernelFunction } from '@tessamp/lang';
import { describeValue, HOST_STAGE, staged, type VectorKind } from '@tessamp/lang/internal';
import type { Combine, Reader, Writer } from './functions.js';
import type { Job, Vector } from './job.js';
import type { Operand } from './operands.js';
import { checkNumber } from './options.js';

export type Totals<V> = Reader<V> & Writer<V>;

type Compound = Readonly<Record<string, unknown>>;

/** A value that holds itself would nest for ever. */
const MAX_DEPTH = 16;
const OPTIONS = ['accelerator', 'signal', 'reals', 'type'];

function isLeaf(value: unknown): value is number | boolean {
  return typeof value === 'number' || typeof value === 'boolean';
}

function keysOf(compound: unknown): string[] {
  const length = HOST_STAGE.vectorKindOf(compound)?.length;
  return length ? Array.from({ length }, (_, k) => String(k)) : Object.keys(compound as object);
}

/** Refuses a call that has left the initial value out. */
function checkIsGiven(name: string, value: unknown): void {
  const entries = typeof value === 'object' && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
  const isOptions = entries.some(([key, part]) => OPTIONS.includes(key) && !isLeaf(part));
  if (value !== undefined && !isOptions) return;
  throw new AmpError(
    `Expected \`${name}\` after \`op\`, got ${isOptions ? 'options, which come after it' : 'nothing'}. ` +
      'Pass the value to start from, such as 0 for a sum or -Infinity for a maximum.',
  );
}

export function checkTotal(name: string, value: unknown, depth: number = 0): void {
  if (isLeaf(value)) return;
  if (depth === 0) checkIsGiven(name, value);
  const isCompound =
    Array.isArray(value) ||
    HOST_STAGE.vectorKindOf(value) ||
    Object.prototype.toString.call(value) === '[object Object]';
  if (!isCompound || depth > MAX_DEPTH || keysOf(value).length === 0) {
    throw new AmpError(
      `Expected a number as \`${name}\`, or a vector, a tuple or an object of numbers, got ${describeValue(value)}.`,
    );
  }
  for (const key of keysOf(value)) checkTotal(name, (value as Compound)[key], depth + 1);
}

/** Checks a value that stands beside an operand's elements. */
export function checkElement(name: string, value: unknown, { holds }: Operand): void {
  checkIsGiven(name, value);
  if (holds === 'numbers') return checkNumber(name, value);
  if (holds === 'records' && typeof value === 'object') return checkTotal(name, value);
  if (holds === 'bigints' && typeof value === 'bigint') return;
  throw new AmpError(
    `Expected ${holds === 'bigints' ? 'a bigint' : 'a value like the elements'} as \`${name}\`, got ${describeValue(value)}.`,
  );
}

/** On the host, the leaves of a value that is built as `example` is. */
export function leavesOf(value: unknown, example: unknown): number[] {
  if (isLeaf(example)) return [Number(value)];
  return keysOf(example).flatMap((key) => leavesOf((value as Compound)[key], (example as Compound)[key]));
}

/** The inverse of `leavesOf`. */
export function fromLeaves<V>(leaves: readonly number[], example: V): V {
  let next = 0;
  const build = (like: unknown): unknown => {
    if (isLeaf(like)) return typeof like === 'boolean' ? !!leaves[next++] : leaves[next++];
    const entries = keysOf(like).map((key) => [key, build((like as Compound)[key])] as const);
    const parts = entries.map(([, part]) => part);
    return (
      HOST_STAGE.vectorKindOf(like)?.create(parts as number[]) ??
      (Array.isArray(like) ? parts : Object.fromEntries(entries))
    );
  };
  return build(example) as V;
}

/** Joins one column for each leaf into totals that kernels read and write whole. */
export function joinColumns<V>(columns: readonly Partial<Totals<number>>[], example: V): Totals<V> {
  let next = 0;
  const join = (like: unknown): Totals<unknown> => {
    if (isLeaf(like)) {
      const column = columns[next++] as Totals<number>;
      return typeof like === 'number' ? column : (asBooleans(column) as Totals<unknown>);
    }
    const kind = HOST_STAGE.vectorKindOf(like);
    const isList = !!kind || Array.isArray(like);
    const joined = keysOf(like).reduce<Totals<unknown>>(
      (rest, key) =>
        isList
          ? withItem(rest, +key, join((like as Compound)[key]))
          : withField(rest, key, join((like as Compound)[key])),
      { get: isList ? (_i) => [] : (_i) => ({}), set: (_i) => {} },
    );
    return kind ? asVectors(joined as Totals<number[]>, kind) : joined;
  };
  return join(example) as Totals<V>;
}

/** Gives `op(initial, total)`. The operation gets a copy of `initial`, which it may change. */
export function startingFrom<V>(initial: V, op: Combine<V>): (total: V) => V {
  const leaves = leavesOf(initial, initial).map((leaf) => ({
    get: kernelFunction(() => [[leaf], (_i: number) => leaf]),
  }));
  const start = joinColumns(leaves, initial);
  return kernelFunction(() => [[op, start], (total: V) => op(start.get(0), total)]);
}

export function temporaryColumns(job: Job, length: number, types: readonly DataType[]): Vector[] {
  return types.map((type) => job.temporary(length, type));
}

function asBooleans(column: Totals<number>): Totals<boolean> {
  return {
    get: kernelFunction(() => [[column], (i: number) => column.get(i) !== 0]),
    set: kernelFunction(() => [[column], (i: number, value: boolean) => column.set(i, +value)]),
  };
}

function withItem(rest: Totals<unknown>, key: number, part: Totals<unknown>): Totals<unknown> {
  return {
    get: kernelFunction(() => [[rest, part], (i: number) => [...(rest.get(i) as unknown[]), part.get(i)]]),
    set: setter(rest, String(key), part),
  };
}

function withField(rest: Totals<unknown>, key: string, part: Totals<unknown>): Totals<unknown> {
  return {
    get: kernelFunction(() => [[rest, key, part], (i: number) => ({ ...(rest.get(i) as object), [key]: part.get(i) })]),
    set: setter(rest, key, part),
  };
}

function setter(rest: Writer<unknown>, key: string, part: Writer<unknown>): Writer<unknown>['set'] {
  return kernelFunction(() => [
    [rest, key, part],
    (i: number, value: unknown) => {
      rest.set(i, value);
      part.set(i, (value as Compound)[key]);
    },
  ]);
}

function asVectors(lists: Totals<number[]>, kind: VectorKind): Totals<unknown> {
  const make = staged<(list: number[]) => unknown>(`${kind.name} of a list`, (stage, [list]) =>
    stage.vector(
      kind,
      stage.itemsOf(list)!.map((item) => stage.apply(kind.number, item)),
    ),
  );
  return { get: kernelFunction(() => [[lists, make], (i: number) => make(lists.get(i))]), set: lists.set };
}
