// Atomics on 64-bit integers, whose operands and results are pairs of registers.
import type { Atomic, AtomicOp } from '@tessamp/ir';
import type { Memory } from './memory.js';
import type { Site } from './program.js';

/** Each gives the element's new value, or nothing if it stores none. */
const UPDATES: Readonly<Record<AtomicOp, (old: bigint, a: bigint, b: bigint) => bigint | undefined>> = {
  load: () => undefined,
  exchange: (_, a) => a,
  compareExchange: (old, a, b) => (old === a ? b : undefined),
  add: (old, a) => old + a,
  sub: (old, a) => old - a,
  min: (old, a) => (a < old ? a : old),
  max: (old, a) => (a > old ? a : old),
  and: (old, a) => old & a,
  or: (old, a) => old | a,
  xor: (old, a) => old ^ a,
};

/** Says whether it stored. */
export function updateWide(site: Site, registers: Float64Array, memory: Memory, offset: number): boolean {
  const { op, wide } = site.instruction as Atomic;
  const join = (low: number = 0, high: number = 0): bigint =>
    (BigInt(wide === 'i64' ? high | 0 : high) << 32n) | BigInt(low);
  const words = site.args.map((slot) => registers[slot]!);
  const [low, high] = [memory.load('u32', offset), memory.load('u32', offset + 4)];
  const next = UPDATES[op](join(low, high), join(words[0], words[1]), join(words[2], words[3]));
  registers[site.result] = low;
  registers[site.high!] = high;
  if (next === undefined) return false;
  for (const k of [0, 1]) memory.store('u32', offset + 4 * k, Number(BigInt.asUintN(32, next >> BigInt(32 * k))));
  return true;
}
