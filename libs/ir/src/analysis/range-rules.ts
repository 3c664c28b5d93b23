// What the range analysis knows apart from interval arithmetic: the ranges of built-ins, what a comparison implies, and
// which values matter. Its two solvers, `findFacts` and `analyseIntegerRanges`, share these.
import { isFloat } from '../scalars.js';
import type { Body, Instruction, Kernel, Operation, ReadBuiltin, Value, Variable } from '../types.js';
import { assignmentsOf } from '../walk.js';
import { type Range, rangeOf } from './intervals.js';

/** Work-items, or tiles in a tiled launch, from `from` up to but not including `to`. */
export interface Box {
  readonly from: readonly number[];
  readonly to: readonly number[];
}

/** Within a box of a launch, or all of it. */
export function builtinRange(
  { name, dimension: d }: ReadBuiltin,
  domain: readonly number[],
  tile: Kernel['tile'],
  box?: Box,
): Range {
  const length = tile?.[d] ?? 1;
  if (name === 'domain') return rangeOf(domain[d]!);
  if (name === 'local') return rangeOf(0, length - 1);
  const scale = (name satisfies 'global' | 'tile') === 'global' ? length : 1;
  return rangeOf((box?.from[d] ?? 0) * scale, (box?.to[d] ?? domain[d]! / length) * scale - 1);
}

/** The bounds that the outcome of an integer `lt` or `le` puts on its operands. */
export function orderingBounds(
  { op, args }: Operation,
  truth: boolean,
  range: (value: Value) => Range,
): [Value, Range][] {
  const [small, large, gap] = [args[+!truth]!, args[+truth]!, (op === 'lt') === truth ? 1 : 0];
  return [
    [small, { min: -Infinity, max: range(large).max - gap }],
    [large, { min: range(small).min + gap, max: Infinity }],
  ];
}

/** The integers and booleans that `roots` are computed from, and the parameters among those. */
export function integerSlice(
  body: Body,
  definitions: ReadonlyMap<Value, Instruction>,
  roots: readonly Value[],
): { needed: Set<Value | Variable>; parameters: number[] } {
  const [assigned, needed, parameters] = [assignmentsOf(body), new Set<Value | Variable>(), new Set<number>()];
  const need = (value: Value | Variable): unknown => isFloat(value.type) || needed.add(value);
  roots.forEach(need);
  for (const item of needed) {
    const source = 'kind' in item ? definitions.get(item) : undefined;
    if (source?.kind === 'op') source.args.forEach(need);
    else if (source?.kind === 'get') need(source.variable);
    else if (source?.kind === 'parameter') parameters.add(source.index);
    else assigned.get(item)?.forEach(need);
  }
  return { needed, parameters: [...parameters] };
}
