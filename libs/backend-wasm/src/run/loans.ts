// Lends blocks of the heap to the host, such that a typed array which the user keeps never shows another block.
//
// Memory that is not shared is detached when the loan ends. Shared memory cannot be, so a block is lent through a
// `SharedArrayBuffer` object of its own, and is not reused until the collector has taken that object: every typed array
// made from the lent one refers to it.
import type { Block, Heap } from './heap.js';

export interface Loan {
  readonly bytes: Uint8Array;
  end(): void;
}

/** Finalizers do not run in a loop that never awaits. Past this many bytes in quarantine, the runtime lends copies. */
const MAX_QUARANTINE_BYTES = 512 * 2 ** 20;

/** A clone of a shared buffer should be a new object for the same memory. Bun makes a copy, and jsdom cannot clone. */
function clonesShareMemory(): boolean {
  if (typeof structuredClone === 'undefined') return false;
  const probe = new Uint8Array(new SharedArrayBuffer(1));
  new Uint8Array(structuredClone(probe.buffer))[0] = 1;
  return probe[0] === 1;
}

export class Loans {
  readonly #heap: Heap;
  readonly #isShared: boolean;
  /** The buffer of each lent block that has not been freed. */
  readonly #buffers = new Map<Block, ArrayBufferLike>();
  readonly #quarantine = new FinalizationRegistry<Block>((block) => {
    this.#quarantinedBytes -= block.bytes;
    this.#heap.free(block);
  });
  #quarantinedBytes = 0;

  constructor(heap: Heap, isShared: boolean) {
    this.#heap = heap;
    this.#isShared = isShared;
  }

  lend(block: Block): Loan | undefined {
    const heap = this.#heap;
    if (!this.#isShared) {
      heap.detachableLoans++;
      return {
        bytes: heap.bytes.subarray(block.address, block.address + block.bytes),
        end: () => void (--heap.detachableLoans === 0 && heap.detach()),
      };
    }
    let buffer = this.#buffers.get(block);
    if (!buffer && (this.#quarantinedBytes >= MAX_QUARANTINE_BYTES || !clonesShareMemory())) return undefined;
    if (!buffer) this.#buffers.set(block, (buffer = structuredClone(heap.memory.buffer)));
    return { bytes: new Uint8Array(buffer, block.address, block.bytes), end: () => {} };
  }

  free(block: Block): void {
    const buffer = this.#buffers.get(block);
    if (!buffer) return this.#heap.free(block);
    this.#buffers.delete(block);
    this.#quarantinedBytes += block.bytes;
    this.#quarantine.register(buffer, block);
  }
}
