// Allocates from one WebAssembly memory, which grows up to 4 GiB and never shrinks.
import { AmpError, OutOfMemoryError } from '@tessamp/lang';
import { alignUp, CONTROL_BYTES } from '@tessamp/simd';
import { MAX_PAGES } from '../wasm/encode.js';
import { reserveMemory } from './engine.js';

export interface Block {
  readonly address: number;
  readonly bytes: number;
}

/** No allocation starts lower, so that a small constant can be taken off any address without wrapping. */
const HEAP_START = CONTROL_BYTES;
/** A vector's idle lanes may read this far past an allocation. */
const OVERREAD = 1024;
const PAGE = 65536;
const LIMIT = MAX_PAGES * PAGE - OVERREAD;
/** Large arrays of one size, end to end, would all fall in the same sets of the cache. */
const STAGGER = 1088;

export const MAX_ALLOCATION: number = LIMIT - HEAP_START - 2 ** 20;

const footprint = (bytes: number): number => alignUp(Math.max(bytes, 1)) + (bytes >= 4096 ? STAGGER : 0);

export class Heap {
  readonly memory: WebAssembly.Memory;
  bytes!: Uint8Array;
  words!: Int32Array;
  doubles!: Float64Array;
  /** While this is above zero, the user has typed arrays over memory that is not shared, which growth would detach. */
  detachableLoans = 0;
  /** In order of address, and never touching. */
  readonly #gaps: { start: number; end: number }[];
  readonly #capacity: number;

  constructor(shared: boolean) {
    const { memory, maximum } = reserveMemory(HEAP_START / PAGE, shared);
    this.memory = memory;
    this.#capacity = maximum * PAGE;
    this.#gaps = [{ start: HEAP_START, end: LIMIT - (MAX_PAGES - maximum) * PAGE }];
    this.#view();
  }

  allocate(bytes: number): Block {
    const size = footprint(bytes);
    const at = this.#gaps.findIndex(({ start, end }) => end - start >= size);
    const gap = this.#gaps[at];
    if (!gap)
      throw exhausted(bytes, `the ${Math.floor(this.#capacity / 2 ** 20)} MiB that WebAssembly has here leave no room`);
    const missing = gap.start + size + OVERREAD - this.words.byteLength;
    if (missing > 0) {
      if (this.detachableLoans > 0) {
        throw new AmpError(
          'The wasm accelerator cannot take more memory during `withData` on a page that is not cross-origin isolated. ' +
            'Make and use other arrays before or after the call.',
          'invalid-operation',
        );
      }
      try {
        this.memory.grow(Math.ceil(missing / PAGE));
      } catch (cause) {
        throw exhausted(bytes, 'its memory could not grow', cause);
      }
      this.#view();
    }
    const block = { address: gap.start, bytes };
    gap.start += size;
    if (gap.start === gap.end) this.#gaps.splice(at, 1);
    return block;
  }

  free({ address, bytes }: Block): void {
    const gaps = this.#gaps;
    const freed = { start: address, end: address + footprint(bytes) };
    let at = gaps.findIndex(({ start }) => start > address);
    if (at < 0) at = gaps.length;
    if (gaps[at]?.start === freed.end) freed.end = gaps.splice(at, 1)[0]!.end;
    if (gaps[at - 1]?.end === freed.start) gaps[at - 1]!.end = freed.end;
    else gaps.splice(at, 0, freed);
  }

  clear(address: number, bytes: number): void {
    this.bytes.fill(0, address, address + bytes);
  }

  /** Leaves every typed array over memory that is not shared empty. */
  detach(): void {
    this.memory.grow(0);
    this.#view();
  }

  #view(): void {
    const { buffer } = this.memory;
    [this.bytes, this.words, this.doubles] = [new Uint8Array(buffer), new Int32Array(buffer), new Float64Array(buffer)];
  }
}

function exhausted(bytes: number, reason: string, cause?: unknown): OutOfMemoryError {
  const message = `The wasm accelerator cannot allocate ${bytes} bytes: ${reason}. Dispose of arrays that are no longer needed, or work in smaller pieces.`;
  return new OutOfMemoryError(message, { cause });
}
