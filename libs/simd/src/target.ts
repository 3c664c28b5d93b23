// What a CPU back end tells the vectoriser: how wide its vectors are, what they cost, and how to emit what differs
// from one machine to another.
import type { Access } from '@tessamp/ir';
import type { Gang, Part } from './gang/gang.js';
import type { Address, Place } from './gang/places.js';
import type { VectorUnit } from './gang/vector-unit.js';
import type { Code, Node } from './graph/code.js';

/** An access's element is the sum of such products, counted from the start of its buffer. Each fits in 31 bits. */
export interface Term {
  readonly index: Part;
  readonly stride: Part;
}

/** One access of one vector, before the target has added it up. */
export interface Reference {
  readonly access: Access;
  /** Where the buffer starts. */
  readonly start: Place;
  readonly terms: readonly Term[];
  /** The lanes that are running, unless all are. There may be none, and idle lanes may have any index. */
  readonly mask: Node | undefined;
  /** Bytes that idle lanes may write to. */
  readonly trash: Node;
  /** Whether the kernel writes anywhere in the buffer. */
  readonly isWritten: boolean;
}

/** What the choice of a gang's shape needs to know. Costs are in simple instructions. */
export interface Tuning {
  /** Vector registers that a loop can keep values in. */
  readonly registers: number;
  readonly maxVectors: number;
  /** For a body with no loop: more vectors hide the latency of its chain, and take longer to compile. */
  readonly straightVectors: number;
  /** The registers that a loop which lanes leave one by one may ask for. Its test is part of its chain, which is worth some spills to hide. */
  readonly divergingRegisters: number;
  /** Instructions that a gang may grow to: compile time follows them, and so do misses in the instruction cache. */
  readonly maxGangSize: number;
  /**
   * Instructions, counted once for each vector, that a tile with no loops may be written out to in full. Every address
   * in its memory is then a constant, and a compiler can keep that memory in registers.
   */
  readonly maxUnrolledTile: number;
  /** For each lane of a load or store whose elements lie a constant apart, or anywhere. */
  readonly stridedCost: number;
  readonly scatteredCost: number;
  /** Whether large buffers start in different sets of the cache. Typed arrays all start at one place in a page. */
  readonly staggersBuffers: boolean;
  /** Whether it joins the loads of neighbouring words in rows whose length is known only at run time. */
  readonly transposesRows: boolean;
  /** Whether one instruction shifts each lane by its own count. */
  readonly shiftsByLane: boolean;
}

export interface Target {
  /** The counts of 32-bit lanes that a vector may have, largest first. The last is 4. */
  readonly widths: readonly number[];
  readonly tuning: Tuning;
  /** With 32-bit pointers the control block is at address 0. With 64, a variant takes its address as a parameter. */
  readonly pointer: 'i32' | 'i64';
  unit(code: Code, lanes: number): VectorUnit;
  address(gang: Gang, reference: Reference): Address;
}
