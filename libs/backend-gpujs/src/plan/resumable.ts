// Plans any kernel as passes over a batch of whole tiles. A pass only reads memory: work-items log their stores and
// atomics for the host to apply, and are suspended where they need to see the outcome.
import { buffersOf, Builder, constant, contains, rewrite, walk } from '@tessamp/ir';
import type { Access, Body, Buffer, Instruction, Kernel, LocalBuffer, Value, Variable } from '@tessamp/ir';
import { elementAt, writtenBuffers } from '@tessamp/ir/internal';
import type { ElementType } from '@tessamp/lang';
import type { Dialect } from '../dialect.js';
import type { FloatCode, Inputs } from '../lower/lower.js';
import { marker, suspension } from '../lower/primitives.js';
import { type Pass, printPass } from '../lower/print.js';
import { coordinates } from './direct.js';
import { fitter } from './fit.js';
import { countIterations } from './loops.js';
import { buildMachine, type Machine } from './machine.js';
import type { Prepared, Site } from './prepare.js';
import { Variants } from './variants.js';

/**
 * The parameters are the kernel's, the domain's lengths, its lengths in tiles, the numbers of the launch's last tile
 * and of the batch's first, and the machine's. A thread's coordinate is its work-item's lane: its place in the batch.
 */
export interface ResumablePlan {
  /** Whether a loop waits on the result of an exchange, as a lock or a compare-and-swap loop does. */
  readonly retries: boolean;
  /** An untiled launch has tiles of one. */
  readonly tile: readonly number[];
  readonly sites: readonly Site[];
  /** Tile and private memory, of which a batch has an instance for each tile or lane. */
  readonly locals: readonly LocalBuffer[];
  /** Where the host leaves the result of a lane's atomic, by its element type. They are among `locals`. */
  readonly replies: ReadonlyMap<ElementType, LocalBuffer>;
  readonly written: ReadonlySet<Buffer>;
  readonly variants: Variants<ResumableVariant>;
}

export interface ResumableVariant {
  readonly code: FloatCode;
  readonly iterations: number;
  machine(hasFuel: boolean): Machine & { readonly pass: Pass };
}

/** The addresses of one buffer that a work-item has logged writes to in this pass. Rounding them keeps their order. */
interface Unapplied {
  readonly any: Variable;
  readonly lowest: Variable;
  readonly highest: Variable;
}

export function planResumable(kernel: Kernel, prepared: Prepared, dialect: Dialect): ResumablePlan {
  const tile = kernel.tile ?? Array<number>(kernel.rank).fill(1);
  const sites = [...prepared.sites];
  const replies = new Map<ElementType, LocalBuffer>();
  const unapplied = new Map<Buffer, Unapplied>();
  for (const buffer of writtenBuffers(prepared.body)) {
    unapplied.set(buffer, { any: { type: 'bool' }, lowest: { type: 'f32' }, highest: { type: 'f32' } });
  }
  const body = route(kernel, tile, prepared.body, { sites, replies, unapplied });
  const transient = [...unapplied.values()].flatMap(Object.values) as Variable[];
  const firstParameter = kernel.parameters.length + 2 * kernel.rank + 2;

  const fit = fitter(body, dialect, { sites });
  const make = (inputs: Inputs): ResumableVariant => {
    const code = fit(inputs);
    const machines: (Machine & { pass: Pass })[] = [];
    const build = (hasFuel: boolean): Machine & { pass: Pass } => {
      const machine = buildMachine(code.body, { firstParameter, stateSource: code.sources.length, transient, hasFuel });
      return { ...machine, pass: printPass(machine.body, code.sources, dialect) };
    };
    return {
      code,
      iterations: countIterations(code.body, code.trips),
      machine: (hasFuel) => (machines[+hasFuel] ??= build(hasFuel)),
    };
  };
  const locals = buffersOf(prepared.body).filter(
    (buffer): buffer is LocalBuffer => buffer.space === 'tile' || buffer.space === 'private',
  );
  const isExchange = (one: Instruction): boolean => one.kind === 'atomic' && /exchange/i.test(one.op) && !!one.result;
  const retries = contains(prepared.body, (loop) => loop.kind === 'loop' && contains(loop.body, isExchange));
  return {
    retries,
    tile,
    sites,
    locals: [...locals, ...replies.values()],
    replies,
    written: new Set([...unapplied.keys(), ...replies.values()]),
    variants: new Variants(kernel.parameters, make),
  };
}

