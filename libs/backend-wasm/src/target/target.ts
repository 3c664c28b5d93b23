// WebAssembly SIMD as a target of the vectoriser.
import type { Target } from '@tessamp/simd';
import { WasmAddress } from './address.js';
import { WasmUnit } from './unit.js';

export const WASM_TARGET: Target = {
  widths: [4],
  pointer: 'i32',
  tuning: {
    // Of x86's sixteen, V8 keeps some, and the loop's temporaries need others.
    registers: 9,
    maxVectors: 8,
    straightVectors: 2,
    divergingRegisters: 22,
    maxGangSize: 1200,
    // V8 does not forward stores to loads.
    maxUnrolledTile: 0,
    stridedCost: 1.75,
    scatteredCost: 2.5,
    staggersBuffers: true,
    transposesRows: false,
    shiftsByLane: false,
  },
  unit: (code) => new WasmUnit(code),
  address: (gang, reference) => new WasmAddress(gang, reference),
};
