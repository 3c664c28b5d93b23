// One launch: takes the tiles in a seeded order, and in each runs the work-items from barrier to barrier in another.
import { reportDropped } from '@tessamp/ir';
import { KernelError } from '@tessamp/lang';
import type { Launch } from '@tessamp/runtime';
import { Checker } from './checker.js';
import { Geometry } from './geometry.js';
import { Machine } from './machine.js';
import type { Memory } from './memory.js';
import { Messages } from './messages.js';
import { mix, permute } from './order.js';
import type { Places } from './places.js';
import { BARRIER, builtinRegister, type Program } from './program.js';

/** The steps between two pauses: well under a millisecond's worth. */
const STEPS_PER_PAUSE = 1 << 13;
/** How many pauses the search for the other half of a race may last. Undefined data can make a loop endless. */
const PATIENCE = 1 << 12;

export class Execution {
  private readonly program: Program;
  private readonly seed: number;
  private readonly geometry: Geometry;
  private readonly registers: Float64Array;
  private readonly messages: Messages;
  private readonly checker: Checker;
  private readonly machine: Machine;
  private readonly schedule: Generator<void, void>;
  /** By the step after a barrier, the registers to keep there. */
  private readonly preserved = new Map<number, number[]>();
  /** The preserved registers of every work-item of the tile. */
  private readonly parked: Float64Array;
  private patience = PATIENCE;

  constructor(program: Program, launch: Launch<Memory>, seed: number, warned: Places) {
    this.program = program;
    this.seed = seed;
    this.geometry = new Geometry(launch.domain, program.kernel.tile);
    const { tileSize } = this.geometry;
    this.registers = new Float64Array(program.registers);
    this.registers.set(launch.parameters);
    this.registers.set(launch.domain, builtinRegister(program.kernel, 'domain'));
    this.messages = new Messages(this.geometry, seed, program.kernel.tiledParameters);
    this.checker = new Checker(program, launch.buffers, this.registers, tileSize, this.messages);
    this.machine = new Machine(program, this.registers, this.checker, this.messages, warned);
    this.parked = new Float64Array(program.synchronizations.length > 0 ? program.preserved.size * tileSize : 0);
    this.schedule = this.runTiles();
  }

  /** Runs until the launch ends or `performance.now()` passes `deadline`. Says which, or throws the first failure. */
  advance(deadline: number): boolean {
    let failure: unknown;
    try {
      for (;;) {
        this.machine.fuel = STEPS_PER_PAUSE;
        if (this.schedule.next().done || (this.checker.suspicion && --this.patience === 0)) break;
        if (performance.now() >= deadline) return false;
      }
    } catch (error) {
      if (!(error instanceof KernelError) && !this.checker.suspicion) throw error;
      failure = error;
    }
    reportDropped(this.machine.droppedLines);
    failure = this.machine.reported ?? this.checker.suspicion ?? failure;
    if (failure) throw failure;
    return true;
  }

  private *runTiles(): Generator<void, void> {
    const { program, geometry, machine, checker, registers } = this;
    const { tileCount, tileSize } = geometry;
    const indices = builtinRegister(program.kernel, 'global');
    const tileKey = mix(this.seed);
    let phaseKey = tileKey;
    for (let tileTurn = 0; tileTurn < tileCount; tileTurn++) {
      const tile = this.pick(tileTurn, tileCount, tileKey);
      checker.beginTile(tile * tileSize);
      for (let start = 0, stop = 0; ; start = stop) {
        phaseKey = mix(phaseKey + 1);
        for (let turn = 0; turn < tileSize; turn++) {
          const local = this.pick(turn, tileSize, phaseKey);
          if (start > 0) this.unpark(local, this.preservedAt(start));
          geometry.locate(tile, local, registers, indices);
          checker.switchTo((machine.item = tile * tileSize + local), local);
          machine.next = start;
          while (!machine.run()) yield;
          if (turn > 0 && machine.next !== stop) throw this.divergence(Math.min(machine.next, stop));
          stop = machine.next;
          if (program.steps[stop - 1]!.code === BARRIER) this.park(local, this.preservedAt(stop));
        }
        const last = program.steps[stop - 1]!;
        if (last.code !== BARRIER) break;
        checker.barrier(program.synchronizations[last.a]!.memory);
      }
    }
  }

  private pick(turn: number, count: number, key: number): number {
    return this.seed === 0 ? turn : permute(turn, count, key);
  }

  private preservedAt(step: number): number[] {
    let slots = this.preserved.get(step);
    if (!slots) {
      this.preserved.set(step, (slots = []));
      for (const [slot, { from, to }] of this.program.preserved) if (from < step && step <= to.at) slots.push(slot);
    }
    return slots;
  }

  private park(local: number, slots: readonly number[]): void {
    const [{ parked, registers }, first] = [this, local * this.program.preserved.size];
    for (let k = 0; k < slots.length; k++) parked[first + k] = registers[slots[k]!]!;
  }

  private unpark(local: number, slots: readonly number[]): void {
    const [{ parked, registers }, first] = [this, local * this.program.preserved.size];
    for (let k = 0; k < slots.length; k++) registers[slots[k]!] = parked[first + k]!;
  }

  /** The compiler refuses a barrier in divergent code, so this checks its analysis. */
  private divergence(afterBarrier: number): Error {
    const { steps, synchronizations } = this.program;
    return this.messages.divergentBarrier(synchronizations[steps[afterBarrier - 1]!.a]!.position);
  }
}