interface Routing {
  readonly sites: Site[];
  readonly replies: Map<ElementType, LocalBuffer>;
  readonly unapplied: ReadonlyMap<Buffer, Unapplied>;
}

function route(kernel: Kernel, tile: readonly number[], body: Body, { sites, replies, unapplied }: Routing): Body {
  const top = new Builder();
  let next = kernel.parameters.length;
  const domain = tile.map(() => top.parameter(next++, 'i32'));
  const tiles = tile.map(() => top.parameter(next++, 'u32'));
  const [lastTile, firstTile] = [top.parameter(next++, 'u32'), top.parameter(next, 'u32')];
  const tileSize = tile.reduce((size, length) => size * length);
  const lane = top.builtin('global', 0);
  const slot = top.op('div', lane, tileSize);
  const tileNumber = top.op('min', top.op('add', firstTile, top.convert(slot, 'u32')), lastTile);
  const tileIndex = coordinates(top, tileNumber, tiles).map((value) => top.convert(value, 'i32'));
  const local = coordinates(
    top,
    top.op('rem', lane, tileSize),
    tile.map((length) => constant('i32', length)),
  );
  const global = tile.map((length, d) => top.op('add', top.op('mul', tileIndex[d]!, length), local[d]!));
  const builtins = { domain, global, local, tile: tileIndex };

  const elements = new Map<Buffer, Set<string>>();
  walk(
    body,
    (one) =>
      'access' in one &&
      elements.set(one.access.buffer, (elements.get(one.access.buffer) ?? new Set<string>()).add(one.access.element)),
  );
  const addressOf = (b: Builder, access: Access): Value => {
    const { buffer } = access;
    if (buffer.space === 'global' || buffer.space === 'constant') return b.address(access);
    return b.op('add', b.op('mul', buffer.space === 'tile' ? slot : lane, buffer.length), b.address(access));
  };
  /** Addresses in different element types cannot be compared, so in such a buffer all count as one. */
  const placeOf = (b: Builder, { buffer }: Access, address: Value): Value =>
    elements.get(buffer)!.size > 1 ? constant('f32', 0) : b.convert(address, 'f32');
  // The machine clears these by itself, but not in bytecode, and the range analysis must see it to drop needless tests.
  const forgetWrites = (b: Builder): void => unapplied.forEach(({ any }) => b.set(any, constant('bool', 0)));

  const routed = rewrite(body, (instruction, b) => {
    if (instruction.kind === 'builtin') return builtins[instruction.name][instruction.dimension];
    if (instruction.kind === 'barrier') return [instruction, ...b.collect(() => forgetWrites(b))];
    if (!('access' in instruction)) return undefined;
    const { access } = instruction;
    const address = addressOf(b, access);
    if (!unapplied.has(access.buffer)) return b.load(elementAt(access.buffer, access.element, address));
    const { any, lowest, highest } = unapplied.get(access.buffer)!;
    const place = placeOf(b, access, address);
    const [hasAny, low, high] = [b.get(any), b.get(lowest), b.get(highest)];
    if (instruction.kind === 'load') {
      const isAmong = b.op('and', b.op('le', low, place), b.op('le', place, high));
      b.if(b.op('and', hasAny, isAmong), () => {
        b.emit(suspension());
        forgetWrites(b);
      });
      return b.load(elementAt(access.buffer, access.element, address));
    }
    const operands = instruction.kind === 'store' ? [instruction.value] : instruction.args;
    b.emit(marker('record', sites.push({ kind: 'write', instruction }) - 1, [address, ...operands]));
    if (instruction.kind === 'atomic' && instruction.result) {
      b.emit(suspension());
      forgetWrites(b);
      const { element } = access;
      if (!replies.has(element)) replies.set(element, { space: 'private', name: 'replies', element, length: 1 });
      return b.load(elementAt(replies.get(element)!, element, lane));
    }
    b.set(lowest, b.op('select', b.op('and', hasAny, b.op('lt', low, place)), low, place));
    b.set(highest, b.op('select', b.op('and', hasAny, b.op('lt', place, high)), high, place));
    return { kind: 'set', variable: any, value: constant('bool', 1) };
  });
  return [...top.body, ...routed];
}
