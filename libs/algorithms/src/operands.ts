// Recognises and checks the arguments that hold data. Nothing here allocates or moves any.
import { arrayView, type Readable, type Writable } from '@tessamp/array';
import { hasRows, layoutOf } from '@tessamp/array/internal';
import { AmpError, type DataType, type ElementType, type TypedArray, type ValueOf } from '@tessamp/lang';
import { compositeOf, describeValue, elementTypeOf, HOST_STAGE, wideComposite } from '@tessamp/lang/internal';

/**
 * What an algorithm reads, in row-major order: an array, a view, a typed array, plain numbers, which are `f64`, or rows
 * of either.
 */
export type Source =
  Readable<DataType> | TypedArray | BigInt64Array | BigUint64Array | readonly number[] | readonly ArrayLike<number>[];

/** What an algorithm writes, in row-major order. Values are converted as a typed array converts them. */
export type Destination =
  Writable<DataType> | TypedArray | BigInt64Array | BigUint64Array | number[] | (number[] | TypedArray)[];

/** What a function is given for each element of a source. */
export type ElementOf<S> =
  S extends Readable<infer T extends DataType>
    ? ValueOf<T>
    : S extends BigInt64Array | BigUint64Array
      ? bigint
      : number;

export interface Operand {
  /** The parameter's name, for errors. */
  readonly name: string;
  readonly data: Source;
  /** What its elements are in memory. */
  readonly dataType: DataType;
  /** What they are in a kernel. Records are vectors and structs. */
  readonly holds: 'numbers' | 'bigints' | 'records';
  /** For numbers, a scalar type that holds them. */
  readonly type: ElementType;
  readonly length: number;
  /** The lengths of an array, a view or rows. Flat host data has none. */
  readonly shape: readonly number[] | undefined;
  /** Whether it is the caller's own memory, and no array or view. */
  readonly isHostData: boolean;
  readonly isWritten: boolean;
}

/** Indices are `i32`, and the last tile reaches past the end. */
const MAX_LENGTH = 2 ** 31 - 2 ** 16;

export function source(name: string, data: Source): Operand {
  const own = layoutOf(data);
  if (Array.isArray(data) && isRecord(data[0])) {
    throw new AmpError(
      `\`${name}\` is a plain array of objects or vectors, whose element type is unknown. Pass \`arrayView(extent(n), type, list)\` ` +
        'with a `struct` or a vector type, or take one number from each, as in `Float32Array.from(list, (item) => item.x)`.',
    );
  }
  const layout = own ?? (needsView(data) ? layoutOf(arrayView(data as number[][])) : undefined);
  const { composite } = layout ?? {};
  const scalar = layout?.elementType ?? hostType(name, data);
  const length = layout?.extent.size ?? (data as ArrayLike<number>).length;
  if (length > MAX_LENGTH) {
    throw new AmpError(`\`${name}\` has ${length} elements, and the limit is ${MAX_LENGTH}. Split the data.`);
  }
  const example = composite ? zeroOf({ dataType: composite.type as DataType }) : 0;
  return {
    name,
    data,
    dataType: (composite?.type as DataType | undefined) ?? scalar,
    holds: typeof example === 'number' ? 'numbers' : typeof example === 'bigint' ? 'bigints' : 'records',
    type: composite ? 'f32' : scalar,
    length,
    shape: own || Array.isArray(data) ? layout?.lengths : undefined,
    isHostData: !own,
    isWritten: false,
  };
}

function isRecord(item: unknown): boolean {
  return Object.prototype.toString.call(item) === '[object Object]' || !!HOST_STAGE.vectorKindOf(item);
}

/** Only a view knows the extent of rows, and the type of a typed array whose elements are not scalars. */
function needsView(data: unknown): boolean {
  return Array.isArray(data) ? hasRows(data) : ArrayBuffer.isView(data) && 'length' in data && !elementTypeOf(data);
}

/** What memory of zeros holds. */
export function zeroOf({ dataType }: Pick<Operand, 'dataType'>): unknown {
  return (compositeOf(dataType) ?? wideComposite(dataType))?.load(HOST_STAGE, () => 0) ?? 0;
}

export function destination(name: string, data: Destination): Operand {
  if (layoutOf(data)?.readonly || (Array.isArray(data) && Object.isFrozen(data))) {
    throw new AmpError(`\`${name}\` is written, and this one is read-only. Pass one that can be written.`);
  }
  return { ...source(name, data), isWritten: true };
}

function hostType(name: string, data: unknown): ElementType {
  if (Array.isArray(data)) return 'f64';
  const type = elementTypeOf(data);
  if (!type) {
    throw new AmpError(
      `Expected an array, a view, an array of numbers or a typed array as \`${name}\`, ` +
        `got ${describeValue(data)}. \`Float32Array.from\` makes one of an iterable, or of \`Object.values(object)\`.`,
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
  if (a.shape && a.shape.length === b.shape?.length && a.shape.some((length, d) => length !== b.shape![d])) {
    throw new AmpError(
      `\`${a.name}\` has the extent ${describeValue(a.shape)} and \`${b.name}\` has ${describeValue(b.shape)}. ` +
        'They must be equal: reshape one with `viewAs`.',
    );
  }
}

export function describeShape({ shape, length }: Operand): string {
  return shape && shape.length > 1 ? `the extent ${describeValue(shape)}` : `${length} elements`;
}

/** For an algorithm that does arithmetic on the elements. */
export function numbers(operand: Operand): Operand {
  if (ordered(operand).holds === 'numbers') return operand;
  throw new AmpError(
    `Expected numbers as the elements of \`${operand.name}\`, got bigints. Convert them with \`map\` and \`Number\`.`,
  );
}

/** For an algorithm that compares the elements. */
export function ordered(operand: Operand): Operand {
  if (operand.holds !== 'records') return operand;
  throw new AmpError(
    `Expected numbers as the elements of \`${operand.name}\`, got vectors or structs. Pass one \`field\`, or the flat numbers from \`reinterpretAs\`.`,
  );
}
