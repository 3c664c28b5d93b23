// Writes what generated code reads from the control block.
import type { LaunchValues } from '@tessamp/ir/internal';
import { ARGUMENTS, CONTROL, regionBytes, REGIONS, SIGNAL } from '../layout.js';
import type { Plan } from '../plan/plan.js';
import type { Program } from '../plan/program.js';

/** Two views of the control block. */
export interface Control {
  readonly words: Int32Array;
  readonly doubles: Float64Array;
}

/** The log's address and each region's variant are left to the back end. */
export function writeLaunch(control: Control, program: Program, plan: Plan, launch: LaunchValues): void {
  const { words } = control;
  words[CONTROL.signal / 4] = SIGNAL.run;
  words[CONTROL.nextChunk / 4] = words[CONTROL.failedThread / 4] = 0;
  words[CONTROL.logCount / 4] = words[CONTROL.logCount / 4 + 1] = words[CONTROL.logSpare / 4] = 0;
  writeArguments(control, program, launch);
  writeRegions(control, program, plan);
}

function writeArguments({ words, doubles }: Control, { kernel }: Program, { domain, parameters }: LaunchValues): void {
  for (let k = 0; k < parameters.length; k++) {
    const { type } = kernel.parameters[k]!;
    if (type === 'f32' || type === 'f64') doubles[ARGUMENTS / 8 + k] = parameters[k]!;
    else words[ARGUMENTS / 4 + 2 * k] = parameters[k]!;
  }
  for (let d = 0; d < domain.length; d++) words[ARGUMENTS / 4 + 2 * parameters.length + d] = domain[d]!;
}

function writeRegions({ words }: Control, { kernel: { rank } }: Program, { regions }: Plan): void {
  words[CONTROL.regionCount / 4] = regions.length;
  words[CONTROL.regionBytes / 4] = regionBytes(rank);
  for (let k = 0; k < regions.length; k++) {
    const { box, chunkLengths, chunksToEnd } = regions[k]!;
    const start = REGIONS.start + k * regionBytes(rank);
    words[(start + REGIONS.chunksToEnd) / 4] = chunksToEnd;
    for (let d = 0; d < rank; d++) {
      const dimension = start + regionBytes(d);
      words[(dimension + REGIONS.from) / 4] = box.from[d]!;
      words[(dimension + REGIONS.to) / 4] = box.to[d]!;
      words[(dimension + REGIONS.chunk) / 4] = chunkLengths[d]!;
    }
  }
}
