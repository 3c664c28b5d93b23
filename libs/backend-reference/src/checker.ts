// Carries out a launch's memory accesses, and checks each for range, races and initialisation.
import { type Buffer, type MemoryScope, outOfRangeError } from '@tessamp/ir';
import type { KernelError } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import { Memory, UNDEFINED, WRITTEN } from './memory.js';
import type { Event, Messages } from './messages.js';
import { Ordering } from './ordering.js';
import type { BufferUse, Program, Site } from './program.js';
import { Shadow } from './shadow.js';
import { updateWide } from './wide-atomics.js';

/** A buffer as one launch has it. */
interface Binding {
  readonly memory: Memory;
  /** The bytes between one work-item's copy of a private buffer and the next one's. */
  readonly itemStride: number;
  readonly grain: number;
  readonly shadow: Shadow | undefined;
  wasReadUndefined: boolean;
}

export class Checker {
  /**
   * A read before any write, held back because it is so often one half of a race: a missing barrier lets the read
   * come first. The launch goes on for a while, so that a race on a buffer read that way can take its place.
   */
  suspicion: KernelError | undefined = undefined;

  private readonly sites: readonly Site[];
  private readonly registers: Float64Array;
  private readonly messages: Messages;
  private readonly bindings: readonly Binding[];
  private readonly tileBindings: readonly Binding[];
  private readonly global: Ordering;
  private readonly tile: Ordering;
  /** Those of the current access. */
  private readonly indices: Int32Array;
  private local = 0;

  constructor(
    program: Program,
    buffers: readonly Memory[],
    registers: Float64Array,
    tileSize: number,
    messages: Messages,
  ) {
    this.sites = program.sites;
    this.registers = registers;
    this.messages = messages;
    this.global = new Ordering(tileSize);
    this.tile = new Ordering(tileSize);
    this.indices = new Int32Array(program.buffers.reduce((rank, use) => Math.max(rank, use.rank), 0));
    const copies = program.synchronizations.some(({ kind }) => kind === 'barrier') ? tileSize : 1;
    this.bindings = program.buffers.map((use) => {
      const { buffer, grain } = use;
      const memory = buffer.space === 'global' ? buffers[buffer.binding]! : localMemory(buffer, copies);
      const itemStride = buffer.space === 'private' && copies > 1 ? buffer.length * grain : 0;
      return { memory, itemStride, grain, shadow: this.shadowFor(use, program), wasReadUndefined: false };
    });
    this.tileBindings = this.bindings.filter((_, k) => program.buffers[k]!.buffer.space === 'tile');
  }

  private shadowFor({ buffer: { space }, accesses, rank }: BufferUse, program: Program): Shadow | undefined {
    const canRace = accesses.has('store') || (accesses.has('load') && accesses.has('atomicUpdate'));
    if (!canRace || (space !== 'global' && space !== 'tile')) return undefined;
    const interleaves = program.synchronizations.some(({ kind, memory }) => kind === 'fence' || !covers(memory, space));
    return new Shadow(this[space], rank, interleaves);
  }

  beginTile(firstItem: number): void {
    this.global.beginTile(firstItem);
    this.tile.beginTile(firstItem);
    for (const { memory, shadow } of this.tileBindings) {
      memory.states.fill(UNDEFINED);
      shadow?.clear();
    }
  }

  switchTo(item: number, local: number): void {
    this.global.item = this.tile.item = item;
    this.local = local;
  }

  barrier(scope: MemoryScope): void {
    for (const space of SHARED_SPACES) this[space][covers(scope, space) ? 'barrier' : 'meet']();
  }

  fence(scope: MemoryScope): void {
    for (const space of SHARED_SPACES) if (covers(scope, space)) this[space].fence();
  }

