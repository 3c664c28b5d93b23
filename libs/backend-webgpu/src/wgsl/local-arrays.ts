// Decides which of a work-item's arrays are variables of the entry point. WGSL promises a function only 8,192 bytes of
// variables, and Safari and Apple's GPUs hold it to that. The other arrays spill to a storage buffer.
import { type Body, type Buffer, buffersOf, type LocalBuffer, variablesOf, walk } from '@tessamp/ir';
import { elementSize } from '@tessamp/lang/internal';
import { roundUp } from '../device/memory.js';
import { wordsOf } from '../reports.js';

const MAX_FUNCTION_BYTES = 8192;

export interface Spill {
  /** Where each array starts among one work-item's bytes. */
  readonly starts: ReadonlyMap<Buffer, number>;
  readonly itemBytes: number;
}

/** The bytes that a body's scalar variables leave for arrays. They are negative if those alone are too many. */
export function roomForArrays(body: Body): number {
  // The prologue, a counted loop and an atomic's retry may each declare a word.
  let words = 1;
  walk(body, ({ kind }) => (words += +(kind === 'loop' || kind === 'atomic')));
  return MAX_FUNCTION_BYTES - 4 * variablesOf(body).reduce((sum, { type }) => sum + wordsOf(type), words);
}

/** The smallest arrays stay. As a variable, a narrow element takes a whole word. */
export function planSpill(body: Body): Spill {
  const bytesOf = ({ length, element }: LocalBuffer): number => Math.max(1, length) * Math.max(4, elementSize(element));
  const arrays = buffersOf(body).filter((buffer): buffer is LocalBuffer => buffer.space === 'private');
  const starts = new Map<Buffer, number>();
  let [room, itemBytes] = [roomForArrays(body), 0];
  for (const array of arrays.sort((a, b) => bytesOf(a) - bytesOf(b))) {
    if ((room -= bytesOf(array)) >= 0) continue;
    starts.set(array, itemBytes);
    itemBytes += roundUp(Math.max(1, array.length) * elementSize(array.element), 8);
  }
  return { starts, itemBytes };
}
