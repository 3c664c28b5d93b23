// Device buffers, and the pools that reuse them.
import type { AmpError } from '@tessamp/lang';
import type { Connection, Resource } from './connection.js';

// `GPUBufferUsage` is no global in Node.
const [MAP_READ, COPY_SRC, COPY_DST, INDEX, VERTEX, UNIFORM, STORAGE, INDIRECT] = [1, 4, 8, 16, 32, 64, 128, 256];

/** Arrays can be rendered from as they are. */
export const ARRAY_USAGE: number = STORAGE | COPY_SRC | COPY_DST | INDEX | VERTEX | INDIRECT;
export const READBACK_USAGE: number = MAP_READ | COPY_DST;
export const UNIFORM_USAGE: number = UNIFORM | COPY_DST;

const MAX_IDLE_BYTES = 256 * 2 ** 20;
const MAX_IDLE_BUFFERS = 256;

export interface Memory extends Resource {
  readonly pool: Pool;
  /** The buffer's size. */
  readonly capacity: number;
  /** What its present owner asked for. */
  bytes: number;
  /** Absent while the device opens. */
  buffer: GPUBuffer | undefined;
  /** The number of the last batch that uses it. */
  lastBatch: number;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export class Pool {
  readonly #connection: Connection;
  readonly #usage: number;
  /** The size of the largest buffer that can be bound. */
  readonly largest: number;
  /** Does something once the queue has let go of a buffer. */
  readonly #afterUse: (memory: Memory, action: () => void) => void;
  readonly #buffers = new Set<Memory>();
  /** The oldest first. */
  readonly #idle: Memory[] = [];
  #idleBytes = 0;

  constructor(
    connection: Connection,
    usage: number,
    largest: number,
    afterUse: (memory: Memory, action: () => void) => void,
  ) {
    this.#connection = connection;
    this.#usage = usage;
    this.largest = largest;
    this.#afterUse = afterUse;
  }

  take(bytes: number): Memory {
    // Eight sizes to each doubling let arrays of nearly equal sizes share buffers, and waste at most an eighth.
    const step = Math.max(256, 2 ** Math.floor(Math.log2(bytes) - 3));
    const capacity = Math.min(roundUp(Math.max(bytes, 1), step), this.largest);
    const at = this.#idle.findLastIndex((memory) => memory.capacity === capacity && !memory.failure);
    if (at < 0) return this.#create(bytes, capacity);
    this.#idleBytes -= capacity;
    return Object.assign(this.#idle.splice(at, 1)[0]!, { bytes });
  }

  give(memory: Memory): void {
    if (memory.failure || memory.capacity > MAX_IDLE_BYTES) return this.#destroy(memory);
    this.#idle.push(memory);
    this.#idleBytes += memory.capacity;
    while (this.#idleBytes > MAX_IDLE_BYTES || this.#idle.length > MAX_IDLE_BUFFERS) this.#dropOldest();
  }

  /** Destroys every buffer, idle or not. */
  clear(reason: AmpError): void {
    for (const memory of this.#buffers) {
      memory.failure ??= reason;
      this.#destroy(memory);
    }
  }

  #create(bytes: number, capacity: number): Memory {
    const memory: Memory = {
      pool: this,
      capacity,
      bytes,
      buffer: undefined,
      lastBatch: -1,
      pending: undefined,
      failure: undefined,
    };
    this.#buffers.add(memory);
    this.#connection.prepare(memory, async (device) => {
      const attempt = (): ReturnType<Connection['guard']> =>
        this.#connection.guardAllocation(`to allocate ${bytes} bytes`, () => {
          memory.buffer = device.createBuffer({ size: capacity, usage: this.#usage });
        });
      const failure = await attempt();
      if (failure?.code !== 'out-of-memory' || this.#idle.length === 0) return failure;
      while (this.#idle.length > 0) this.#dropOldest();
      await device.queue.onSubmittedWorkDone();
      return attempt();
    });
    return memory;
  }

  #dropOldest(): void {
    const memory = this.#idle.shift()!;
    this.#idleBytes -= memory.capacity;
    this.#destroy(memory);
  }

  #destroy(memory: Memory): void {
    this.#buffers.delete(memory);
    this.#afterUse(memory, () => memory.buffer?.destroy());
  }
}
