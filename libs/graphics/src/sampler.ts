// Samplers: how `sample` filters, and what it finds outside a texture.
import { describeValue, HOST_STAGE, hostOnly, type Stage } from '@tessamp/lang/internal';
import { type Float4, float4 } from '@tessamp/vector';
import { checkOptions } from './options.js';

/** `'point'` takes the nearest texel of the nearest level, and `'linear'` blends texels and levels. */
export type Filter = 'point' | 'linear';
/** What lies outside a texture: itself again, its mirror image, its edge, or the border colour. */
export type AddressMode = 'wrap' | 'mirror' | 'clamp' | 'border';

/** Options of `sampler`. A kernel may also write them in a sampler's place. */
export interface SamplerOptions {
  /** The default is `'linear'`. */
  readonly filter?: Filter | undefined;
  /** One mode for all axes. The default is `'clamp'`. */
  readonly address?: AddressMode | undefined;
  /** The default is zeros. A texel with fewer components takes the first ones. */
  readonly border?: Float4 | undefined;
}

/** An immutable sampler. A launch with another filter or address mode compiles the kernel anew. */
export interface Sampler {
  readonly filter: Filter;
  readonly address: AddressMode;
  readonly border: Float4;
}

export interface Modes<V> {
  readonly filter: Filter;
  readonly address: AddressMode;
  readonly border: readonly (V | number)[];
}

/** Reads a sampler or its options, if there are any. */
export function modesOf<V>(stage: Stage<V>, given: V | undefined): Modes<V> {
  const mode = <M extends string>(key: string, fallback: M, ...others: M[]): M => {
    const value = stage.member(given, key);
    const text = value === undefined ? fallback : stage.textOf(value);
    const all = [fallback, ...others];
    return (
      all.find((one) => one === text) ??
      stage.fail(
        `Expected ${all.map((one) => `'${one}'`).join(' or ')} as a sampler's \`${key}\`, got ${text === undefined ? stage.describe(value) : describeValue(text)}.`,
        'Pick one of those before the launch.',
      )
    );
  };
  const border = stage.member(given, 'border');
  if (border !== undefined && stage.vectorKindOf(border)?.name !== 'float4')
    stage.fail(
      `Expected a float4 as a sampler's \`border\`, got ${stage.describe(border)}.`,
      'Make one with `float4(…)`.',
    );
  return {
    filter: mode('filter', 'linear', 'point'),
    address: mode('address', 'clamp', 'wrap', 'mirror', 'border'),
    border: stage.itemsOf(border) ?? [0, 0, 0, 0],
  };
}

function makeSampler(options: SamplerOptions = {}): Sampler {
  checkOptions('sampler', options, ['filter', 'address', 'border']);
  const { filter, address } = modesOf(HOST_STAGE, options);
  return Object.freeze({ filter, address, border: options.border ?? float4() });
}

/** Makes a sampler. With no options it is linear, and clamps. */
export const sampler: (options?: SamplerOptions) => Sampler = /*#__PURE__*/ hostOnly('sampler', makeSampler);
