// The byte address of an access in each lane.
import type { Access } from '@tessamp/compiler/internal';
import { elementSize } from '@tessamp/lang/internal';
import { FRAME } from '../layout.js';
import type { Node } from '../wasm/code.js';
import type { GangContext } from './context.js';
import { type Gang, type Part, type Parts, ramp, type Ramp } from './gang.js';
import { addressing, fixed, type Linear, linear, plus, scaled } from './linear.js';
import { extractLane, LANES, splat } from './vector-ops.js';

/** A base and an offset, as a memory instruction takes them. */
export type Place = readonly [base: Node, offset: number];

/** An instruction's offset cannot be negative. With this much in hand, `x - 1` and `x + 1` share one base. */
const BIAS = 64;

export function addressesOf(context: GangContext, access: Access): Parts {
  const { gang } = context;
  const size = elementSize(access.element);
  const copies = access.buffer.space === 'private' ? context.privateCopies : 1;
  const start = ramp(startOf(context, access, copies));
  const copy = copies > 1 ? context.privateCopy : gang.all(ramp(fixed(0)));
  const operands = [access.offset, ...access.indices, ...access.strides].map((value) => gang.partsOf(value));
  const apply = (op: 'add' | 'mul', a: Part, b: Part): Part => gang.apply(op, ['i32', 'i32'], 'i32', [a, b]);
  const times = (part: Part, factor: number): Part => (factor === 1 ? part : apply('mul', part, ramp(fixed(factor))));

  return gang.each([copy, ...operands], ([own, offset, ...rest]) => {
    const rank = rest.length / 2;
    const terms = [
      offset!,
      ...rest.slice(0, rank).map((index, d) => (d === rank - 1 ? index : apply('mul', index, rest[rank + d]!))),
    ];
    // Ramps are added up apart, so that they enter the vector arithmetic once.
    const total = (parts: Part[]): Part => parts.reduce((a, b) => apply('add', a, b));
    const [ramps, vectors] = [terms.filter(({ kind }) => kind === 'ramp'), terms.filter(({ kind }) => kind !== 'ramp')];
    const affine = total([start, times(own!, size), ...ramps.map((part) => times(part, size * copies))]);
    if (vectors.length === 0) return affine;
    const elements = total(vectors);
    const regular = copies === 1 && elements.kind === 'vector' && !!elements.regular;
    return { kind: 'vector', vector: apply('add', times(elements, size * copies), affine).vector!, regular };
  });
}

function startOf({ gang, module, frame }: GangContext, { buffer }: Access, copies: number): Linear {
  if (buffer.space === 'constant') return fixed(module.tableAddress(buffer));
  if (buffer.space === 'global') {
    const start = gang.code.invariant('i32.load', FRAME.buffers + 4 * buffer.binding, frame);
    return plus(linear(gang.code.op('i32.sub', start, BIAS)), BIAS);
  }
  return plus(linear(frame), module.arrayOffset(buffer, copies));
}

/** The bytes from one lane's address to the next, if that is a constant. */
export function strideOf(address: Part): number | undefined {
  return address.kind === 'ramp' && address.step.terms.length === 0 ? address.step.constant : undefined;
}

export function placeOf(gang: Gang, { base, step }: Ramp, lane: number = 0): Place {
  return addressing(gang.code, plus(base, scaled(step, lane)));
}

/** Each lane's address. Idle lanes get that of the thread's trash, which saves a branch for each. */
export function lanePlaces({ gang, frame }: GangContext, address: Part, mask: Node | undefined): Place[] {
  const { code } = gang;
  if (address.kind === 'ramp' && !mask)
    return LANES.slice(0, gang.shape.lanes).map((lane) => placeOf(gang, address, lane));
  let [lanes] = gang.vector('i32', address) as [Node];
  if (mask) lanes = code.op('v128.bitselect', lanes, splat(code, 'i32', frame)[0]!, mask);
  return LANES.map((lane) => [extractLane(code, 'i32', [lanes], lane), 0]);
}
