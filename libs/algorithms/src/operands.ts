// Recognises and checks the arguments that hold data. Nothing here allocates or moves any.
import type { Readable, Writable } from '@tessamp/array';
import { hasRows, layoutOf } from '@tessamp/array/internal';
import { AmpError, type ElementType, type TypedArray } from '@tessamp/lang';
import { describeValue, elementTypeOf, isElementType } from '@tessamp/lang/internal';

/** What an algorithm reads, in row-major order: an array, a view, a typed array, or plain numbers, which are `f64`. */
export type Source = Readable | TypedArray | readonly number[];

/** What an algorithm writes, in row-major order. Values are converted as a typed array converts them. */
export type Destination = Writable | TypedArray | number[];

export interface Operand {
  /** The parameter's name, for errors. */
  readonly name: string;
  readonly data: Source;
  readonly type: ElementType;
  readonly length: number;
  /** The lengths of an array or a view. Host data has none. */
  readonly shape: readonly number[] | undefined;
  readonly isWritten: boolean;
}

/** Indices are `i32`, and the last tile reaches past the end. */
const MAX_LENGTH = 2 ** 31 - 2 ** 16;

export function source(name: string, data: Source): Operand {
  const layout = layoutOf(data);
  if (layout?.composite) {
    const remedy =
      typeof layout.composite.type === 'string'
        ? "Convert it to 'f32' or 'f64' in a kernel first."
        : 'Pass one `field`, or the flat numbers from `reinterpretAs`.';
    throw new AmpError(`Expected plain numbers as \`${name}\`, got a view of \`${layout.composite.name}\`. ${remedy}`);
  }
  const type = layout?.elementType ?? hostType(name, data);
  const length = layout?.extent.size ?? (data as ArrayLike<number>).length;
  if (length > MAX_LENGTH) {
    throw new AmpError(`\`${name}\` has ${length} elements, and the limit is ${MAX_LENGTH}. Split the data.`);
  }
  return { name, data, type, length, shape: layout?.lengths, isWritten: false };
}

export function destination(name: string, data: Destination): Operand {
  if (layoutOf(data)?.readonly || (Array.isArray(data) && Object.isFrozen(data))) {
    throw new AmpError(`\`${name}\` is written, and this one is read-only. Pass one that can be written.`);
  }
  return { ...source(name, data), isWritten: true };
}

function hostType(name: string, data: unknown): ElementType {
  if (hasRows(data)) {
    throw new AmpError(`Expected flat data as \`${name}\`, got an array of rows. Pass \`arrayView(rows)\`.`);
  }
  if (Array.isArray(data)) return 'f64';
  const type = elementTypeOf(data);
  if (!type) {
    throw new AmpError(
      `Expected an array, a view, an array of numbers or a typed array (not of BigInts) as \`${name}\`, ` +
        `got ${describeValue(data)}.`,
    );
  }
  try {
    // This throws if the memory is gone, which must not pass for data that is just empty.
    (data as TypedArray).at(0);
  } catch (cause) {
    const message = `The buffer of \`${name}\` was detached by a transfer, or shrunk. Use the buffer that replaced it.`;
    throw new AmpError(message, 'invalid-argument', { cause });
  }
  return type;
}

export function checkSameSize(a: Operand, b: Operand): void {
  if (a.length !== b.length) {
    throw new AmpError(
      `\`${a.name}\` has ${a.length} elements and \`${b.name}\` has ${b.length}. They must have equally many: ` +
        'pass a `subarray` or a `section`.',
    );
  }
  if (a.shape && a.shape.length === b.shape?.length && a.shape.join() !== b.shape.join()) {
    throw new AmpError(
      `\`${a.name}\` has the extent ${describeValue(a.shape)} and \`${b.name}\` has ${describeValue(b.shape)}. ` +
        'They must be equal: reshape one with `viewAs`.',
    );
  }
}

export function describeShape({ shape, length }: Operand): string {
  return shape && shape.length > 1 ? `the extent ${describeValue(shape)}` : `${length} elements`;
}

/** For an algorithm that does arithmetic on the elements, or compares them. */
export function numbers(operand: Operand): Operand {
  if (isElementType(operand.type)) return operand;
  throw new AmpError(
    `Expected numbers as the elements of \`${operand.name}\`. Pass one of their fields, as in \`view.field('x')\`.`,
  );
}
