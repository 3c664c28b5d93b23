// Moves bytes to, from and within the device. WebGPU copies only whole words, between different buffers, so a
// kernel of our own does the rest.
import { type Access, Builder, type GlobalBuffer, type Kernel } from '@tessamp/ir';
import { elementAt } from '@tessamp/ir/internal';
import type { Encoder } from './batch.js';
import { type Memory, roundUp } from './memory.js';
import type { Job } from './pipeline.js';
import type { Queue } from './queue.js';

/** Runs `byteCopyKernel`. */
export type CopyBytes = (job: Job) => void;

/** Copies a byte for each work-item, from buffer 0 at parameter 0 to buffer 1 at parameter 1. */
export function byteCopyKernel(): Kernel {
  const b = new Builder();
  const buffers = [0, 1].map((binding): GlobalBuffer => ({ space: 'global', binding }));
  const [source, destination] = buffers.map((buffer, index): Access => {
    const offset = b.parameter(index, 'i32');
    return elementAt(buffer, 'u8', b.builtin('global', 0), { offset });
  });
  b.emit({ kind: 'store', access: destination!, value: b.load(source!) });
  const parameters = ['from', 'to'].map((name) => ({ name, type: 'i32' }) as const);
  return { rank: 1, tile: undefined, parameters, buffers, views: [], doubles: undefined, body: b.body };
}

/** Whether a range is whole words, or could be made so by taking in the unused end of its buffer. */
function isWholeWords(memory: Memory, offset: number, bytes: number): boolean {
  return offset % 4 === 0 && (bytes % 4 === 0 || offset + bytes === memory.bytes);
}

export class Transfers {
  readonly #queue: Queue;
  readonly #copyBytes: CopyBytes;

  constructor(queue: Queue, copyBytes: CopyBytes) {
    this.#queue = queue;
    this.#copyBytes = copyBytes;
  }

  write(memory: Memory, offset: number, source: Uint8Array): void {
    const head = Math.min(-offset & 3, source.length);
    const tail = source.length - ((source.length - head) % 4);
    this.#writePartOfWord(memory, offset, source.subarray(0, head));
    if (tail > head) this.#queue.upload(memory, offset + head, source.subarray(head, tail));
    this.#writePartOfWord(memory, offset + tail, source.subarray(tail));
  }

  async read(memory: Memory, offset: number, destination: Uint8Array): Promise<void> {
    const skipped = offset % 4;
    const bytes = roundUp(skipped + destination.length, 4);
    const ticket = this.#queue.add({
      memories: [memory],
      readbackBytes: bytes,
      encode: (encoder, { readbackOffset }) =>
        bytes > 0 && encoder.copy(memory, offset - skipped, encoder.buffers.readback!, readbackOffset, bytes),
      finish: (data) => void destination.set(data.subarray(skipped, skipped + destination.length)),
    });
    return this.#queue.settled(ticket);
  }

  copy(source: Memory, from: number, destination: Memory, to: number, bytes: number): void {
    if (bytes === 0) return;
    if (source === destination) {
      return this.#throughSpare(bytes, (spare) => {
        this.copy(source, from, spare, 0, bytes);
        this.copy(spare, 0, destination, to, bytes);
      });
    }
    if (from % 4 !== 0 || !isWholeWords(destination, to, bytes)) {
      return this.#copyBytes({ buffers: [source, destination], domain: [bytes], parameters: [from | 0, to | 0] });
    }
    this.#queue.add({
      memories: [source, destination],
      fills: destination,
      encode: (encoder) => encoder.copy(source, from, destination, to, roundUp(bytes, 4)),
    });
  }

  clear(memory: Memory, offset: number, bytes: number): void {
    const head = Math.min(-offset & 3, bytes);
    const tail = bytes - ((bytes - head) % 4);
    this.#writePartOfWord(memory, offset, new Uint8Array(head));
    if (tail > head) {
      const encode = (encoder: Encoder): void => encoder.clear(memory, offset + head, tail - head);
      this.#queue.add({ memories: [memory], fills: memory, encode });
    }
    this.#writePartOfWord(memory, offset + tail, new Uint8Array(bytes - tail));
  }

  #writePartOfWord(memory: Memory, offset: number, bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const word = new Uint8Array(4);
    word.set(bytes);
    if (isWholeWords(memory, offset, bytes.length)) return this.#queue.upload(memory, offset, word);
    this.#throughSpare(4, (spare) => {
      this.#queue.upload(spare, 0, word);
      this.copy(spare, 0, memory, offset, bytes.length);
    });
  }

  #throughSpare(bytes: number, use: (spare: Memory) => void): void {
    const spare = this.#queue.arrays.take(bytes);
    use(spare);
    this.#queue.arrays.give(spare);
  }
}
