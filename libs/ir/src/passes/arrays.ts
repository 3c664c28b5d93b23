// Turns arrays into one variable for each element: always where every index is a constant, and with selects on request.
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import { type Builder, constant } from '../builder.js';
import { type Code, rewrite, Rewriter, type Rule } from '../rewrite.js';
import { valueType } from '../scalars.js';
import type { Access, Body, Buffer, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { walk } from '../walk.js';

/** An access by a computed index costs a `select` for every element. This bounds their number for one array. */
const MAX_SELECTS = 600;

/** NaN if the address is computed. */
function constantAddress({ offset, indices, strides }: Access): number {
  const number = (value: Value): number => (value.kind === 'constant' ? value.value : NaN);
  return indices.reduce((sum, index, d) => sum + number(index) * number(strides[d]!), number(offset));
}

/** Replaces the private arrays that are only ever indexed by constants. */
export function promoteArrays(body: Body): Body {
  const elements = new Map<Buffer, Variable[] | undefined>();
  walk(body, (instruction) => {
    if (!('access' in instruction) || instruction.access.buffer.space !== 'private') return;
    const { buffer, checked, element } = instruction.access;
    const isPlain = !checked && valueType(element) === element && !Number.isNaN(constantAddress(instruction.access));
    if (!isPlain || !elements.has(buffer)) elements.set(buffer, isPlain ? [] : undefined);
  });
  if (![...elements.values()].some(Boolean)) return body;
  const promoted = rewrite(body, (instruction) => {
    if (instruction.kind !== 'load' && instruction.kind !== 'store') return undefined;
    const { access } = instruction;
    const variables = elements.get(access.buffer);
    const variable = variables && (variables[constantAddress(access)] ??= { type: valueType(access.element) });
    if (instruction.kind === 'load') return variable && { kind: 'get', result: instruction.result, variable };
    return variable && { kind: 'set', variable, value: instruction.value };
  });
  return verified('promoteArrays', body, promoted);
}

/** Replaces the small private and constant arrays that have no checked access, however they are indexed. */
export function expandArrays(body: Body): Body {
  return expandArraysInFunction({ body, results: [] }).body;
}

export function expandArraysInFunction<F extends Code>(fn: F): F {
  const lengthOf = (buffer: Buffer): number =>
    buffer.space === 'private' ? buffer.length : buffer.space === 'constant' ? buffer.data.length : Infinity;
  const selects = new Map<Buffer, number>();
  walk(fn.body, (instruction) => {
    if (!('access' in instruction)) return;
    const { access } = instruction;
    const length = access.checked ? Infinity : lengthOf(access.buffer);
    const cost = Number.isNaN(constantAddress(access)) || length === Infinity ? length : 1;
    selects.set(access.buffer, (selects.get(access.buffer) ?? 0) + cost);
  });
  const variables = new Map(
    [...selects].flatMap(([buffer, count]) => (count > MAX_SELECTS ? [] : [[buffer, [] as Variable[]]])),
  );
  const expand: Rule = (instruction, b) => {
    if ((instruction.kind !== 'load' && instruction.kind !== 'store') || !variables.has(instruction.access.buffer))
      return undefined;
    const { access } = instruction;
    const [{ buffer }, type] = [access, valueType(access.element)];
    const variable = (k: number): Variable => (variables.get(buffer)![k] ??= { type });
    const read = (k: number): Value =>
      buffer.space === 'constant' ? constant(type, buffer.data[k] ?? 0) : b.get(variable(k));
    const [fixed, address] = [constantAddress(access), b.address(access)];
    const candidates = Number.isNaN(fixed) ? Array.from({ length: lengthOf(buffer) }, (_, k) => k) : [fixed];
    const isAt = (k: number): Value => b.op('eq', address, k);
    if (instruction.kind === 'load') {
      return candidates.slice(1).reduce((rest, k) => b.op('select', isAt(k), read(k), rest), read(candidates[0] ?? 0));
    }
    const value = asStored(b, access.element, instruction.value);
    for (const k of candidates) b.set(variable(k), k === fixed ? value : b.op('select', isAt(k), value, read(k)));
    return [];
  };
  return verified('expandArrays', fn, new Rewriter(expand).function(fn));
}

/** What a load gives after `value` is stored. */
export function asStored(b: Builder, element: ElementType, value: Value): Value {
  const values = 2 ** (8 * elementSize(element));
  if (valueType(element) === element) return value;
  if (element[0] === 'u') return b.op('and', value, values - 1);
  return b.op('sub', b.op('and', b.op('add', value, values / 2), values - 1), values / 2);
}
