// The steps that both ways of running a kernel start with: inlining, explicit bounds checks, small arrays as
// variables, and reports as markers.
import {
  buffersOf,
  Builder,
  constant,
  contains,
  deliverReport,
  inlineCalls,
  outOfRangeError,
  rewrite,
  simplify,
  valueType,
  walk,
} from '@tessamp/ir';
import type {
  Access,
  Atomic,
  Body,
  Buffer,
  Instruction,
  IrFunction,
  Report,
  Store,
  Value,
  Variable,
} from '@tessamp/ir';
import { cloneBody, countInstructions, inlineCallsInFunction, mapChildren, mapOperands } from '@tessamp/ir/internal';
import type { ElementType, KernelError } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Dialect } from '../dialect.js';
import { builtInFor } from '../lower/floats.js';
import { marker } from '../lower/primitives.js';

/** What a marker means. A write's arguments are the address and then the instruction's own. */
export type Site =
  | { readonly kind: 'failure'; readonly error: (values: readonly number[]) => KernelError | undefined }
  | { readonly kind: 'print'; readonly report: Report }
  | { readonly kind: 'write'; readonly instruction: Store | Atomic };

export interface Prepared {
  /** Its accesses are all unchecked. */
  readonly body: Body;
  readonly sites: readonly Site[];
}

/** gpu.js calls a function once for each SIMD lane, so small ones are better inlined. */
const SMALL_FUNCTION = 16;
/** Each access by a computed index costs a `select` for every element. */
const MAX_SELECTS = 600;

export function prepare(original: Body, dialect: Dialect): Prepared {
  const sites: Site[] = [];
  const body = replaceInstructions(simplify(inlineFor(dialect, simplify(original))), (instruction, b) => {
    if (instruction.kind === 'report') {
      const fails = instruction.severity === 'abort' || instruction.severity === 'fault';
      const error = (values: readonly number[]): KernelError | undefined => deliverReport(instruction, values);
      const site = sites.push(fails ? { kind: 'failure', error } : { kind: 'print', report: instruction }) - 1;
      b.emit(marker(fails ? 'fault' : 'print', site, instruction.args));
    } else if ('access' in instruction && instruction.access.checked) {
      const { access } = instruction;
      const rank = access.indices.length;
      const error = (values: readonly number[]): KernelError =>
        outOfRangeError(access, values.slice(0, rank), values.slice(rank));
      const failure = marker('fault', sites.push({ kind: 'failure', error }) - 1, [
        ...access.indices,
        ...access.lengths,
      ]);
      b.emit({ kind: 'if', condition: isInRange(b, access), then: [], else: [failure] });
      b.emit({ ...instruction, access: { ...access, checked: false } });
    } else if (instruction.kind !== 'fence') {
      // A work-item's writes reach memory in order, so a fence has nothing to do.
      b.emit(instruction);
    }
  });
  return { body: arraysAsVariables(body), sites };
}

/** Rewrites each instruction that has no children. A value that `replace` gives stands for the instruction's result. */
export function replaceInstructions(body: Body, replace: (instruction: Instruction, b: Builder) => Value | void): Body {
  const b = new Builder();
  const replaced = new Map<Value, Value>();
  const visit = (list: Body): Body =>
    b.collect(() => {
      for (const original of list) {
        const instruction = mapOperands(original, (value) => replaced.get(value) ?? value);
        const parent = mapChildren(instruction, visit);
        const value = parent === instruction ? replace(instruction, b) : b.emit(parent);
        if (value && 'result' in instruction && instruction.result) replaced.set(instruction.result, value);
      }
    });
  return visit(body);
}

/** Signed comparisons, which need no halves where the index may be negative. */
export function isInRange(b: Builder, { indices, lengths }: Access): Value {
  return indices
    .flatMap((index, d) => [b.op('le', 0, index), b.op('lt', index, lengths[d]!)])
    .reduce((all, one) => b.op('and', all, one), constant('bool', 1));
}

/** What a load gives after `value` is stored. */
export function asStored(b: Builder, element: ElementType, value: Value): Value {
  const values = 2 ** (8 * elementSize(element));
  if (elementSize(element) === 4) return value;
  if (element[0] === 'u') return b.op('and', value, values - 1);
  return b.op('sub', b.op('and', b.op('add', value, values / 2), values - 1), values / 2);
}

