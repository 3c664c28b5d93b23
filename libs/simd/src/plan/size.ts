// Which kernels are so large that only their plainer code is worth generating. Vectors, remainders, borders and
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
const [LARGE, HUGE] = [4000, 10_000];

/** A `large` kernel has one variant, whose gang is one vector. A `huge` one is scalar as well. */
export type Size = 'ordinary' | 'large' | 'huge';

export function classify(body: Body): Size {
  let weight = 0;
  walk(body, ({ kind }) => (weight += WEIGHTS[kind] ?? 1));
  return weight > HUGE ? 'huge' : weight > LARGE ? 'large' : 'ordinary';
}
