// The 8- and 16-bit codes of scalars, by Direct3D's rules of conversion.
import type { Stage } from '@tessamp/lang/internal';
import type { Component } from '@tessamp/vector';

/** The code that stands for 1 in `norm` and `unorm`, and the greatest value of an integer. */
function greatest(component: Component, bits: number): number {
  return 2 ** (component === 'int' || component === 'norm' ? bits - 1 : bits) - 1;
}

export function select<V>(stage: Stage<V>, test: V, then: V | number, otherwise: V | number): V {
  return stage.choose(
    test,
    () => then,
    () => otherwise,
  );
}

/** A NaN stays one. */
export function clamp<V>(stage: Stage<V>, x: V, low: V | number, high: V | number): V {
  return stage.apply('min', stage.apply('max', x, low), high);
}

/** The scalar whose code lies `shift` bits up in a word. */
export function decode<V>(stage: Stage<V>, component: Component, bits: number, word: V, shift: number): V {
  const { apply } = stage;
  const code =
    component === 'int' || component === 'norm'
      ? apply('>>', apply('<<', word, 32 - bits - shift), 32 - bits)
      : apply('&', shift === 0 ? word : apply('>>', word, shift), 2 ** bits - 1);
  if (component === 'float') return fromBinary16(stage, code);
  if (component === 'int' || component === 'uint') return code;
  const most = greatest(component, bits);
  // Two codes of `norm` stand for -1.
  const whole = component === 'norm' ? apply('max', code, -most) : code;
  // A GPU's division is not correctly rounded. This is, for every code and fused or not: the first product is exact.
  // It is made in integers, since a driver would factor the code out of two float products.
  const head = Math.floor(2 ** 24 / most);
  const tail = Math.fround(1 / most - head / 2 ** 24);
  const exact = apply('mul', apply('f32', apply('i32', apply('mul', whole, head))), 2 ** -24);
  return apply('f32', apply('add', exact, apply('f32', apply('mul', apply('f32', whole), tail))));
}

/** A scalar's code, with no bits above it. A `norm` or a `unorm` has been clamped already. */
export function encode<V>(stage: Stage<V>, component: Component, bits: number, value: V): V {
  const { apply } = stage;
  if (component === 'float') return toBinary16(stage, apply('f32', value));
  const most = greatest(component, bits);
  let scaled: V;
  if (component === 'int' || component === 'uint') {
    scaled = clamp(stage, value, component === 'int' ? -most - 1 : 0, most);
  } else {
    const half = component === 'unorm' ? 0.5 : select(stage, apply('lt', value, 0), -0.5, 0.5);
    scaled = apply('f32', apply('add', apply('f32', apply('mul', value, most)), half));
  }
  return apply('&', scaled, 2 ** bits - 1);
}

const BINARY16_INFINITY = 0x7c00;
const BINARY32_INFINITY = 0x7f800000;
/** The difference between the two exponent biases, in binary32's exponent field. */
const REBIAS = 0x38000000;
/** The bits of 2^-14, binary16's least normal number, and of 65504, its greatest. */
const LEAST_NORMAL = 0x38800000;
const GREATEST = 0x477fe000;

function fromBinary16<V>(stage: Stage<V>, code: V): V {
  const { apply } = stage;
  const magnitude = apply('&', code, 0x7fff);
  const moved = apply('<<', magnitude, 13);
  const subnormal = apply('f32ToBits', apply('mul', apply('f32', magnitude), 2 ** -24));
  const finite = select(stage, apply('lt', magnitude, 0x400), apply('i32', subnormal), apply('add', moved, REBIAS));
  const bits = select(stage, apply('lt', magnitude, BINARY16_INFINITY), finite, apply('|', moved, BINARY32_INFINITY));
  return apply('f32FromBits', apply('|', bits, apply('<<', apply('&', code, 0x8000), 16)));
}

/** Rounds toward zero, so no finite number becomes infinite. */
function toBinary16<V>(stage: Stage<V>, value: V): V {
  const { apply } = stage;
  const bits = apply('f32ToBits', value);
  const magnitude = apply('&', bits, 0x7fffffff);
  const normal = apply('>>', apply('sub', apply('min', magnitude, GREATEST), REBIAS), 13);
  const subnormal = apply('i32', apply('mul', apply('f32FromBits', apply('min', magnitude, LEAST_NORMAL)), 2 ** 24));
  const finite = select(stage, apply('lt', magnitude, LEAST_NORMAL), subnormal, normal);
  const special = select(stage, apply('eq', magnitude, BINARY32_INFINITY), BINARY16_INFINITY, 0x7e00);
  const code = select(stage, apply('lt', magnitude, BINARY32_INFINITY), finite, special);
  return apply('|', code, apply('&', apply('>>>', bits, 16), 0x8000));
}
