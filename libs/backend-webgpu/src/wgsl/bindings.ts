// Decides where each of a shader's buffers lives: in a binding, in workgroup memory or in a function's variable.
import { contains, functionsOf, walk } from '@tessamp/ir';
import type { Body, Buffer, ConstantBuffer, LocalBuffer, MemoryInstruction } from '@tessamp/ir';
import { UnsupportedFeatureError } from '@tessamp/lang';
import { ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { roundUp } from '../device/memory.js';
import { REPORT_BUFFER } from '../lower/failures.js';
import type { Spill } from './local-arrays.js';
import type { Place } from './statements.js';
import { cellCount, cellType, chooseStorage, type Storage } from './storage.js';

/** WebGPU counts each workgroup variable in whole units of this many bytes. */
const WORKGROUP_GRANULE = 16;

/** The number of one of the launch's buffers, or one that the back end supplies. */
export type Source = number | 'tables' | 'reports' | 'spill';

/** A storage binding. One with several members is a scratch buffer, into which they are copied for the launch. */
export interface Binding {
  readonly members: readonly { readonly source: Source; readonly written: boolean }[];
  readonly written: boolean;
}

function sourceOf(buffer: Buffer, spill: Spill): Source | undefined {
  if (spill.starts.has(buffer)) return 'spill';
  if (buffer.space === 'global') return buffer === REPORT_BUFFER ? 'reports' : buffer.binding;
  return buffer.space === 'constant' ? 'tables' : undefined;
}

export class Bindings {
  /** Binding 0 is the parameters, so these count from 1. */
  readonly list: Binding[] = [];
  /** Every constant table, end to end. */
  readonly tables: Uint8Array;
  /** What belongs at the top of the module. */
  readonly declarations: string[] = [];
  readonly #uses = new Map<Buffer, MemoryInstruction[]>();
  readonly #places = new Map<Buffer, Place>();
  readonly #readOnly = new Set<Buffer>();
  readonly #limits: GPUSupportedLimits;
  readonly #spill: Spill;
  readonly #groupSize: number;
  #tileBytes = 0;

  constructor(body: Body, limits: GPUSupportedLimits, spill: Spill, groupSize: number) {
    this.#limits = limits;
    this.#spill = spill;
    this.#groupSize = groupSize;
    for (const code of [body, ...functionsOf(body).map((fn) => fn.body)]) {
      walk(code, (instruction) => {
        if (!('access' in instruction)) return;
        const { buffer } = instruction.access;
        (this.#uses.get(buffer) ?? this.#uses.set(buffer, []).get(buffer)!).push(instruction);
      });
    }
    // WGSL has no fence that does not wait. Atomic accesses at least cannot be cached or left out.
    const fenced = (space: 'global' | 'tile'): boolean =>
      contains(body, (fence) => fence.kind === 'fence' && (fence.memory === 'all' || fence.memory === space));
    const { bytes, offsets } = joinTables([...this.#uses.keys()].filter((buffer) => buffer.space === 'constant'));
    this.tables = bytes;
    this.#bind(offsets, fenced('global'));
    this.#declareTileMemory(fenced('tile'));
  }

  place(buffer: Buffer): Place {
    return this.#places.get(buffer)!;
  }

  isReadOnly(buffer: Buffer): boolean {
    return this.#readOnly.has(buffer);
  }

  /** The `var` that a function needs for one of its private arrays. */
  declarePrivate(buffer: LocalBuffer): string {
    const storage = chooseStorage(`private${this.#places.size}`, this.#uses.get(buffer)!, false, false);
    this.#places.set(buffer, { storage });
    return `var ${declaration(storage, buffer)}`;
  }

  /** Refuses tile memory that does not fit the device. `words` are the shader's own, for votes and for subgroups. */
  checkTileMemory(words: number): void {
    const [bytes, limit] = [this.#tileBytes + words * WORKGROUP_GRANULE, this.#limits.maxComputeWorkgroupStorageSize];
    if (bytes <= limit) return;
    throw new UnsupportedFeatureError(
      `The kernel needs ${bytes} bytes of workgroup memory, and this device's maxComputeWorkgroupStorageSize is ` +
        `${limit}. Each tile array counts in units of ${WORKGROUP_GRANULE} bytes` +
        `${words > 0 ? ', and a collective, or a barrier that depends on data, takes more' : ''}. Use less tile memory.`,
    );
  }

  #bind(tableOffsets: ReadonlyMap<Buffer, number>, fenced: boolean): void {
    const bySource = new Map<Source, Buffer[]>();
    for (const buffer of this.#uses.keys()) {
      const source = sourceOf(buffer, this.#spill);
      if (source !== undefined && !bySource.get(source)?.push(buffer)) bySource.set(source, [buffer]);
    }
    const buffersOf = (source: Source): Buffer[] => bySource.get(source)!;
    const isOwn = (source: Source): number => +(source === 'reports' || source === 'spill');
    const usesOf = (source: Source): MemoryInstruction[] =>
      buffersOf(source).flatMap((buffer) => this.#uses.get(buffer)!);
    // What is written comes first, since a member of the scratch buffer that is written must be copied twice.
    const members = [...bySource.keys()]
      .map((source) => ({ source, written: usesOf(source).some(({ kind }) => kind !== 'load') }))
      .sort((a, b) => isOwn(b.source) - isOwn(a.source) || +b.written - +a.written);
    const most = this.#limits.maxStorageBuffersPerShaderStage;
    const groups = [...members.slice(0, most - 1).map((member) => [member]), members.slice(most - 1)];
    for (const group of groups.filter(({ length }) => length > 0)) {
      const written = group.some((member) => member.written);
      const number = this.list.push({ members: group, written });
      const uses = group.flatMap(({ source }) => usesOf(source));
      const storage = chooseStorage(`buffer${number}`, uses, true, fenced);
      const space = `storage, ${written ? 'read_write' : 'read'}`;
      this.declarations.push(
        `@group(0) @binding(${number}) var<${space}> ${storage.name}: array<${cellType(storage)}>;`,
      );
      group.forEach(({ source }, k) => {
        for (const buffer of buffersOf(source)) {
          const terms = [
            group.length > 1 && `launch.base${k}`,
            tableOffsets.get(buffer) && `${tableOffsets.get(buffer)}u`,
          ];
          const base = terms.filter(Boolean).join(' + ');
          if (source === 'spill') this.#places.set(buffer, this.#spilled(buffer as LocalBuffer, storage));
          else this.#places.set(buffer, base ? { storage, base: `(${base})` } : { storage });
          if (!written) this.#readOnly.add(buffer);
        }
      });
    }
  }

  /** Each workgroup has a part of the buffer. Its work-items' elements alternate there, so that their accesses coalesce. */
  #spilled(array: LocalBuffer, storage: Storage): Place {
    const [size, { starts, itemBytes }] = [this.#groupSize, this.#spill];
    return {
      storage,
      base: `(slot * ${itemBytes * size}u + ${starts.get(array)! * size}u)`,
      // A failed work-item runs on, and must stay out of the others' arrays.
      spread: (element) => `min(${element}, ${Math.max(array.length - 1, 0)}u) * ${size}u + lane`,
    };
  }

  /** Narrow elements are much quicker with a word each, so they share words only if they must. */
  #declareTileMemory(fenced: boolean): void {
    const buffers = [...this.#uses.keys()].filter((buffer): buffer is LocalBuffer => buffer.space === 'tile');
    const total = (least: number): number =>
      buffers.reduce(
        (sum, b) => sum + roundUp(b.length * Math.max(least, elementSize(b.element)), WORKGROUP_GRANULE),
        0,
      );
    const packed = total(4) + WORKGROUP_GRANULE > this.#limits.maxComputeWorkgroupStorageSize;
    this.#tileBytes = total(packed ? 1 : 4);
    buffers.forEach((buffer, k) => {
      const storage = chooseStorage(`shared${k}`, this.#uses.get(buffer)!, packed, fenced);
      this.#places.set(buffer, { storage });
      this.declarations.push(`var<workgroup> ${declaration(storage, buffer)}`);
    });
  }
}

function declaration(storage: Storage, { element, length }: LocalBuffer): string {
  return `${storage.name}: array<${cellType(storage)}, ${cellCount(storage, element, length)}>;`;
}

/** Tables go in a buffer, because drivers copy a `const` array for every work-item that indexes it. */
function joinTables(tables: readonly ConstantBuffer[]): { bytes: Uint8Array; offsets: Map<Buffer, number> } {
  const offsets = new Map<Buffer, number>();
  let end = 0;
  for (const table of tables) {
    offsets.set(table, end);
    end += roundUp(table.data.length * elementSize(table.element), 8);
  }
  const bytes = new Uint8Array(end);
  for (const table of tables) {
    new ELEMENT_ARRAYS[table.element](bytes.buffer, offsets.get(table), table.data.length).set(table.data);
  }
  return { bytes, offsets };
}
