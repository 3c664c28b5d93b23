// The host's copy of some data: a user's buffer or plain array, or memory of our own that appears at first use.
// Offsets count bytes from the start of the whole buffer or array.
import { AmpError, type ElementType, OutOfMemoryError, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { type Ranges, RangeSet } from '../ranges.js';
import { RegionTasks } from '../region-tasks.js';
import { type Action, after, ended, isPending, type Outcome } from '../task.js';

/** Every offset that data can have. A buffer or a plain array may grow, so its present length will not do. */
export const EVERYTHING: Ranges = [0, Number.MAX_SAFE_INTEGER];

/** What a view's `get` and `set` index. */
export type Elements = TypedArray | number[];

/** Bytes move in pieces of at most this size, since a `Uint8Array` in Node 20 cannot pass 4 GiB as its buffer can. */
export const MAX_PIECE_BYTES: number = 2 ** 30;

export function allocateBuffer(byteLength: number): ArrayBuffer {
  try {
    return new ArrayBuffer(byteLength);
  } catch (cause) {
    throw new OutOfMemoryError(`The host could not allocate ${byteLength} bytes. Work on smaller pieces.`, { cause });
  }
}

export function allocateBytes(byteLength: number): Uint8Array {
  return bytesIn(allocateBuffer(byteLength), 0, byteLength);
}

export function allocateElements(type: ElementType, length: number): TypedArray {
  return new ELEMENT_ARRAYS[type](allocateBuffer(length * elementSize(type)));
}

export function bytesOf(data: TypedArray): Uint8Array {
  return bytesIn(data.buffer, data.byteOffset, data.byteLength);
}

function bytesIn(buffer: ArrayBufferLike, offset: number, length: number): Uint8Array {
  try {
    return new Uint8Array(buffer, offset, length);
  } catch (cause) {
    if (!(cause instanceof RangeError))
      throw new AmpError('The buffer of this typed array was detached.', 'invalid-argument', { cause });
    throw new OutOfMemoryError(`This engine cannot address ${length} bytes in one piece. Use several subarrays.`, {
      cause,
    });
  }
}

/** Throws unless the items from `start` up to `end` are numbers. `path` leads to the list, if it is a row. */
export function checkNumbers(items: readonly unknown[], start: number, end: number, path?: () => string): void {
  for (let k = start; k < end; k++) {
    if (typeof items[k] === 'number') continue;
    const remedies: Record<string, string> = {
      bigint: ' Put bigints in a `BigInt64Array` or a `BigUint64Array`.',
      undefined: ' Fill a new array first, as in `new Array(n).fill(0)`.',
    };
    const remedy = remedies[typeof items[k]] ?? '';
    throw new AmpError(`Expected numbers, got ${describeValue(items[k])} at ${path?.() ?? ''}[${k}].${remedy}`);
  }
}

export abstract class Host {
  readonly device: undefined = undefined;
  /** The bytes that are current here. */
  readonly valid: RangeSet = new RangeSet();
  /** Transfers that have yet to read or write the memory. */
  private readonly commands = new RegionTasks<'read' | 'write'>();

  /** How much there is now. */
  abstract get byteLength(): number;
  /** Throws unless the memory still reaches `end`. */
  abstract check(end: number): void;
  /** The bytes themselves for a buffer, and otherwise a copy. */
  abstract peek(offset: number, length: number): Uint8Array;
  abstract write(offset: number, source: Uint8Array): void;
  abstract elements(type: ElementType, start: number, end: number): Elements;

  /** How much memory a reference to this keeps alive. */
  get retainedBytes(): number {
    return this.byteLength;
  }

  /** Whether `peek` gives the bytes themselves. */
  get isBuffer(): boolean {
    return false;
  }

  /** As `peek`, for bytes that may lie outside every view, where a plain array need not hold numbers. */
  inspect(offset: number, length: number): Uint8Array {
    return this.peek(offset, length);
  }

  read(offset: number, destination: Uint8Array): void {
    destination.set(this.peek(offset, destination.length));
  }

  clear(offset: number, length: number): void {
    this.write(offset, allocateBytes(length));
  }

  /** What an access to a region must wait for. Reads do not wait for one another. */
  commandsBefore(region: Ranges, access: 'read' | 'write'): readonly Outcome[] {
    return this.commands.on(region).flatMap(({ task, kind }) => (access === 'write' || kind === 'write' ? task : []));
  }

  isIdle(region: Ranges): boolean {
    return this.commands.on(region).length === 0;
  }

  submit(region: Ranges, access: 'read' | 'write', before: readonly Outcome[], action: Action): Outcome {
    const outcome = after([...before, ...this.commandsBefore(region, access)], action);
    if (isPending(outcome)) {
      if (access === 'write') this.commands.clear(region);
      this.commands.add(region, ended([outcome]), access);
    }
    return outcome;
  }
}

export class BufferHost extends Host {
  protected buffer: ArrayBufferLike | undefined;
  /** A loop peeks at the same bytes again and again. */
  protected latest: Uint8Array | undefined = undefined;

  constructor(buffer: ArrayBufferLike | undefined) {
    super();
    this.buffer = buffer;
  }

  get byteLength(): number {
    return this.buffer!.byteLength;
  }

  override get isBuffer(): boolean {
    return true;
  }

  check(end: number): void {
    if (end <= this.byteLength) return;
    throw new AmpError(
      'The buffer under this view was detached or shrunk. Synchronize and dispose a view before you transfer or ' +
        'resize its buffer or grow its WebAssembly memory, and make a new view afterwards.',
      'invalid-operation',
    );
  }

  peek(offset: number, length: number): Uint8Array {
    const { latest } = this;
    // A typed array of fixed length reads as empty once its buffer is detached or too short.
    if (latest?.length === length && latest.byteOffset === offset) return latest;
    this.check(offset + length);
    return (this.latest = bytesIn(this.memory(), offset, length));
  }

  write(offset: number, source: Uint8Array): void {
    this.peek(offset, source.length).set(source);
  }

  override clear(offset: number, length: number): void {
    // Memory that does not exist yet will be zero when it does.
    if (this.buffer) this.peek(offset, length).fill(0);
  }

  elements(type: ElementType, start: number, end: number): TypedArray {
    return new ELEMENT_ARRAYS[type](this.memory(), start, Math.floor((end - start) / elementSize(type)));
  }

  protected memory(): ArrayBufferLike {
    return this.buffer!;
  }
}

/** The host memory of an array, or of a view with no source. */
export class OwnHost extends BufferHost {
  private readonly size: number;

  constructor(size: number) {
    super(undefined);
    this.size = size;
  }

  override get byteLength(): number {
    return this.size;
  }

  release(): void {
    this.valid.clear();
    this.submit(EVERYTHING, 'write', [], () => void (this.buffer = this.latest = undefined));
  }

  protected override memory(): ArrayBufferLike {
    return (this.buffer ??= allocateBuffer(this.size));
  }
}

/** Copies numbers out of a plain array. Anything else becomes NaN. */
export function readNumbers(list: readonly unknown[], from: number, into: TypedArray, to: number, count: number): void {
  for (let k = 0; k < count; k++) {
    const value = list[from + k];
    into[to + k] = typeof value === 'number' ? value : NaN;
  }
}

/** A plain array of numbers, seen as `f64` elements. */
export class ListHost extends Host {
  private readonly list: number[];

  constructor(list: number[]) {
    super();
    this.list = list;
  }

  get byteLength(): number {
    return this.list.length * 8;
  }

  check(end: number): void {
    if (end <= this.byteLength) return;
    throw new AmpError(
      `The array under this view was shrunk from ${end / 8} to ${this.list.length} elements. Make a new view.`,
      'invalid-operation',
    );
  }

  peek(offset: number, length: number): Uint8Array {
    const bytes = this.inspect(offset, length);
    checkNumbers(this.list, offset / 8, (offset + length) / 8);
    return bytes;
  }

  override inspect(offset: number, length: number): Uint8Array {
    this.check(offset + length);
    const values = allocateElements('f64', length / 8);
    readNumbers(this.list, offset / 8, values, 0, values.length);
    return bytesOf(values);
  }

  write(offset: number, source: Uint8Array): void {
    this.check(offset + source.length);
    const { list } = this;
    const values = new Float64Array(source.buffer, source.byteOffset, source.length / 8);
    for (let k = 0, at = offset / 8; k < values.length; k++) list[at + k] = values[k]!;
  }

  /** A view of a plain array always starts at its first element. */
  elements(): number[] {
    return this.list;
  }
}
