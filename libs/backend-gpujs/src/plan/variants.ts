// Remembers what was generated for the integers of recent launches.
import { isFloat, type Kernel, valueType } from '@tessamp/ir';
import { countInstructions, intersect, magnitude, type Range, rangeOf, TYPE_RANGES } from '@tessamp/ir/internal';
import type { FloatCode, Inputs } from '../lower/lower.js';

const MAX_VARIANTS = 64;

const keyOf = ({ parameters, threads }: Inputs): string =>
  [...parameters, ...threads].map(({ min, max }) => `${min}:${max}`).join();

export class Variants<Variant extends { readonly code: FloatCode }> {
  readonly #types: Kernel['parameters'];
  readonly #make: (inputs: Inputs) => Variant;
  /** A key with no variant is a widening that made the code worse. */
  readonly #byKey = new Map<string, Variant | undefined>();
  #previous: Pick<Inputs, 'parameters' | 'threads'> | undefined;

  constructor(types: Kernel['parameters'], make: (inputs: Inputs) => Variant) {
    this.#types = types;
    this.#make = make;
  }

  /**
   * A number that changes at every launch, such as a seed, would cost an analysis each time. So what has just changed
   * is also tried as a range, and that variant is kept if its code is no longer.
   */
  get(given: Inputs): Variant {
    // Nothing is made of a float's value.
    const parameters = given.parameters.map((range, k) =>
      isFloat(this.#types[k]?.type ?? 'i32') ? rangeOf(0) : range,
    );
    const exact = { ...given, parameters };
    const previous = this.#previous ?? exact;
    this.#previous = { parameters, threads: given.threads };
    const found = this.#find(exact);
    if (found) return found;
    const wide = {
      ...given,
      parameters: parameters.map((range, k) =>
        range.min === previous.parameters[k]!.min ? range : this.#widen(range, k),
      ),
    };
    const general = this.#find(wide);
    if (general) return general;
    const variant = this.#make(exact);
    this.#keep(exact, variant);
    const isSameSize = given.threads.every(({ max }, d) => max === previous.threads[d]!.max);
    if (isSameSize && !this.#byKey.has(keyOf(wide))) {
      const trial = this.#make(wide);
      this.#keep(wide, countInstructions(trial.code.body) <= countInstructions(variant.code.body) ? trial : undefined);
    }
    return variant;
  }

  /** To the next power of 256. */
  #widen(range: Range, k: number): Range {
    const type = this.#types[k]?.type;
    if (!type) return range;
    const limit = 256 ** Math.ceil(Math.log2(magnitude(range) + 2) / 8) - 1;
    return intersect(TYPE_RANGES[type], rangeOf(range.min < 0 || limit > 2 ** 24 ? -limit : 0, limit));
  }

  #find(inputs: Inputs): Variant | undefined {
    const variant = this.#byKey.get(keyOf(inputs));
    const fits = variant?.code.sources.every(({ buffer, element, range }) => {
      const { min, max } = isFloat(valueType(element)) ? range : inputs.elements(buffer, element);
      return min === range.min && max === range.max;
    });
    return fits ? variant : undefined;
  }

  #keep(inputs: Inputs, variant: Variant | undefined): void {
    this.#byKey.set(keyOf(inputs), variant);
    if (this.#byKey.size > MAX_VARIANTS) this.#byKey.delete(this.#byKey.keys().next().value!);
  }
}
