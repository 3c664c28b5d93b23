// Workers' own copies of buffers that a kernel only accumulates into.
import { identityOf } from '../codegen/atomics.js';
import type { AtomicUse } from '../plan/sharing.js';
import type { Block, Heap } from './heap.js';

export interface Copy {
  readonly use: AtomicUse;
  readonly original: Block;
  readonly block: Block;
}

function elementsOf({ memory }: Heap, { merge }: AtomicUse, { address, bytes }: Block): Int32Array | Uint32Array {
  return new (merge!.type === 'i32' ? Int32Array : Uint32Array)(memory.buffer, address, bytes >>> 2);
}

export function makeCopy(heap: Heap, use: AtomicUse, original: Block, address: number): Copy {
  const block = { address, bytes: original.bytes };
  elementsOf(heap, use, block).fill(identityOf(use.merge!.combiner, use.merge!.type));
  return { use, original, block };
}

export function mergeCopy(heap: Heap, { use, original, block }: Copy): void {
  const [into, from] = [elementsOf(heap, use, original), elementsOf(heap, use, block)];
  const { combiner } = use.merge!;
  for (let k = 0; k < into.length; k++) {
    const [a, b] = [into[k]!, from[k]!];
    if (combiner === 'add') into[k] = a + b;
    else if (combiner === 'min' || combiner === 'max') into[k] = Math[combiner](a, b);
    else into[k] = combiner === 'and' ? a & b : combiner === 'or' ? a | b : a ^ b;
  }
}
