// The element types `'f16'`, `'i64'` and `'u64'`. Each is stored as integers that every accelerator has, with staged code
// that converts, so the host and kernels agree and no back end knows of them.
import type { WideType } from './data-types.js';
import type { Composite, Stage } from './stage.js';

/** The difference between the two formats' exponent biases, in the place of binary32's exponent. */
const REBIAS = (127 - 15) << 23;

function fromBinary16<V>({ apply, choose }: Stage<V>, bits: V): V {
  const size = apply('&', bits, 0x7fff);
  const single = choose(
    apply('lt', size, 0x400),
    // A subnormal goes through an integer, since a GPU may flush those of binary32.
    () => apply('f32ToBits', apply('mul', apply('f32', size), 2 ** -24)),
    () =>
      apply(
        'add',
        apply('<<', size, 13),
        choose(
          apply('lt', size, 0x7c00),
          () => REBIAS,
          () => 2 * REBIAS,
        ),
      ),
  );
  return apply('f32FromBits', apply('|', single, apply('<<', apply('&', bits, 0x8000), 16)));
}

/** Rounds to nearest, with ties to even. */
function toBinary16<V>({ apply, choose }: Stage<V>, x: V): V {
  const single = apply('f32', x);
  const bits = apply('f32ToBits', single);
  const rounded = apply('&', bits, 0x7fffffff);
  // Binary64 would be rounded twice, so an inexact first rounding is moved to the odd neighbour, which is never a tie.
  const toward = apply(
    'imul',
    apply('sub', apply('lt', single, x), apply('lt', x, single)),
    apply('|', apply('>>', bits, 31), 1),
  );
  const size = apply('|', apply('add', rounded, apply('imul', toward, apply('&', apply('~', bits), 1))), 0);
  const half = choose(
    apply('lt', size, REBIAS + (1 << 23)),
    // Adding 0.5 leaves a subnormal's digits at the bottom of the significand, and rounds off the rest.
    () => apply('&', apply('f32ToBits', apply('add', apply('f32FromBits', size), 0.5)), 0x7ff),
    () => {
      const biased = apply('add', apply('add', size, 0xfff - REBIAS), apply('&', apply('>>', size, 13), 1));
      return choose(
        apply('le', size, 0x7f800000),
        () => apply('min', apply('>>', biased, 13), 0x7c00),
        () => 0x7e00,
      );
    },
  );
  return apply('|', half, apply('&', apply('>>', bits, 16), 0x8000));
}

const BINARY16: Composite = {
  name: 'f16',
  type: 'f16',
  size: 2,
  alignment: 2,
  unit: 'u16',
  scalars: [['u16', 0]],
  field: () => undefined,
  load: (stage, read) => fromBinary16(stage, read('u16', 0)),
  store(stage, value, write, path) {
    if (!stage.isNumber(value)) stage.fail(`Expected a number as ${path}, got ${stage.describe(value)}.`, 'Pass one.');
    write('u16', 0, toBinary16(stage, value!));
  },
};

function integer(type: 'i64' | 'u64'): Composite {
  return {
    name: type,
    type,
    size: 8,
    alignment: 8,
    unit: 'u32',
    scalars: [
      ['u32', 0],
      ['u32', 4],
    ],
    field: () => undefined,
    load: (stage, read) => stage.bigint(type, read('u32', 0), read('u32', 4)),
    store(stage, value, write, path) {
      const words =
        stage.wordsOf(value) ??
        stage.fail(`Expected a bigint as ${path}, got ${stage.describe(value)}.`, 'Convert it with `BigInt(x)`.');
      words.forEach((word, k) => write('u32', 4 * k, word));
    },
  };
}

const COMPOSITES: Readonly<Record<WideType, Composite>> = {
  f16: BINARY16,
  i64: /*#__PURE__*/ integer('i64'),
  u64: /*#__PURE__*/ integer('u64'),
};

export function wideComposite(type: unknown): Composite | undefined {
  return typeof type === 'string' && Object.hasOwn(COMPOSITES, type) ? COMPOSITES[type as WideType] : undefined;
}

/** By the name of its typed array, which not every engine has. */
export const WIDE_ARRAYS: Readonly<Record<string, WideType>> = {
  Float16Array: 'f16',
  BigInt64Array: 'i64',
  BigUint64Array: 'u64',
};

/** The element type of a typed array that holds one of these. */
export function wideTypeOf(value: unknown): WideType | undefined {
  return ArrayBuffer.isView(value) ? WIDE_ARRAYS[(value as BigInt64Array)[Symbol.toStringTag]] : undefined;
}

/** The same bytes as such a typed array, in its type's `unit`. */
export function wordsIn(array: ArrayBufferView): Uint16Array | Uint32Array {
  const Words = wideTypeOf(array) === 'f16' ? Uint16Array : Uint32Array;
  return new Words(array.buffer as ArrayBuffer, array.byteOffset, array.byteLength / Words.BYTES_PER_ELEMENT);
}
