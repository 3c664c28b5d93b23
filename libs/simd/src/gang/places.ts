// Where a vector's elements lie in memory, as a target describes them.
import type { Node } from '../graph/code.js';

/** A base and a constant offset in bytes, as a memory operation takes them. */
export type Place = readonly [base: Node, offset: number];

/** Where the lanes of one vector find their elements. Idle lanes change nothing, and never fault. */
export interface Address {
  /** The bytes from one lane's element to the next, if that is a constant. */
  readonly stride: number | undefined;
  /** Those bytes if they are known only at run time, all lanes are running, and the target can join such accesses. */
  readonly pitch?: Node | undefined;
  /** Whether a whole vector may be read at `place(0)`, whichever lanes are running. */
  readonly isPadded: boolean;
  /** Needs a constant stride, or a lane that is running. */
  place(lane: number): Place;
  /** Each lane's place. Idle lanes get the trash, which saves a branch for each. */
  places(): Place[];
  /** Where lanes are likely to be consecutive, as under a clamp: whether they are, and all running. */
  areConsecutive(): Node | undefined;
  /** The best load and store that the target has for lanes that are not simply consecutive. */
  gather(): readonly Node[];
  scatter(value: readonly Node[]): void;
  /** Hints that the first lane will soon store to what follows its element. */
  prefetchNext?(): void;
}
