// The host's copy of some data: a user's typed or plain array, or memory of our own, allocated at first use.
import { AmpError, type ElementType, OutOfMemoryError, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import type { Queue } from './device.js';
import { NOTHING, type Ranges } from './ranges.js';
import { type Action, after, type Outcome } from './task.js';

export function allocateBytes(byteLength: number): Uint8Array {
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw new OutOfMemoryError(`The host could not allocate ${byteLength} bytes. Work on smaller pieces.`, { cause });
  }
}

export function bytesOf(data: TypedArray, byteLength: number = data.byteLength): Uint8Array {
  try {
    return new Uint8Array(data.buffer, data.byteOffset, byteLength);
  } catch (cause) {
    if (!(cause instanceof RangeError))
      throw new AmpError('The buffer of this typed array was detached.', 'invalid-argument', { cause });
    throw new OutOfMemoryError(`This engine cannot address ${byteLength} bytes in one piece. Use several subarrays.`, {
      cause,
    });
  }
}

/** Throws unless the items from `start` up to `end` are numbers. */
export function checkNumbers(items: readonly unknown[], start: number, end: number): void {
  for (let k = start; k < end; k++) {
    if (typeof items[k] !== 'number') throw new AmpError(`Expected numbers, got ${describeValue(items[k])} at [${k}].`);
  }
}

export abstract class Host implements Queue {
  readonly device: undefined = undefined;
  readonly byteLength: number;
  /** The buffer or plain array that the user holds. Hosts with the same one may overlap. */
  readonly source: object | undefined;
  /** Where this host starts in `source`, in bytes. */
  readonly base: number;
  valid: Ranges;
  tail: Outcome = undefined;

  constructor(byteLength: number, source: object | undefined, base: number) {
    this.byteLength = byteLength;
    this.source = source;
    this.base = base;
    this.valid = source ? [0, byteLength] : NOTHING;
  }

  /** Throws if the memory is no longer all there. */
  abstract check(): void;
  /** The bytes themselves where they exist as bytes, and otherwise a copy. */
  abstract peek(offset: number, length: number): Uint8Array;
  abstract write(offset: number, source: Uint8Array): void;
  /** All of the memory, for element access. */
  abstract elements(type: ElementType): TypedArray | number[];

  read(offset: number, destination: Uint8Array): void {
    destination.set(this.peek(offset, destination.length));
  }

  submit(before: readonly Outcome[], action: Action): Outcome {
    return (this.tail = after([...before, this.tail], action));
  }
}

export class ByteHost extends Host {
  private bytes: Uint8Array | undefined;
  private lastElements: TypedArray | undefined;

  constructor(byteLength: number, data?: TypedArray) {
    super(byteLength, data?.buffer, data?.byteOffset ?? 0);
    this.bytes = data && bytesOf(data, byteLength);
  }

  check(): void {
    // A typed array of fixed length reads as empty once its buffer is detached or too short.
    if (this.bytes?.length !== 0) return;
    throw new AmpError(
      'The buffer under this view was detached or shrunk. Synchronize and dispose a view before you transfer or ' +
        'resize its buffer or grow its WebAssembly memory, and make a new view afterwards.',
      'invalid-operation',
    );
  }

  peek(offset: number, length: number): Uint8Array {
    const bytes = this.memory();
    return length === this.byteLength ? bytes : bytes.subarray(offset, offset + length);
  }

  write(offset: number, source: Uint8Array): void {
    this.memory().set(source, offset);
  }

  elements(type: ElementType): TypedArray {
    const bytes = this.memory();
    const Elements = ELEMENT_ARRAYS[type];
    if (!(this.lastElements instanceof Elements)) {
      this.lastElements = new Elements(bytes.buffer, this.base, Math.floor(this.byteLength / elementSize(type)));
    }
    return this.lastElements;
  }

  /** Gives up memory of our own. */
  release(): void {
    this.valid = NOTHING;
    this.submit([], () => void (this.bytes = this.lastElements = undefined));
  }

  private memory(): Uint8Array {
    this.check();
    return (this.bytes ??= allocateBytes(this.byteLength));
  }
}

/** A plain array of numbers, seen as `f64` elements. */
export class ListHost extends Host {
  private readonly list: number[];

  constructor(list: number[], length: number) {
    super(length * 8, list, 0);
    checkNumbers(list, 0, length);
    this.list = list;
  }

  check(): void {
    if (this.list.length * 8 >= this.byteLength) return;
    throw new AmpError(
      `The array under this view was shrunk from ${this.byteLength / 8} to ${this.list.length} elements. Make a new view.`,
      'invalid-operation',
    );
  }

  peek(offset: number, length: number): Uint8Array {
    const [start, end] = [offset / 8, (offset + length) / 8];
    checkNumbers(this.elements(), start, end);
    return bytesOf(new Float64Array(this.list.slice(start, end)));
  }

  write(offset: number, source: Uint8Array): void {
    const list = this.elements();
    const values = new Float64Array(source.buffer, source.byteOffset, source.length / 8);
    for (let k = 0; k < values.length; k++) list[offset / 8 + k] = values[k]!;
  }

  elements(): number[] {
    this.check();
    return this.list;
  }
}
