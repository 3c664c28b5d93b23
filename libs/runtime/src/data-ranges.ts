// What is known of the 32-bit words in a device's memory. A kernel that tests its inputs for being small enough for
// 32-bit arithmetic need not, if all of their memory is known to be.
import type { Replica } from '@tessamp/array/internal';
import type { Invocation, WordRange } from '@tessamp/compiler';

interface Knowledge {
  /** The replica's count of changes when this was last right. */
  changes: number;
  range: WordRange | undefined;
  /** How many more launches must want the range, with no unknown change between them, before it is measured. */
  patience: number;
  scans: number;
}

/** By binding. Borrowed memory has none, and nothing is known of it, since the host can change it unseen. */
type Replicas = readonly (Replica | undefined)[];

/** For less data than this, a second compilation would cost more than the tests. */
const MIN_BYTES = 2 ** 16;
const CHUNK_WORDS = 2 ** 14;

const known = /*#__PURE__*/ new WeakMap<Replica, Knowledge>();

/** A scan costs a few launches. Each one that a change makes useless quadruples the wait for the next. */
function forget(knowledge: Knowledge): void {
  knowledge.range = undefined;
  knowledge.patience = 2 * 4 ** knowledge.scans;
}

function rangeOf(replica: Replica): WordRange | undefined {
  const knowledge = known.get(replica) ?? { changes: NaN, range: undefined, patience: 0, scans: 0 };
  known.set(replica, knowledge);
  if (knowledge.changes !== replica.changes) forget(knowledge);
  knowledge.changes = replica.changes;
  if (!knowledge.range && --knowledge.patience <= 0) {
    knowledge.range = scan(replica);
    knowledge.scans++;
  }
  return knowledge.range;
}

function scan({ device, memory, byteLength }: Replica): WordRange {
  const words = new Int32Array(CHUNK_WORDS);
  let [min, max] = [0, 0];
  for (let offset = 0; offset + 4 <= byteLength; offset += words.byteLength) {
    const count = Math.min(CHUNK_WORDS, Math.floor((byteLength - offset) / 4));
    void device.driver.read(memory, offset, new Uint8Array(words.buffer, 0, 4 * count));
    for (let k = 0; k < count; k++) {
      const word = words[k]!;
      if (word < min) min = word;
      if (word > max) max = word;
    }
  }
  return { min, max };
}

/** Gives the launch without its tests, if its data would pass them all. The device must be idle, and able to block. */
export function withoutTests(invocation: Invocation, replicas: Replicas): Invocation | undefined {
  const { tested, kernel } = invocation;
  if (!tested) return undefined;
  const replicaOf = (view: number): Replica => replicas[kernel.views[view]!.buffer.binding]!;
  if (tested.ranges.some((wanted, view) => wanted && !replicaOf(view))) return undefined;
  if (!tested.ranges.some((wanted, view) => wanted && replicaOf(view).byteLength >= MIN_BYTES)) return undefined;
  const passes = tested.ranges.map((wanted, view) => {
    const range = wanted && rangeOf(replicaOf(view));
    return !wanted || (!!range && range.min >= wanted.min && range.max <= wanted.max);
  });
  return passes.includes(false) ? undefined : tested.assume();
}

/** Takes account of what a launch may store. */
export function recordStores({ kernel: { views }, stored }: Invocation, replicas: Replicas): void {
  for (let view = 0; view < views.length; view++) {
    const replica = views[view]!.writes ? replicas[views[view]!.buffer.binding] : undefined;
    const knowledge = replica && known.get(replica);
    if (!knowledge) continue;
    const [before, added] = [knowledge.range, stored[view]];
    if (!added) forget(knowledge);
    else if (before) knowledge.range = { min: Math.min(before.min, added.min), max: Math.max(before.max, added.max) };
  }
}
