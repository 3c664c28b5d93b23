// The table of instruction kinds: what each reads, what it holds and what it does. Walkers, analyses and passes ask
// here, so they need not list the kinds. A new kind fails the type check here, and in each `switch` that gives it a meaning.
import type { Access, Body, Effect, Instruction, Temp, Value } from './types.js';

/** The kinds that neither steer control nor use variables. A data-flow analysis needs only this table for them. */
export type Leaf = {
  readonly kind: Instruction['kind'];
  readonly variable?: never;
  readonly label?: never;
  readonly body?: never;
  readonly then?: never;
};

type MapValue = (value: Value) => Value;

interface Kind<I> {
  effect(instruction: I): Effect;
  operands(instruction: I): readonly Value[];
  withOperands(instruction: I, map: MapValue): I;
  /** The fields that hold nested lists. */
  readonly bodies: readonly { [Field in keyof I]: I[Field] extends Body ? Field : never }[keyof I][];
  /** Whether work-items of one tile may get different results from equal operands, even if no memory changes. */
  varies(instruction: I): boolean;
}

const NONE: readonly never[] = [];

/** Most kinds have no nested list, and give equal results for equal operands. */
const LEAF = { bodies: NONE, varies: () => false };
const NO_OPERANDS = { operands: () => NONE, withOperands: <I>(instruction: I) => instruction };
const ARGS = {
  operands: ({ args }: { args: readonly Value[] }) => args,
  withOperands: <I extends { args: readonly Value[] }>(i: I, map: MapValue) => ({ ...i, args: i.args.map(map) }),
};

// prettier-ignore
const KINDS: { readonly [K in Instruction['kind']]: Kind<Instruction & { kind: K }> } = /*#__PURE__*/ (() => ({
  op:        { ...LEAF, ...ARGS, effect: () => 'none' },
  parameter: { ...LEAF, ...NO_OPERANDS, effect: () => 'none' },
  builtin:   { ...LEAF, ...NO_OPERANDS, effect: () => 'none', varies: (i) => i.name === 'global' || i.name === 'local' },
  get:       { ...LEAF, ...NO_OPERANDS, effect: () => 'none' },
  set:       { ...LEAF, effect: () => 'none',
               operands: (i) => [i.value],
               withOperands: (i, map) => ({ ...i, value: map(i.value) }) },
  load:      { ...LEAF, effect: () => 'reads', varies: (i) => i.access.buffer.space === 'private',
               operands: (i) => addressOperands(i.access),
               withOperands: (i, map) => ({ ...i, access: mapAccess(i.access, map) }) },
  store:     { ...LEAF, effect: () => 'writes',
               operands: (i) => [...addressOperands(i.access), i.value],
               withOperands: (i, map) => ({ ...i, access: mapAccess(i.access, map), value: map(i.value) }) },
  atomic:    { ...LEAF, effect: () => 'writes', varies: () => true,
               operands: (i) => [...addressOperands(i.access), ...i.args],
               withOperands: (i, map) => ({ ...i, access: mapAccess(i.access, map), args: i.args.map(map) }) },
  barrier:   { ...LEAF, ...NO_OPERANDS, effect: () => 'synchronizes' },
  fence:     { ...LEAF, ...NO_OPERANDS, effect: () => 'synchronizes' },
  collective: { effect: () => 'synchronizes', bodies: ['combine'], varies: (i) => i.op !== 'reduce' && i.op !== 'broadcast',
               operands: (i) => (i.source ? [...i.args, i.source] : i.args),
               withOperands: (i, map) => ({ ...i, args: i.args.map(map), source: i.source && map(i.source) }) },
  call:      { ...LEAF, ...ARGS, effect: () => 'reads' },
  intrinsic: { ...LEAF, ...ARGS, effect: (i) => i.effect, varies: () => true },
  report:    { ...LEAF, ...ARGS, effect: (i) => (i.severity === 'abort' || i.severity === 'fault' ? 'exits' : 'reports') },
  if:        { ...LEAF, effect: () => 'nests', bodies: ['then', 'else'],
               operands: (i) => [i.condition],
               withOperands: (i, map) => ({ ...i, condition: map(i.condition) }) },
  block:     { ...LEAF, ...NO_OPERANDS, effect: () => 'nests', bodies: ['body'] },
  loop:      { ...LEAF, ...NO_OPERANDS, effect: () => 'jumps', bodies: ['body'] },
  break:     { ...LEAF, ...NO_OPERANDS, effect: () => 'jumps' },
}))();

const kindOf = (instruction: Instruction): Kind<Instruction> => KINDS[instruction.kind] as Kind<Instruction>;

/** What an instruction does besides giving its results. Nested instructions have their own effects. */
export function effectOf(instruction: Instruction): Effect {
  return kindOf(instruction).effect(instruction);
}

export function isSourceOfDivergence(instruction: Instruction): boolean {
  return kindOf(instruction).varies(instruction);
}

/** The values that an instruction reads. Nested instructions have their own operands. */
export function operandsOf(instruction: Instruction): readonly Value[] {
  return kindOf(instruction).operands(instruction);
}

export function mapOperands(instruction: Instruction, map: MapValue): Instruction {
  return kindOf(instruction).withOperands(instruction, map);
}

/** The temps that an instruction defines. Every kind calls them `result` or `results`, and an atomic may add `high`. */
export function resultsOf(instruction: Instruction): readonly Temp[] {
  const { result, high, results } = instruction as { result?: Temp; high?: Temp; results?: readonly Temp[] };
  return result ? (high ? [result, high] : [result]) : (results ?? NONE);
}

/** The lists nested in an instruction. */
export function childrenOf(instruction: Instruction): readonly Body[] {
  const { bodies } = kindOf(instruction);
  return bodies.length === 0 ? NONE : bodies.map((field) => instruction[field]);
}

export function mapChildren(instruction: Instruction, map: (body: Body) => Body): Instruction {
  const { bodies } = kindOf(instruction);
  if (bodies.length === 0) return instruction;
  const copy = { ...instruction };
  for (const field of bodies) copy[field] = map(instruction[field]) as never;
  return copy;
}

export function addressOperands({ offset, indices, lengths, strides }: Access): Value[] {
  return [offset, ...indices, ...lengths, ...strides];
}

function mapAccess(access: Access, map: MapValue): Access {
  const { offset, indices, lengths, strides } = access;
  const all = (values: readonly Value[]): readonly Value[] => {
    const mapped = values.map(map);
    return mapped.every((value, k) => value === values[k]) ? values : mapped;
  };
  return { ...access, offset: map(offset), indices: all(indices), lengths: all(lengths), strides: all(strides) };
}

/**
 * For the rows of a table that cannot reach some code. Write `unexpected(kind satisfies 'a' | 'b')`: it names them, and
 * fails the type check when the table gains a row.
 */
export function unexpected(row: string): never {
  throw new TypeError(`Invalid IR: \`${row}\` cannot be handled here.`);
}