/** An unchecked access by one address. */
export function flatAccess(access: Pick<Access, 'buffer' | 'element' | 'name' | 'position'>, address: Value): Access {
  const [zero, one] = [constant('i32', 0), constant('i32', 1)];
  return { ...access, offset: zero, indices: [address], lengths: [one], strides: [one], checked: false };
}

const selfContained = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

/** Leaves as calls only the functions that gpu.js can take as they are. */
function inlineFor(dialect: Dialect, body: Body): Body {
  const flatten = (fn: IrFunction): IrFunction => {
    if (!selfContained.has(fn)) {
      const whole = inlineCallsInFunction(fn, () => true);
      const values = new Map<Value, Value>();
      // A report keeps track of the results while their definitions are rewritten.
      const code = arraysAsVariables([
        ...cloneBody(whole.body, values),
        marker(
          'print',
          0,
          whole.results.map((v) => values.get(v) ?? v),
        ),
      ]);
      const flat = { ...whole, body: code.slice(0, -1), results: (code.at(-1) as Report).args };
      selfContained.set(fn, flat).set(flat, flat);
    }
    return selfContained.get(fn)!;
  };
  const staysCall = (fn: IrFunction): boolean =>
    builtInFor(fn.id, dialect) !== undefined ||
    ([...fn.parameters, ...fn.results].every(({ type }) => type === 'f32') &&
      fn.parameters.length > 0 &&
      countInstructions(fn.body) > SMALL_FUNCTION &&
      buffersOf(fn.body).length === 0 &&
      (dialect.loopLimit === Infinity || !contains(fn.body, ({ kind }) => kind === 'loop')));
  const flattened = rewrite(body, (call) => (call.kind === 'call' ? { ...call, callee: flatten(call.callee) } : call));
  return inlineCalls(flattened, (callee) => !staysCall(callee));
}

function constantAddress({ offset, indices, strides }: Access): number {
  const number = (value: Value): number => (value.kind === 'constant' ? value.value : NaN);
  return indices.reduce((sum, index, d) => sum + number(index) * number(strides[d]!), number(offset));
}

/** gpu.js has no local arrays past four elements, and one in memory costs a pass for each read after a write. */
function arraysAsVariables(body: Body): Body {
  const selects = new Map<Buffer, number>();
  walk(body, (instruction) => {
    if (!('access' in instruction)) return;
    const { buffer } = instruction.access;
    const length =
      buffer.space === 'private' ? buffer.length : buffer.space === 'constant' ? buffer.data.length : Infinity;
    const cost = Number.isNaN(constantAddress(instruction.access)) || length === Infinity ? length : 1;
    selects.set(buffer, (selects.get(buffer) ?? 0) + cost);
  });
  const variables = new Map<Buffer, Variable[]>();
  return replaceInstructions(body, (instruction, b) => {
    if (instruction.kind !== 'load' && instruction.kind !== 'store') return b.emit(instruction);
    const { access } = instruction;
    const { buffer, element } = access;
    if (buffer.space === 'global' || selects.get(buffer)! > MAX_SELECTS) return b.emit(instruction);
    const type = valueType(element);
    if (!variables.has(buffer)) variables.set(buffer, []);
    const variable = (k: number): Variable => (variables.get(buffer)![k] ??= { type });
    const read = (k: number): Value =>
      buffer.space === 'constant' ? constant(type, buffer.data[k] ?? 0) : b.get(variable(k));
    const [fixed, address] = [constantAddress(access), b.address(access)];
    const length = buffer.space === 'constant' ? buffer.data.length : buffer.length;
    const candidates = Number.isNaN(fixed) ? Array.from({ length }, (_, k) => k) : [fixed];
    const isAt = (k: number): Value => b.op('eq', address, k);
    if (instruction.kind === 'load') {
      return candidates.slice(1).reduce((rest, k) => b.op('select', isAt(k), read(k), rest), read(candidates[0] ?? 0));
    }
    const value = asStored(b, element, instruction.value);
    for (const k of candidates) b.set(variable(k), k === fixed ? value : b.op('select', isAt(k), value, read(k)));
  });
}
