// Describes where an access finds its elements, and has the target add that up.
import type { Access } from '@tessamp/ir';
import type { Node } from '../graph/code.js';
import { fixed } from '../graph/linear.js';
import { FRAME } from '../layout.js';
import type { Term } from '../target.js';
import type { GangContext, Mask } from './context.js';
import { isUniform, type Part, ramp } from './gang.js';
import type { Address, Place } from './places.js';

/**
 * One for each part. Parts with the same elements and the same running lanes have the same object. With `isShared`,
 * lanes that have one element do one thing with it, so it does not matter which are running.
 */
export function addressesOf(context: GangContext, access: Access, mask: Mask, isShared: boolean): Address[] {
  const { gang, module, frame } = context;
  const { buffer } = access;
  const rank = access.indices.length;
  const copies = buffer.space === 'private' ? context.privateCopies : 1;
  const start = startOf(context, access, copies);
  const operands = [...access.indices, ...access.strides, access.offset].map((value) => gang.partsOf(value));
  if (copies > 1) operands.push(context.privateCopy);
  const masks = gang.masksOf(isShared && operands.flat().every(isUniform) ? undefined : mask);
  const isWritten = module.kernel.views.some((view) => view.buffer === buffer && view.writes);
  const spread = (stride: Part): Part =>
    copies > 1 ? gang.apply('mul', ['i32', 'i32'], 'i32', [stride, ramp(fixed(copies))]) : stride;

  return gang.each<[Node | undefined, ...Part[]], Address>([masks, ...operands], ([running, ...parts]) => {
    const terms = access.indices.map((_, d): Term => ({ index: parts[d]!, stride: spread(parts[rank + d]!) }));
    terms.push({ index: parts[2 * rank]!, stride: ramp(fixed(copies)) });
    if (copies > 1) terms.push({ index: parts.at(-1)!, stride: ramp(fixed(1)) });
    return module.target.address(gang, { access, start, terms, mask: running, trash: frame, isWritten });
  });
}

function startOf({ gang, module, frame }: GangContext, { buffer }: Access, copies: number): Place {
  const pointerAt = (offset: number): Node => gang.code.invariant(`${module.target.pointer}.load`, offset, frame);
  if (buffer.space === 'global') return [pointerAt(FRAME.buffers + 8 * buffer.binding), 0];
  if (buffer.space !== 'constant')
    return [module.isWrittenOut ? gang.code.op(`${frame.type}.scratch`) : frame, module.arrayOffset(buffer, copies)];
  return [module.target.pointer === 'i32' ? gang.code.int(0) : pointerAt(FRAME.tables), module.tableOffset(buffer)];
}

/** The pointer to item `index` of a list whose items have that many bytes. */
export function itemAt({ gang: { code } }: GangContext, list: Node, index: Node, bytes: number): Node {
  const offset = code.op('i32.mul', index, bytes);
  return code.op(`${list.type}.add`, list, list.type === 'i64' ? code.op('i64.extend_i32_u', offset) : offset);
}