  access(siteNumber: number): void {
    const site = this.sites[siteNumber]!;
    const { registers } = this;
    const { element, size, args } = site;
    const binding = this.bindings[site.buffer]!;
    const { memory, shadow } = binding;
    const offset = this.address(site) * (site.high === undefined ? size : 4) + this.local * binding.itemStride;
    if (shadow) this.checkRaces(siteNumber, binding, offset);
    if (site.kind === 'store') {
      memory.store(element, offset, registers[args[0]!]!);
      return memory.markWritten(offset, size);
    }
    if (site.reads && !memory.isWritten(offset, size)) this.suspect(site, binding);
    const writes = (site.high === undefined ? update : updateWide)(site, registers, memory, offset);
    if (writes) memory.markWritten(offset, size);
    if (this.global.carriesSignals || this.tile.carriesSignals) {
      const location = offset * this.bindings.length + site.buffer;
      for (const space of SHARED_SPACES) this[space].signal(location, writes);
    }
  }

  /** The element's number in its buffer. Even an access that the compiler holds to be in range is tested. */
  private address(site: Site): number {
    const { registers, indices } = this;
    let element = registers[site.offset]! | 0;
    for (let d = 0; d < site.indices.length; d++) {
      const index = (indices[d] = registers[site.indices[d]!]! | 0);
      if (index >>> 0 >= registers[site.lengths[d]!]! >>> 0) throw this.outOfRange(site);
      element = (element + Math.imul(index, registers[site.strides[d]!]!)) | 0;
    }
    return element >>> 0;
  }

  private outOfRange({ instruction, indices, lengths }: Site): KernelError {
    const values = (slots: readonly number[]): number[] => slots.map((slot) => this.registers[slot]!);
    const error = outOfRangeError(instruction.access, values(indices), values(lengths));
    return this.messages.attribute(error, this.global.item);
  }

  private checkRaces(siteNumber: number, binding: Binding, offset: number): void {
    const site = this.sites[siteNumber]!;
    const shadow = binding.shadow!;
    const end = (offset + site.size) / binding.grain;
    for (let cell = offset / binding.grain; cell < end; cell++) {
      const past = shadow.access(site.kind, cell, siteNumber, this.indices);
      if (!past) continue;
      if (binding.wasReadUndefined) this.suspicion = undefined;
      throw this.messages.race({ ...past, instruction: this.sites[past.site]!.instruction }, this.event(site));
    }
  }

  private suspect(site: Site, binding: Binding): void {
    binding.wasReadUndefined = true;
    if (this.suspicion) return;
    const error = this.messages.uninitializedRead(this.event(site));
    if (!binding.shadow) throw error;
    this.suspicion = error;
  }

  private event({ instruction }: Site): Event {
    return { instruction, item: this.global.item, indices: this.indices };
  }
}

/** Carries out a load or an atomic, and says whether it stored. */
function update(
  { element, args, result, combine }: Site,
  registers: Float64Array,
  memory: Memory,
  offset: number,
): boolean {
  const previous = (registers[result] = memory.load(element, offset));
  if (args.length === 0 || (args.length === 2 && previous !== registers[args[0]!])) return false;
  const operand = registers[args.at(-1)!]!;
  memory.store(element, offset, combine ? combine(previous, operand, 0) : operand);
  return true;
}

const SHARED_SPACES = ['global', 'tile'] as const;

function covers(scope: MemoryScope, space: 'global' | 'tile'): boolean {
  return scope === 'all' || scope === space;
}

/** `copies` is the number of work-items that are alive at once. */
function localMemory(buffer: Exclude<Buffer, { space: 'global' }>, copies: number): Memory {
  const size = elementSize(buffer.element);
  if (buffer.space !== 'constant') return new Memory(size * buffer.length * (buffer.space === 'private' ? copies : 1));
  const memory = new Memory(size * buffer.data.length);
  for (let k = 0; k < buffer.data.length; k++) memory.store(buffer.element, k * size, buffer.data[k]!);
  memory.states.fill(WRITTEN);
  return memory;
}
