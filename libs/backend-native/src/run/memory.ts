// The accelerator's memory, and the host's that it borrows.
//
// Each allocation is a `SharedArrayBuffer` of its own. That cannot be transferred or shrunk, and lives while anything
// refers to it, so a typed array that the user keeps from a loan never dangles. The collector does not count its
// bytes, so a freed one is used again or has its pages returned at once.
import { OutOfMemoryError } from '@tessamp/lang';
import { type Address, addressOf, type Runtime } from './runtime.js';

export class Block {
  readonly buffer: ArrayBufferLike;
  readonly byteOffset: number;
  readonly bytes: number;
  readonly address: Address;
  /** Nothing has written to it yet, so clearing it would only commit its pages. */
  isZero = false;
  wasLent = false;

  constructor(buffer: ArrayBufferLike, byteOffset: number, bytes: number, address?: Address) {
    this.buffer = buffer;
    this.byteOffset = byteOffset;
    this.bytes = bytes;
    this.address = address ?? addressOf(new DataView(buffer, byteOffset, 0));
  }
}

const LINE = 64;
const HUGE_PAGE = 2 * 2 ** 20;
/** Large arrays that all start on a page boundary would fall in the same sets of the cache. */
const STAGGER = { fromBytes: 65536, step: 1088, steps: 16 } as const;
/** Fresh pages cost several times as much to fill as used ones, and algorithms free and allocate in turn. */
const SPARE = { bytes: 256 * 2 ** 20, count: 64 } as const;
/** The longest `Uint8Array` in Node 20. */
const MAX_LOAN_BYTES = 2 ** 32;

export interface MemoryOptions {
  /** The system promises more memory than it has, and kills a process that uses it. So the total is bounded here. */
  readonly limit: number;
  /** A block is neither padded nor reused, so that a sanitiser sees any access outside it. */
  readonly isExact: boolean;
}

export class Memory {
  readonly #runtime: Runtime;
  readonly #options: MemoryOptions;
  readonly #live = new Set<Block>();
  #liveBytes = 0;
  /** Oldest first. */
  readonly #spares: Block[] = [];
  #spareBytes = 0;
  #staggered = 0;

  constructor(runtime: Runtime, options: MemoryOptions) {
    this.#runtime = runtime;
    this.#options = options;
  }

  allocate(bytes: number): Block {
    const { limit, isExact } = this.#options;
    if (this.#liveBytes + bytes > limit)
      throw exhausted(bytes, `it holds ${this.#liveBytes} already, and the machine has ${limit}`);
    if (isExact) return this.#count(new Block(reserve(bytes, 0), 0, bytes));
    const at = this.#spares.findLastIndex((spare) => roomIn(spare) >= bytes && roomIn(spare) <= 1.25 * bytes + LINE);
    if (at < 0) return this.allocateAligned(bytes);
    const { buffer, byteOffset, address } = this.#takeSpare(at);
    return this.#count(new Block(buffer, byteOffset, bytes, address));
  }

  /** The block starts on a cache line, and is zero. */
  allocateAligned(bytes: number): Block {
    const stagger = bytes < STAGGER.fromBytes ? 0 : (this.#staggered++ % STAGGER.steps) * STAGGER.step;
    const buffer = reserve(bytes, LINE + stagger);
    const start = addressOf(new DataView(buffer));
    const offset = LINE - (start % LINE) + stagger;
    // A fault then brings in 2 MiB at once, which fills new memory four times as fast. Gathers miss the TLB less too.
    if (bytes >= 2 * HUGE_PAGE) this.#runtime.preferHugePages(start, buffer.byteLength);
    const block = new Block(buffer, offset, bytes, start + offset);
    block.isZero = true;
    return this.#count(block);
  }

  free(block: Block): void {
    if (!this.#live.delete(block)) return;
    this.#liveBytes -= block.bytes;
    if (block.wasLent || block.bytes > SPARE.bytes || this.#options.isExact) return this.#drop(block);
    this.#spares.push(block);
    this.#spareBytes += roomIn(block);
    while (this.#spareBytes > SPARE.bytes || this.#spares.length > SPARE.count) this.#drop(this.#takeSpare(0));
  }

  clear(block: Block, offset: number, bytes: number): void {
    if (!block.isZero) this.#runtime.clear(locate(block, offset, bytes), bytes);
  }

  lend(block: Block): { readonly bytes: Uint8Array; end(): void } | undefined {
    if (block.bytes > MAX_LOAN_BYTES) return undefined;
    block.wasLent = true;
    block.isZero = false;
    return { bytes: new Uint8Array(block.buffer, block.byteOffset, block.bytes), end: () => {} };
  }

  dispose(): void {
    for (const block of [...this.#live, ...this.#spares]) this.#drop(block);
  }

  #count(block: Block): Block {
    this.#live.add(block);
    this.#liveBytes += block.bytes;
    return block;
  }

  #takeSpare(at: number): Block {
    const [spare] = this.#spares.splice(at, 1) as [Block];
    this.#spareBytes -= roomIn(spare);
    return spare;
  }

  #drop(block: Block): void {
    this.#runtime.dropPages(block.address, roomIn(block));
  }
}

function roomIn({ buffer, byteOffset }: Block): number {
  return buffer.byteLength - byteOffset;
}

/** C checks nothing, so every address that it is given passes through here. */
export function locate(block: Block, offset: number, bytes: number): Address {
  if (offset >= 0 && bytes >= 0 && offset + bytes <= Math.min(block.bytes, roomIn(block)))
    return block.address + offset;
  throw new RangeError(
    `Bytes ${offset} to ${offset + bytes} are outside a buffer of ${Math.max(Math.min(block.bytes, roomIn(block)), 0)}. ` +
      'It may have been transferred or shrunk.',
  );
}

function reserve(bytes: number, slack: number): SharedArrayBuffer {
  try {
    return new SharedArrayBuffer(bytes + slack);
  } catch (cause) {
    throw exhausted(bytes, 'the system refused them', cause);
  }
}

function exhausted(bytes: number, reason: string, cause?: unknown): OutOfMemoryError {
  const message = `The native accelerator cannot allocate ${bytes} bytes: ${reason}. Dispose of arrays that are no longer needed, or work in smaller pieces.`;
  return new OutOfMemoryError(message, { cause });
}
