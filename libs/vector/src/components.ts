// The six component types: how a number becomes one, and arithmetic that stays within one.
import type { NumberType, Stage, StagedOp } from '@tessamp/lang/internal';
import type { Component } from './types.js';

/** What holds each component type. */
export const NUMBER_TYPES: Readonly<Record<Component, NumberType>> = {
  int: 'i32',
  uint: 'u32',
  float: 'f32',
  double: 'f64',
  norm: 'f32',
  unorm: 'f32',
};

export function isInteger(component: Component): boolean {
  return component === 'int' || component === 'uint';
}

/** Wraps, rounds or clamps. A NaN becomes 0 in `norm` and `unorm`, as it does in a texture. */
export function convert<V>(stage: Stage<V>, component: Component, value: V | number): V {
  const x = stage.apply(NUMBER_TYPES[component], value);
  if (component !== 'norm' && component !== 'unorm') return x;
  const pick = (test: V, a: V | number, b: V | number): V =>
    stage.choose(
      test,
      () => a,
      () => b,
    );
  const low = component === 'unorm' ? 0 : pick(stage.apply('le', x, -1), -1, 0);
  const above = pick(stage.apply('lt', component === 'unorm' ? 0 : -1, x), x, low);
  return stage.apply('f32', pick(stage.apply('lt', 1, above), 1, above));
}

/** One operation on components, with its result converted. */
export function compute<V>(stage: Stage<V>, component: Component, op: StagedOp, a: V | number, b?: V | number): V {
  // A product of two 32-bit integers can pass 2^53, where the host's `*` loses its low bits.
  const exact = op === 'mul' && isInteger(component) ? 'imul' : op === '>>' && component === 'uint' ? '>>>' : op;
  return convert(stage, component, stage.apply(exact, a, b));
}
