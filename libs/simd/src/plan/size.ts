// Which kernels are so large that only their plainest code is worth generating. Vectors, remainders, borders and
// unrolling each multiply the code, and so the seconds that it takes to compile.
import { type Body, type Instruction, walk } from '@tessamp/ir';

/** What each costs on vectors, against arithmetic. */
const WEIGHTS: Partial<Record<Instruction['kind'], number>> = {
  load: 8,
  store: 8,
  atomic: 8,
  call: 8,
  if: 4,
  loop: 8,
  barrier: 8,
};
const MAX_WEIGHT = 10_000;

export function isHuge(body: Body): boolean {
  let weight = 0;
  walk(body, ({ kind }) => (weight += WEIGHTS[kind] ?? 1));
  return weight > MAX_WEIGHT;
}
