// The passes over an interior's loops, which pay only once its bounds checks are gone.
import { type Body, contains, type Label, simplify } from '@tessamp/ir';
import { analyseDivergence, closeLoops, hoistLoads, unrollLoops } from '@tessamp/ir/internal';
import type { Tuning } from '../target.js';
import { patternOf } from './costs.js';
import { batchRowWalks } from './row-walks.js';

const UNROLLING = { maxTrips: 9, maxSize: 400 } as const;

/** The gang's shape depends on the result, so the lanes are taken to run `along` the usual dimension. */
export function tuneLoops(body: Body, along: number, unwrapped: ReadonlySet<Label>, tuning: Tuning): Body {
  const passes: ((before: Body, along: number) => Body)[] = [
    (before) => unrollLoops(before, { ...UNROLLING, unwrapped }),
    closeLoops,
    hoistGathers,
    ...(tuning.transposesRows ? [batchRowWalks] : []),
  ];
  return passes.reduce((before, pass) => {
    const after = contains(before, ({ kind }) => kind === 'loop') ? pass(before, along) : before;
    return after === before ? before : simplify(after);
  }, body);
}

/** Any other load is one instruction, which costs no more than the register that would hold its value. */
function hoistGathers(body: Body, along: number): Body {
  const lanes = analyseDivergence(body, { along });
  return hoistLoads(
    body,
    ({ label }, { access }) => !lanes.splits(label) && ['strided', 'scattered'].includes(patternOf(access, lanes)),
  );
}
