// Where each work-item has a record or a run of 32-bit words of its own, four neighbouring words of four lanes move as
// four vectors and a transposition, and not as sixteen single words.
import type { Access } from '@tessamp/ir';
import { elementSize } from '@tessamp/lang/internal';
import type { Code, Node } from '../wasm/code.js';
import { placeOf, strideOf } from './addresses.js';
import type { GangContext } from './context.js';
import type { Gang, Part, Ramp } from './gang.js';
import { plus, sum } from './linear.js';
import { LANES, shuffle } from './vector-ops.js';

/** Past this stride in bytes, a wide load that straddles two cache lines may fetch one that nothing else needs. */
const MAX_STRIDE = 256;

export function isField({ buffer, element }: Access, address: Part): boolean {
  const stride = strideOf(address) ?? 0;
  return (
    (buffer.space === 'global' || buffer.space === 'tile') &&
    elementSize(element) === 4 &&
    stride > 8 &&
    stride <= MAX_STRIDE
  );
}

/** A wide load would have to wait for a narrow store beside its element. */
export function isOnlyRead({ module }: GangContext, { buffer }: Access): boolean {
  return !module.kernel.views.some((view) => view.buffer === buffer && view.writes);
}

function columnOf(code: Code, [a, b, c, d]: readonly Node[], column: number): Node {
  const pairs = column < 2 ? [0, 4, 1, 5] : [2, 6, 3, 7];
  const halves = column % 2 === 0 ? [0, 1, 4, 5] : [2, 3, 6, 7];
  return shuffle(code, shuffle(code, a!, b!, ...pairs), shuffle(code, c!, d!, ...pairs), ...halves);
}

/** Alone it costs what a gather does. The fields beside it then share its loads and most of its shuffles. */
export function loadField(gang: Gang, address: Ramp): Node {
  const column = (address.base.constant >> 2) & 3;
  const record = { ...address, base: plus(address.base, -4 * column) };
  const rows = LANES.map((lane) => placeOf(gang, record, lane)).map(([base, offset]) =>
    gang.code.load('v128.load', [offset], base),
  );
  return columnOf(gang.code, rows, column);
}

/** Holds stores to fields back until something else touches memory or control leaves the list. */
export class FieldStores {
  readonly #gang: Gang;
  /** Their addresses differ only by these constants, so their order does not matter. */
  readonly #held = new Map<number, { readonly address: Ramp; readonly words: Node }>();
  #family: string | undefined;

  constructor(gang: Gang) {
    this.#gang = gang;
  }

  add(address: Ramp, words: Node): void {
    const { base } = address;
    const family = `${sum(this.#gang.code, plus(base, -base.constant)).id} ${strideOf(address)}`;
    if (family !== this.#family) this.flush();
    this.#family = family;
    this.#held.set(base.constant, { address, words });
  }

  flush(): void {
    const [gang, held] = [this.#gang, this.#held];
    if (held.size === 0) return;
    for (const start of [...held.keys()].sort((a, b) => a - b)) {
      const first = held.get(start);
      if (!first) continue;
      const fields = LANES.flatMap((k) => held.get(start + 4 * k)?.words ?? []);
      const isWhole = fields.length === 4;
      for (const lane of LANES) {
        const [base, offset] = placeOf(gang, first.address, lane);
        if (isWhole) gang.code.effect('v128.store', [offset], base, columnOf(gang.code, fields, lane));
        else gang.code.effect('v128.store32_lane', [offset, lane], base, first.words);
      }
      for (const k of isWhole ? LANES : [0]) held.delete(start + 4 * k);
    }
  }
}
