// A scan in one pass, after Smith, Levien and Owens, "Decoupled Fallback: A Portable Single-Pass GPU Scan" (2025).
// Each tile publishes its total, and looks back over earlier tiles until one has published its running total. WebGPU does
// not promise that those tiles make progress, so after a few tries a tile computes a missing total itself.
import type { Writable } from '@tessamp/array';
import { atomicFetchMax, atomicFetchOr } from '@tessamp/atomics';
import { f32, f32FromBits, f32ToBits, i32, kernelFunction, u32 } from '@tessamp/lang';
import type { TiledIndex } from '@tessamp/tiling';
import type { Combination } from './combination.js';
import type { Reader } from './functions.js';
import type { Job } from './job.js';
import { generate } from './map.js';
import { runTotal, width } from './tree.js';

/** Gives the total of all earlier tiles, from each work-item's running total within this one. In tile 0 it means nothing. */
export type Carry<V> = (t: TiledIndex<1>, withinTile: V) => V;

type States = Writable<'u32', 1>;

/** What a tile has published. A later state is a larger number, so that an atomic maximum never goes back. */
const [OWN_TOTAL, RUNNING_TOTAL] = [1, 2];
const TRIES = 4;

/**
 * Which totals meet depends on timing, so only an operation that does not round gives the same result every time. A CPU
 * loses nothing by a second pass over cached data, and gpu.js needs a pass for each atomic operation.
 */
export function canLookBack(job: Job, { types: [type], example, isExact }: Combination<unknown>): boolean {
  const isOneWord = typeof example === 'number' && (type === 'i32' || type === 'u32' || (type === 'f32' && !!isExact));
  return job.hasCheapBarriers && !job.runsTilesSerially && isOneWord;
}

/** Atomic operations on two words are not ordered, so each half of a total carries the state. */
const publish = /*#__PURE__*/ kernelFunction(() => [
  [atomicFetchMax],
  (states: States, tile: number, state: number, total: number): void => {
    atomicFetchMax(states.ref(2 * tile), (state << 16) | (total & 0xffff));
    atomicFetchMax(states.ref(2 * tile + 1), (state << 16) | (total >>> 16));
  },
]);

/** The state is 0 if nothing whole has been published. */
const inspect = /*#__PURE__*/ kernelFunction(() => [
  [atomicFetchOr, TRIES],
  (states: States, tile: number): readonly [state: number, bits: number] => {
    for (let tries = 0; tries < TRIES; tries++) {
      const [low, high] = [atomicFetchOr(states.ref(2 * tile), 0), atomicFetchOr(states.ref(2 * tile + 1), 0)];
      if (low >>> 16 > 0 && low >>> 16 === high >>> 16) return [low >>> 16, (high << 16) | (low & 0xffff)];
    }
    return [0, 0];
  },
]);

/** Any tile may read any of the values, so the scan must not overwrite them. */
export function lookBack(
  job: Job,
  values: Reader,
  length: number,
  tiles: number,
  { op, types }: Combination<number>,
): Carry<number> {
  const states = job.temporary(2 * tiles, 'u32');
  generate(job, states, { get: (_position) => 0 });
  const cast = types[0] === 'f32' ? f32 : types[0] === 'u32' ? u32 : i32;
  const [toBits, fromBits] = cast === f32 ? [f32ToBits, f32FromBits] : [cast, cast];
  return kernelFunction(() => [
    [values, length, op, states, cast, toBits, fromBits, publish, inspect, runTotal, width, OWN_TOTAL, RUNNING_TOTAL],
    (t: TiledIndex<1>, withinTile: number): number => {
      const [[tile], [item]] = [t.tile, t.local];
      const isLast = item === width() - 1;
      if (isLast) publish(states, tile, tile > 0 ? OWN_TOTAL : RUNNING_TOTAL, toBits(withinTile));
      let carry = 0;
      for (let earlier = tile - 1; earlier >= 0; earlier--) {
        const [state, bits] = t.broadcast(item === 0 ? inspect(states, earlier) : ([0, 0] as const), 0);
        let total = fromBits(bits);
        if (state === 0) {
          total = cast(t.reduce(runTotal(values, length, earlier * width() + item, op), op, 'tried'));
          if (isLast) publish(states, earlier, OWN_TOTAL, toBits(total));
        }
        carry = earlier < tile - 1 ? cast(op(total, carry)) : total;
        if (state === RUNNING_TOTAL) break;
      }
      if (isLast && tile > 0) publish(states, tile, RUNNING_TOTAL, toBits(op(carry, withinTile)));
      return carry;
    },
  ]);
}
