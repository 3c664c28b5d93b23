// Holds work back in batches, submits each as one command buffer, and gives every task its own outcome. A batch
// waits until the device has accepted its buffers and pipelines: a bad one would void its neighbours' work too.
import { AmpError } from '@tessamp/lang';
import { backendFailure, type Connection, type Resource } from './connection.js';
import { ARRAY_USAGE, type Memory, Pool, READBACK_USAGE, roundUp, UNIFORM_USAGE } from './memory.js';

/** The most launches in a batch is this over the size of a parameter block, which is mostly 256 bytes. */
const UNIFORM_BYTES = 2 ** 18;
const REPORT_BYTES = 2 ** 20;
/** What a batch reads back, unless one task alone needs more. */
const READBACK_BYTES = 2 ** 26;
/** Every device accepts this alignment of a dynamic offset. */
const UNIFORM_ALIGNMENT = 256;
/** Below this, a second copy of the data costs less than error scopes of its own. */
const DIRECT_WRITE_BYTES = 2 ** 16;
const MAP_MODE_READ = 1;

/** Where a task's shares of the batch's buffers start, in bytes. */
export interface Shares {
  readonly uniformOffset: number;
  readonly reportOffset: number;
  readonly readbackOffset: number;
}

export interface Encoding {
  readonly uniforms: Memory;
  readonly uniformData: DataView;
  readonly reports: Memory;
  readonly readback: Memory | undefined;
  pass(): GPUComputePassEncoder;
  /** Offsets and size are multiples of four. */
  copy(source: Memory, sourceOffset: number, destination: Memory, destinationOffset: number, bytes: number): void;
}

export interface Task {
  readonly memories: readonly Memory[];
  readonly pipeline?: Resource;
  readonly uniformBytes?: number;
  /** Zeroed before the task runs, and read back. */
  readonly reportBytes?: number;
  readonly readbackBytes?: number;
  /** Memory whose contents are lost if the task fails. */
  readonly fills?: Memory | undefined;
  encode(encoding: Encoding, shares: Shares): void;
  /** Gets the task's report or read-back bytes, which are valid only during the call. */
  finish?(bytes: Uint8Array): AmpError | undefined;
}

export interface Ticket extends Shares {
  readonly task: Task;
  readonly batch: Batch;
  failure: AmpError | undefined;
}

class Batch {
  readonly number: number;
  /** Written before any of the tasks runs. */
  readonly uploads: { memory: Memory; offset: number; data: Uint8Array<ArrayBuffer> }[] = [];
  readonly tickets: Ticket[] = [];
  readonly awaited: Set<Promise<void>> = new Set();
  readonly afterSubmit: (() => void)[] = [];
  uniformBytes = 0;
  reportBytes = 0;
  readbackBytes = 0;
  finish!: () => void;
  readonly finished: Promise<void> = new Promise((resolve) => (this.finish = resolve));

  constructor(number: number) {
    this.number = number;
  }
}

export class Queue {
  readonly connection: Connection;
  readonly arrays: Pool;
  readonly #readbacks: Pool;
  readonly #uniformPool: Pool;
  readonly #uniforms: Memory;
  readonly #uniformData = new DataView(new ArrayBuffer(UNIFORM_BYTES));
  #reports: Memory;
  /** Not yet submitted, the oldest first. Only `#open` takes more work. */
  readonly #held: Batch[] = [];
  #open: Batch | undefined;
  #batches = 0;
  #waiting = false;
  #last: Promise<void> = Promise.resolve();

