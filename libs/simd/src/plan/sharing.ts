// Decides how threads share the buffers that a kernel updates atomically. A locked instruction on a contended cache
// line takes fifty times as long as a plain one, so the aim is to need none.
import { type Body, childrenOf, type GlobalBuffer, type ScalarType } from '@tessamp/ir';
import { type Combiner, combinerOf } from '../gang/atomics.js';
import { LOOP_WEIGHT } from './costs.js';

export interface AtomicUse {
  readonly buffer: GlobalBuffer;
  /** Its atomic operations as a share of all that the kernel does. */
  readonly share: number;
  /** Set if every access to it is the same commutative operation, whose result nothing reads. */
  readonly merge: { readonly combiner: Combiner; readonly type: ScalarType } | undefined;
}

export interface Sharing {
  /** The launch runs on one thread. */
  readonly alone: boolean;
  /** Each worker updates a copy of these, and the copies are merged at the end. */
  readonly copied: readonly AtomicUse[];
  readonly contended: readonly GlobalBuffer[];
}

export const ALONE: Sharing = { alone: true, copied: [], contended: [] };

const MAX_COPY_BYTES = 2 ** 20;
/** In simple instructions: clearing and merging one element of a copy, and a locked operation. */
const COPY_COST = 20;
const CONTENDED_COST = 200;
const LOCKED_COST = 40;

export function findAtomicUses(body: Body): AtomicUse[] {
  const found = new Map<GlobalBuffer, { weight: number; kinds: Set<string>; merge: AtomicUse['merge'] }>();
  let total = 0;
  const visit = (list: Body, weight: number): void => {
    for (const instruction of list) {
      total += weight;
      const factor = instruction.kind === 'loop' ? LOOP_WEIGHT : instruction.kind === 'if' ? 0.25 : 1;
      for (const child of childrenOf(instruction)) visit(child, weight * factor);
      if (!('access' in instruction) || instruction.access.buffer.space !== 'global') continue;
      const { buffer, element } = instruction.access;
      const use = found.get(buffer) ?? { weight: 0, kinds: new Set(), merge: undefined };
      const combiner = instruction.kind === 'atomic' ? combinerOf(instruction) : undefined;
      use.kinds.add(`${combiner} ${element}`);
      use.merge = combiner && use.kinds.size === 1 ? { combiner, type: element as ScalarType } : undefined;
      if (instruction.kind === 'atomic') use.weight += weight;
      found.set(buffer, use);
    }
  };
  visit(body, 1);
  return [...found]
    .filter(([, { weight }]) => weight > 0)
    .map(([buffer, { weight, merge }]) => ({ buffer, share: weight / total, merge }));
}

/** `work` is the launch's, in instructions. Unless `insist`, a launch that locks would slow down runs on one thread. */
export function chooseSharing(
  uses: readonly AtomicUse[],
  bytesOf: (buffer: GlobalBuffer) => number,
  work: number,
  threads: number,
  insist: boolean,
): Sharing {
  const isWorthCopying = ({ buffer, share, merge }: AtomicUse): boolean =>
    !!merge &&
    bytesOf(buffer) <= MAX_COPY_BYTES &&
    (bytesOf(buffer) / 4) * threads * COPY_COST < work * Math.min(share * CONTENDED_COST, 1);
  const [copied, locked] = [uses.filter(isWorthCopying), uses.filter((use) => !isWorthCopying(use))];
  const slowdown = locked.reduce(
    (all, { buffer, share }) => all + share * (bytesOf(buffer) > MAX_COPY_BYTES ? LOCKED_COST : CONTENDED_COST),
    1,
  );
  return slowdown > threads && !insist
    ? ALONE
    : { alone: false, copied, contended: locked.map(({ buffer }) => buffer) };
}
