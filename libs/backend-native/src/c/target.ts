// A processor's own vectors as a target of the vectoriser.
import type { Target } from '@tessamp/simd';
import { NativeAddress } from './address.js';
import { type InstructionSet, isX86 } from './dialect.js';
import { NativeUnit } from './unit.js';

export type { InstructionSet };

export interface NativeTarget extends Target {
  readonly set: InstructionSet;
}

const WIDEST = { avx512: 16, avx2: 8, neon: 4, portable: 4 } as const;

/** `lanes` narrows a set's vectors, or widens the portable ones. */
export function targetFor(set: InstructionSet, lanes: 4 | 8 | 16 = WIDEST[set]): NativeTarget {
  const hasManyRegisters = set === 'avx512' || set === 'neon';
  return {
    set,
    widths: [16, 8, 4].filter((width) => width <= lanes && (set === 'portable' || width <= WIDEST[set])),
    pointer: 'i64',
    tuning: {
      // A loop's temporaries need the others.
      registers: hasManyRegisters ? 20 : 12,
      maxVectors: hasManyRegisters ? 16 : 8,
      straightVectors: 4,
      divergingRegisters: hasManyRegisters ? 28 : 15,
      maxGangSize: 1200,
      maxUnrolledTile: 2500,
      stridedCost: 1.25,
      scatteredCost: isX86(set) ? 2 : 2.5,
      staggersBuffers: false,
      transposesRows: true,
      shiftsByLane: true,
    },
    unit: (code, width) => new NativeUnit(code, width, set),
    address: (gang, reference) => new NativeAddress(gang, reference),
  };
}
