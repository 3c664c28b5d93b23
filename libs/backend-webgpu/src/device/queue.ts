// Holds work back in batches, and submits them in order. A batch waits until the device has accepted its buffers and
// pipelines: a bad one would void its neighbours' work too.
import { AmpError } from '@tessamp/lang';
import { Batch, type Task, type Ticket } from './batch.js';
import { backendFailure, type Connection } from './connection.js';
import { ARRAY_USAGE, type Memory, Pool, READBACK_USAGE, UNIFORM_USAGE } from './memory.js';
import { withoutSpinning } from './waiting.js';

/** Room for about a thousand launches with different numbers. */
const UNIFORM_BYTES = 2 ** 18;
const REPORT_BYTES = 2 ** 20;
/** What a batch reads back, unless one task alone needs more. */
const READBACK_BYTES = 2 ** 26;
const MAX_TASKS = 4096;
/** This much work goes ahead, so that the device is busy while the host prepares the rest. Each time, it doubles. */
const HEAD_START_WORK = 2 ** 29;
/** The doubling stops here, since a GPU's watchdog times each submission. */
const MAX_BATCH_WORK = 2 ** 33;
/** Below this, a second copy of the data costs less than error scopes of its own. */
const DIRECT_WRITE_BYTES = 2 ** 16;
const MAP_MODE_READ = 1;

export class Queue {
  readonly connection: Connection;
  readonly arrays: Pool;
  readonly #readbacks: Pool;
  readonly #uniformPool: Pool;
  readonly #uniforms: Memory;
  readonly #uniformWords = new Uint32Array(UNIFORM_BYTES / 4);
  #reports: Memory;
  /** Not yet submitted, the oldest first. Only `#open` takes more work. */
  readonly #held: Batch[] = [];
  #open: Batch | undefined;
  #batches = 0;
  #running = 0;
  #waiting = false;
  #last: Promise<void> = Promise.resolve();
  /** When the device last finished a batch. */
  #lastEnd = 0;
  /** A software driver shares the host's cores, so it gains nothing from a head start, and it has no watchdog. */
  readonly #isEmulated: boolean;

  constructor(connection: Connection, largest: number, isEmulated: boolean) {
    this.#isEmulated = isEmulated;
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
    const { uniforms, reportBytes = 0, readbackBytes = 0 } = task;
    const open = this.#open;
    const enough = Math.min(HEAD_START_WORK * 2 ** (this.#running + this.#held.length - 1), MAX_BATCH_WORK);
    const overflows =
      open &&
      (open.tickets.length >= MAX_TASKS ||
        (open.work >= enough && !this.#isEmulated) ||
        open.uniformBytes + (uniforms?.byteLength ?? 0) > UNIFORM_BYTES ||
        open.reportBytes + reportBytes > this.#reports.capacity ||
        open.readbackBytes + readbackBytes > READBACK_BYTES);
    if (overflows) this.flush();
    if (reportBytes > this.#reports.capacity) {
      this.arrays.give(this.#reports);
      this.#reports = this.arrays.take(reportBytes);
    }
    const batch = this.#batch();
    const ticket = batch.add(task);
    for (const memory of task.memories) this.#use(batch, memory);
    if (reportBytes > 0) this.#use(batch, this.#reports);
    if (task.pipeline?.pending) batch.awaited.add(task.pipeline.pending);
    if (batch.readbackBytes >= READBACK_BYTES) this.flush();
    return ticket;
  }

  /**
   * Adds a launch that runs as `slices`, which use only what `task` names. Everything after it is held back until it ends.
   */
  addSliced(task: Task, slices: Iterable<Task>): Ticket {
    this.flush();
    const ticket = this.add(task);
    ticket.batch.slices = slices;
    this.flush();
    return ticket;
  }

  async settled(ticket: Ticket): Promise<void> {
    await ticket.batch.finished;
    if (ticket.failure) throw ticket.failure;
  }

  /** Drops a task, or the slices of one, that are still held back. WebGPU has no way to stop what was submitted. */
  cancel(ticket: Ticket): void {
    if (this.#held.includes(ticket.batch)) ticket.failure ??= new AmpError('The launch was cancelled.', 'cancelled');
  }

  flush(): void {
    this.#open = undefined;
    while (!this.#waiting && this.#held.length > 0 && this.#held[0] !== this.#open) {
      const batch = this.#held[0]!;
      if (batch.awaited.size > 0) return void this.#waitFor(batch);
      if (batch.slices) return void this.#runSlices(batch, batch.slices);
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

  /** Two slices are in flight at a time, so that the device does not wait for the host. */
  async #runSlices(whole: Batch, slices: Iterable<Task>): Promise<void> {
    this.#waiting = true;
    const ticket = whole.tickets[0]!;
    let previous = this.#last;
    for (const slice of slices) {
      if (ticket.failure) break;
      const batch = new Batch(whole.number);
      const own = batch.add(slice);
      void this.#submit(batch, this.#last);
      const ended = (this.#last = batch.finished.then(() => void (ticket.failure ??= own.failure)));
      await previous;
      previous = ended;
    }
    await previous;
    whole.slices = undefined;
    this.#waiting = false;
    this.flush();
  }

  async #submit(batch: Batch, previous: Promise<void>): Promise<void> {
    const { connection } = this;
    const { device } = connection;
    const bytes = batch.readbackBytes + batch.reportBytes;
    let failure = connection.failure ?? this.#uniforms.failure ?? this.#reports.failure;
    const readback = bytes > 0 && !failure ? this.#readbacks.take(bytes) : undefined;
    const buffers = { uniforms: this.#uniforms, uniformWords: this.#uniformWords, reports: this.#reports, readback };
    const submitted = failure ?? connection.guard('to run a batch of work', () => batch.submit(device, buffers));
    for (const action of batch.afterSubmit) action();
    if (!failure) {
      this.#running++;
      const start = performance.now();
      const ended = readback?.buffer?.mapAsync(MAP_MODE_READ, 0, bytes) ?? device.queue.onSubmittedWorkDone();
      const waited = withoutSpinning(ended).then(
        () => undefined,
        (error: Error) => backendFailure('to finish a batch of work', error),
      );
      const [rejected, unfinished] = await Promise.all([submitted, waited, readback?.pending, previous]);
      if (unfinished) await connection.diagnose();
      failure = connection.failure ?? readback?.failure ?? rejected ?? unfinished;
      this.#running--;
      const end = performance.now();
      if (!failure) batch.shareTime(end - Math.max(start, this.#lastEnd));
      this.#lastEnd = end;
    }
    try {
      batch.deliver(failure ?? new Uint8Array(readback?.buffer!.getMappedRange(0, bytes) ?? []));
    } catch (error) {
      // Destroying a device unmaps its buffers before the loss is announced.
      await connection.diagnose();
      batch.deliver((failure = connection.failure ?? backendFailure('to read results back', error as Error)));
    }
    if (readback) {
      readback.failure ??= failure;
      if (!failure) readback.buffer!.unmap();
      this.#readbacks.give(readback);
    }
    batch.finish();
  }
}
