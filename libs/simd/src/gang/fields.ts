// Where each work-item has a record or a run of elements of its own, stores to neighbouring elements are held back.
// The channels of a pixel then become one word, and the target can transpose words and store whole vectors.
import type { Buffer } from '@tessamp/ir';
import type { Node } from '../graph/code.js';
import type { Address } from './places.js';
import type { VectorUnit } from './vector-unit.js';

/** Holds stores back until something else touches their buffer or control leaves the list. */
export class FieldStores {
  readonly #unit: VectorUnit;
  /** Their addresses differ only by these constants, so their order does not matter. */
  readonly #held = new Map<number, { readonly address: Address; readonly words: Node }>();
  #family: string | undefined;
  #buffer: Buffer | undefined;
  #size = 4;

  constructor(unit: VectorUnit) {
    this.#unit = unit;
  }

  /** Whether stores of elements of that size may be held. */
  takes({ stride = 0, pitch }: Address, size: number): boolean {
    return size === 4 ? !!pitch || this.#unit.joinsFields(stride) : size < 4 && stride === 4;
  }

  add(buffer: Buffer, size: number, address: Address, words: Node): void {
    const [base, offset] = address.place(0);
    const family = `${base.id} ${address.stride} ${address.pitch?.id} ${size}`;
    if (family !== this.#family) this.flush();
    [this.#family, this.#buffer, this.#size] = [family, buffer, size];
    this.#held.set(offset, { address, words });
  }

  /** Makes the stores that are held, or only if they are to that buffer. */
  flush(buffer?: Buffer): void {
    const [held, size] = [this.#held, this.#size];
    if (held.size === 0 || (buffer && buffer !== this.#buffer)) return;
    for (const start of [...held.keys()].sort((a, b) => a - b)) {
      const first = held.get(start);
      if (!first) continue;
      const fields: Node[] = [];
      for (let at = start; held.has(at) && at - start < (first.address.stride ?? Infinity); at += size)
        fields.push(held.get(at)!.words);
      const stored =
        size === 4 ? this.#unit.storeFields(first.address, fields) : this.#storeChannels(first.address, fields);
      for (let k = 0; k < stored; k++) held.delete(start + size * k);
    }
  }

  #storeChannels(address: Address, channels: readonly Node[]): number {
    const [unit, bits] = [this.#unit, 8 * this.#size];
    if (channels.length * bits < 32) {
      address.scatter([channels[0]!]);
      return 1;
    }
    const placed = channels.map((channel, k) => {
      const kept = k < channels.length - 1 ? unit.code.op('vec.and', channel, unit.words(2 ** bits - 1)) : channel;
      return k > 0 ? unit.int('shl', kept, k * bits) : kept;
    });
    unit.storeConsecutive('i32', address.place(0), [placed.reduce((a, b) => unit.code.op('vec.or', a, b))]);
    return channels.length;
  }
}