  constructor(connection: Connection, largest: number) {
    this.connection = connection;
    const pool = (usage: number, limit: number): Pool =>
      new Pool(connection, usage, limit, (memory, action) => this.#afterUse(memory, action));
    this.arrays = pool(ARRAY_USAGE, largest);
    this.#readbacks = pool(READBACK_USAGE, largest);
    this.#uniformPool = pool(UNIFORM_USAGE, UNIFORM_BYTES);
    this.#uniforms = this.#uniformPool.take(UNIFORM_BYTES);
    this.#reports = this.arrays.take(REPORT_BYTES);
  }

  /** Writes whole words. It takes its copy of `data` before it returns. */
  upload(memory: Memory, offset: number, data: Uint8Array): void {
    const { connection } = this;
    // Not every WebGPU takes shared or resizable memory.
    const plain = data.buffer instanceof ArrayBuffer && !('resizable' in data.buffer && data.buffer.resizable);
    if (plain && data.length >= DIRECT_WRITE_BYTES && !memory.pending && !memory.failure && !connection.failure) {
      if (this.#isHeld(memory)) this.flush();
      if (!this.#isHeld(memory)) {
        const write = (): void => connection.device.queue.writeBuffer(memory.buffer!, offset, data);
        return connection.prepare(memory, () => connection.guard('to write to a buffer', write));
      }
    }
    if (this.#open?.tickets.length && memory.lastBatch === this.#open.number) this.flush();
    const batch = this.#batch();
    batch.uploads.push({ memory, offset, data: new Uint8Array(data) });
    this.#use(batch, memory);
  }

  add(task: Task): Ticket {
    const { uniformBytes = 0, reportBytes = 0, readbackBytes = 0 } = task;
    const open = this.#open;
    const overflows =
      open &&
      (open.uniformBytes + uniformBytes > UNIFORM_BYTES ||
        open.reportBytes + reportBytes > this.#reports.capacity ||
        open.readbackBytes + readbackBytes > READBACK_BYTES);
    if (overflows) this.flush();
    if (reportBytes > this.#reports.capacity) {
      this.arrays.give(this.#reports);
      this.#reports = this.arrays.take(reportBytes);
    }
    const batch = this.#batch();
    const ticket: Ticket = {
      task,
      batch,
      failure: undefined,
      uniformOffset: batch.uniformBytes,
      reportOffset: batch.reportBytes,
      readbackOffset: batch.readbackBytes,
    };
    batch.tickets.push(ticket);
    batch.uniformBytes += roundUp(uniformBytes, UNIFORM_ALIGNMENT);
    batch.reportBytes += reportBytes;
    batch.readbackBytes += readbackBytes;
    for (const memory of task.memories) this.#use(batch, memory);
    for (const resource of [task.pipeline, this.#reports]) if (resource?.pending) batch.awaited.add(resource.pending);
    if (batch.readbackBytes >= READBACK_BYTES) this.flush();
    return ticket;
  }

  async settled(ticket: Ticket): Promise<void> {
    await ticket.batch.finished;
    if (ticket.failure) throw ticket.failure;
  }

  /** Drops a task that is still held back. WebGPU has no way to stop one that was submitted. */
  cancel(ticket: Ticket): void {
    if (this.#held.includes(ticket.batch)) ticket.failure ??= new AmpError('The launch was cancelled.', 'cancelled');
  }

  flush(): void {
    this.#open = undefined;
    while (!this.#waiting && this.#held.length > 0 && this.#held[0] !== this.#open) {
      const batch = this.#held[0]!;
      if (batch.awaited.size > 0) return void this.#waitFor(batch);
      this.#held.shift();
      void this.#submit(batch, this.#last);
      this.#last = batch.finished;
    }
  }

  /** Settles when all the work so far has ended, well or badly. */
  idle(): Promise<void> {
    this.flush();
    return this.#held.at(-1)?.finished ?? this.#last;
  }

  /** Settles when all the work so far has been submitted, and fails if `memory` has. */
  async submitted(memory: Memory): Promise<void> {
    const batch = this.#batch();
    this.#use(batch, memory);
    await new Promise<void>((resolve) => batch.afterSubmit.push(resolve));
    const failure = this.connection.failure ?? memory.failure;
    if (failure) throw failure;
  }

  /** Destroys every buffer. Any later use of one fails for this reason. */
  clear(reason: AmpError): void {
    for (const pool of [this.arrays, this.#readbacks, this.#uniformPool]) pool.clear(reason);
  }

  #batch(): Batch {
    if (this.#open) return this.#open;
    const batch = (this.#open = new Batch(this.#batches++));
    this.#held.push(batch);
    this.#use(batch, this.#uniforms);
    // Whatever the caller does without awaiting goes into one submission.
    queueMicrotask(() => this.#open === batch && this.flush());
    return batch;
  }

  #use(batch: Batch, memory: Memory): void {
    memory.lastBatch = batch.number;
    if (memory.pending) batch.awaited.add(memory.pending);
  }

  #isHeld(memory: Memory): boolean {
    return memory.lastBatch >= (this.#held[0]?.number ?? Infinity);
  }

  #afterUse(memory: Memory, action: () => void): void {
    if (this.#isHeld(memory)) this.#held.at(-1)!.afterSubmit.push(action);
    else if (memory.pending) void memory.pending.then(action);
    else action();
  }

  async #waitFor(batch: Batch): Promise<void> {
    this.#waiting = true;
    await Promise.all(batch.awaited);
    batch.awaited.clear();
    this.#waiting = false;
    this.flush();
  }

  async #submit(batch: Batch, previous: Promise<void>): Promise<void> {
    const { connection } = this;
    const bytes = batch.readbackBytes + batch.reportBytes;
    const readback = bytes > 0 && !connection.failure ? this.#readbacks.take(bytes) : undefined;
    let failure = connection.failure ?? this.#uniforms.failure ?? this.#reports.failure;
    const submitted = failure ?? connection.guard('to run a batch of work', () => this.#encode(batch, readback));
    for (const action of batch.afterSubmit) action();
    if (!failure) {
      const ended =
        readback?.buffer!.mapAsync(MAP_MODE_READ, 0, bytes) ?? connection.device.queue.onSubmittedWorkDone();
      const waited = ended.then(
        () => undefined,
        (error: Error) => backendFailure('to finish a batch of work', error),
      );
      const [rejected, unfinished] = await Promise.all([submitted, waited, readback?.pending, previous]);
      if (unfinished) await connection.diagnose();
      failure = connection.failure ?? readback?.failure ?? rejected ?? unfinished;
    }
    try {
      this.#deliver(batch, failure ?? new Uint8Array(readback?.buffer!.getMappedRange(0, bytes) ?? new ArrayBuffer(0)));
    } finally {
      if (readback) {
        readback.failure ??= failure;
        if (!failure) readback.buffer!.unmap();
        this.#readbacks.give(readback);
      }
      batch.finish();
    }
  }

  #encode(batch: Batch, readback: Memory | undefined): void {
    const { device } = this.connection;
    for (const { memory, offset, data } of batch.uploads) {
      if (!memory.failure) device.queue.writeBuffer(memory.buffer!, offset, data);
    }
    const encoder = device.createCommandEncoder();
    let pass: GPUComputePassEncoder | undefined;
    const encoding: Encoding = {
      uniforms: this.#uniforms,
      uniformData: this.#uniformData,
      reports: this.#reports,
      readback,
      pass: () => (pass ??= encoder.beginComputePass()),
      copy(source, sourceOffset, destination, destinationOffset, bytes) {
        pass = pass?.end();
        encoder.copyBufferToBuffer(source.buffer!, sourceOffset, destination.buffer!, destinationOffset, bytes);
      },
    };
    if (batch.reportBytes > 0) encoder.clearBuffer(this.#reports.buffer!, 0, batch.reportBytes);
    for (const ticket of batch.tickets) {
      const { task } = ticket;
      ticket.failure ??= task.pipeline?.failure ?? task.memories.find((memory) => memory.failure)?.failure;
      if (!ticket.failure) task.encode(encoding, ticket);
      else if (task.fills) task.fills.failure ??= ticket.failure;
    }
    if (batch.reportBytes > 0) encoding.copy(this.#reports, 0, readback!, batch.readbackBytes, batch.reportBytes);
    pass?.end();
    if (batch.uniformBytes > 0) {
      device.queue.writeBuffer(this.#uniforms.buffer!, 0, this.#uniformData.buffer, 0, batch.uniformBytes);
    }
    device.queue.submit([encoder.finish()]);
  }

  #deliver(batch: Batch, outcome: Uint8Array | AmpError): void {
    const failed = outcome instanceof AmpError;
    if (failed) for (const { memory } of batch.uploads) memory.failure ??= outcome;
    for (const ticket of batch.tickets) {
      const { reportBytes, readbackBytes = 0, fills } = ticket.task;
      if (failed) {
        ticket.failure ??= outcome;
        if (fills) fills.failure ??= outcome;
      } else if (!ticket.failure) {
        const start = reportBytes ? batch.readbackBytes + ticket.reportOffset : ticket.readbackOffset;
        try {
          ticket.failure = ticket.task.finish?.(outcome.subarray(start, start + (reportBytes || readbackBytes)));
        } catch (error) {
          ticket.failure = new AmpError(`A result could not be delivered: ${error}`, 'backend-failure', {
            cause: error,
          });
        }
      }
    }
    // A ticket keeps its batch alive, and the runtime may keep a ticket for long.
    batch.uploads.length = batch.tickets.length = 0;
  }
}
