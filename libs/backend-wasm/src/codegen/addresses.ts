// The byte address of an access in each lane.
import type { Access } from '@tessamp/ir';
import { elementSize } from '@tessamp/lang/internal';
import { FRAME } from '../layout.js';
import type { Node } from '../wasm/code.js';
import type { GangContext } from './context.js';
import { type Gang, isUniform, type Part, type Parts, ramp, type Ramp } from './gang.js';
import { addressing, fixed, isFixed, type Linear, linear, plus, scaled, times } from './linear.js';
import { extractLane, LANES, splat } from './vector-ops.js';

/** A base and an offset, as a memory instruction takes them. */
export type Place = readonly [base: Node, offset: number];

/** An instruction's offset cannot be negative. With this much in hand, `x - 1` and `x + 1` share one base. */
const BIAS = 64;

export function addressesOf(context: GangContext, access: Access): Parts {
  const { gang } = context;
  const { code } = gang;
  const size = elementSize(access.element);
  const rank = access.indices.length;
  const copies = access.buffer.space === 'private' ? context.privateCopies : 1;
  const start = startOf(context, access, copies);
  const operands = [...access.indices, ...access.strides, access.offset].map((value) => gang.partsOf(value));
  const apply = (op: 'add' | 'mul', a: Part, b: Part): Part => gang.apply(op, ['i32', 'i32'], 'i32', [a, b]);

  return gang.each(copies > 1 ? [...operands, context.privateCopy] : operands, (parts): Part => {
    // Ramps are added up apart, so that they enter the vector arithmetic once.
    let [base, step] = [start, fixed(0)];
    const vectors: Part[] = [];
    const add = (part: Part, by: Linear): void => {
      if (part.kind === 'ramp') {
        base = plus(base, times(code, part.base, by));
        step = plus(step, times(code, part.step, by));
      } else vectors.push(isFixed(by, 1) ? part : apply('mul', part, ramp(by)));
    };
    for (let d = 0; d < rank; d++) {
      const stride = parts[rank + d]!;
      if (stride.kind === 'ramp' && isUniform(stride)) add(parts[d]!, scaled(stride.base, size * copies));
      else add(apply('mul', parts[d]!, stride), fixed(size * copies));
    }
    add(parts[2 * rank]!, fixed(size * copies));
    if (copies > 1) add(parts.at(-1)!, fixed(size));
    const affine: Ramp = { kind: 'ramp', base, step };
    if (vectors.length === 0) return affine;
    const rest = vectors.reduce((a, b) => apply('add', a, b));
    const regular = copies === 1 && rest.kind === 'vector' && !!rest.regular;
    return { kind: 'vector', vector: apply('add', rest, affine).vector!, regular };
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
