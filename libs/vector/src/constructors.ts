// `norm`, `unorm` and the 18 vector types. Each is both a function that makes values and an element type.
import { COMPOSITE, type Composite, compositeOf, elementSize, staged } from '@tessamp/lang/internal';
import { convert } from './components.js';
import { kindOf } from './kind.js';
import type { ClampedType, Component, Length, VectorType } from './types.js';

function elementType<T extends object>(type: T, composite: Omit<Composite, 'type'>, members?: object): T {
  return Object.assign(type, members, { byteLength: composite.size, [COMPOSITE]: { ...composite, type } });
}

function clampedType<C extends 'norm' | 'unorm'>(name: C): ClampedType<C> {
  const make = staged<ClampedType<C>>(name, (stage, args) => {
    if (args.length > 0 && !stage.isNumber(args[0]))
      stage.fail(
        `\`${name}\` expected a number, got ${stage.describe(args[0])}.`,
        `For a vector, use \`${name}4\` or its like.`,
      );
    return convert(stage, name, args[0] ?? 0);
  });
  return elementType(
    make,
    {
      name,
      size: 4,
      alignment: 4,
      unit: 'f32',
      scalars: [['f32', 0]],
      field: () => undefined,
      load: (stage, read) => convert(stage, name, read('f32', 0)),
      store(stage, value, write, path) {
        if (!stage.isNumber(value))
          stage.fail(`Expected a number as ${path}, got ${stage.describe(value)}.`, 'Pass one.');
        write('f32', 0, convert(stage, name, value!));
      },
    },
    { size: 1, valueType: name },
  );
}

/** Rounds to binary32 and clamps to [-1, 1]. A NaN gives 0. */
export const norm: ClampedType<'norm'> = /*#__PURE__*/ clampedType('norm');
/** Rounds to binary32 and clamps to [0, 1]. A NaN gives 0. */
export const unorm: ClampedType<'unorm'> = /*#__PURE__*/ clampedType('unorm');

function vectorType<C extends Component, N extends Length>(component: C, length: N): VectorType<C, N> {
  const kind = kindOf(component, length);
  const { name, number } = kind;
  const clamped = component === 'norm' ? norm : component === 'unorm' ? unorm : undefined;
  const scalars = Array.from({ length }, (_, k) => [number, k * elementSize(number)] as const);
  return elementType(
    staged<VectorType<C, N>>(name, (stage, args) => kind.construct(stage, args)),
    {
      name,
      size: length * elementSize(number),
      alignment: elementSize(number),
      unit: number,
      kind,
      scalars,
      field: (letter) => kind.field(letter, compositeOf(clamped) ?? number),
      load: (stage, read) =>
        stage.vector(
          kind,
          // The bytes may have been written as plain floats.
          scalars.map((scalar) => (clamped ? convert(stage, component, read(...scalar)) : read(...scalar))),
        ),
      store(stage, value, write, path) {
        const components = kind.componentsOf(stage, value, path);
        scalars.forEach((scalar, k) => write(...scalar, components[k]!));
      },
    },
    { size: length, valueType: component },
  );
}

/** Two signed 32-bit integers, which wrap. */
export const int2: VectorType<'int', 2> = /*#__PURE__*/ vectorType('int', 2);
/** Three signed 32-bit integers, which wrap. */
export const int3: VectorType<'int', 3> = /*#__PURE__*/ vectorType('int', 3);
/** Four signed 32-bit integers, which wrap. */
export const int4: VectorType<'int', 4> = /*#__PURE__*/ vectorType('int', 4);
/** Two unsigned 32-bit integers, which wrap. */
export const uint2: VectorType<'uint', 2> = /*#__PURE__*/ vectorType('uint', 2);
/** Three unsigned 32-bit integers, which wrap. */
export const uint3: VectorType<'uint', 3> = /*#__PURE__*/ vectorType('uint', 3);
/** Four unsigned 32-bit integers, which wrap. */
export const uint4: VectorType<'uint', 4> = /*#__PURE__*/ vectorType('uint', 4);
/** Two binary32 numbers. */
export const float2: VectorType<'float', 2> = /*#__PURE__*/ vectorType('float', 2);
/** Three binary32 numbers. */
export const float3: VectorType<'float', 3> = /*#__PURE__*/ vectorType('float', 3);
/** Four binary32 numbers. */
export const float4: VectorType<'float', 4> = /*#__PURE__*/ vectorType('float', 4);
/** Two binary64 numbers. */
export const double2: VectorType<'double', 2> = /*#__PURE__*/ vectorType('double', 2);
/** Three binary64 numbers. */
export const double3: VectorType<'double', 3> = /*#__PURE__*/ vectorType('double', 3);
/** Four binary64 numbers. */
export const double4: VectorType<'double', 4> = /*#__PURE__*/ vectorType('double', 4);
/** Two binary32 numbers, clamped to [-1, 1]. */
export const norm2: VectorType<'norm', 2> = /*#__PURE__*/ vectorType('norm', 2);
/** Three binary32 numbers, clamped to [-1, 1]. */
export const norm3: VectorType<'norm', 3> = /*#__PURE__*/ vectorType('norm', 3);
/** Four binary32 numbers, clamped to [-1, 1]. */
export const norm4: VectorType<'norm', 4> = /*#__PURE__*/ vectorType('norm', 4);
/** Two binary32 numbers, clamped to [0, 1]. */
export const unorm2: VectorType<'unorm', 2> = /*#__PURE__*/ vectorType('unorm', 2);
/** Three binary32 numbers, clamped to [0, 1]. */
export const unorm3: VectorType<'unorm', 3> = /*#__PURE__*/ vectorType('unorm', 3);
/** Four binary32 numbers, clamped to [0, 1]. */
export const unorm4: VectorType<'unorm', 4> = /*#__PURE__*/ vectorType('unorm', 4);
