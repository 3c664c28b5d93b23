// Where each work-item has a record or a run of 32-bit words of its own, stores to neighbouring words are held back,
// so that the target can transpose them and store whole vectors.
import type { Node } from '../graph/code.js';
import type { Address } from './places.js';
import type { VectorUnit } from './vector-unit.js';

/** Holds stores to fields back until something else touches memory or control leaves the list. */
export class FieldStores {
  readonly #unit: VectorUnit;
  /** Their addresses differ only by these constants, so their order does not matter. */
  readonly #held = new Map<number, { readonly address: Address; readonly words: Node }>();
  #family: string | undefined;

  constructor(unit: VectorUnit) {
    this.#unit = unit;
  }

  add(address: Address, words: Node): void {
    const [base, offset] = address.place(0);
    const family = `${base.id} ${address.stride}`;
    if (family !== this.#family) this.flush();
    this.#family = family;
    this.#held.set(offset, { address, words });
  }

  flush(): void {
    const held = this.#held;
    if (held.size === 0) return;
    for (const start of [...held.keys()].sort((a, b) => a - b)) {
      const first = held.get(start);
      if (!first) continue;
      const fields: Node[] = [];
      for (let at = start; held.has(at) && at - start < first.address.stride!; at += 4)
        fields.push(held.get(at)!.words);
      const stored = this.#unit.storeFields(first.address, fields);
      for (let k = 0; k < stored; k++) held.delete(start + 4 * k);
    }
  }
}
