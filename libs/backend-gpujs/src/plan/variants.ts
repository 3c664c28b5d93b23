// Remembers what was generated for the integers of recent launches.
import { type Range, rangeOf, type ScalarType } from '@tessamp/compiler/internal';
import type { FloatCode, Inputs } from '../lower/lower.js';

const MAX_VARIANTS = 64;

/** Floats are left out, since nothing is made of their values. */
export function parameterRanges(types: readonly { readonly type: ScalarType }[], values: readonly number[]): Range[] {
  return values.map((value, k) => rangeOf(types[k]?.type === 'f32' ? 0 : value));
}

export class Variants<Variant extends { readonly code: FloatCode }> {
  latest: Variant | undefined;
  readonly #byKey = new Map<string, Variant>();
  readonly #make: (inputs: Inputs) => Variant;

  constructor(make: (inputs: Inputs) => Variant) {
    this.#make = make;
  }

  get(inputs: Inputs): Variant {
    const key = [...inputs.parameters, ...inputs.threads].map(({ min, max }) => `${min}:${max}`).join();
    let variant = this.#byKey.get(key);
    const fits = variant?.code.sources.every(({ buffer, element, range }) => {
      const { min, max } = inputs.elements(buffer, element);
      return min === range.min && max === range.max;
    });
    if (!variant || !fits) this.#byKey.set(key, (variant = this.#make(inputs)));
    if (this.#byKey.size > MAX_VARIANTS) this.#byKey.delete(this.#byKey.keys().next().value!);
    return (this.latest = variant);
  }
}
