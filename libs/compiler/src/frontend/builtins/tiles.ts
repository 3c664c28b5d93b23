// A kernel's argument: its index, or its tiled index with the barrier and tile memory.
import type { MemoryScope, ReadBuiltin } from '@tessamp/ir';
import { bitwise } from '../arithmetic.js';
import type { Context } from '../context.js';
import { constantNode } from '../graph.js';
import { type Builtin, type Coordinates, coordinates, describe, number, type Term, UNDEFINED } from '../terms.js';
import { componentsOf, elementTypeFrom } from './arguments.js';
import { collectiveNamed } from './collectives.js';
import { allocateInTile } from './fields.js';

const BARRIER = 'a tile barrier';

const WAITS: Readonly<Record<string, MemoryScope>> = {
  wait: 'all',
  waitWithAllMemoryFence: 'all',
  waitWithGlobalMemoryFence: 'global',
  waitWithTileStaticMemoryFence: 'tile',
};

const FENCES: Readonly<Record<string, MemoryScope>> = {
  allMemoryFence: 'all',
  globalMemoryFence: 'global',
  tileStaticMemoryFence: 'tile',
};

interface TiledParts {
  readonly global: Coordinates;
  readonly local: Term;
  readonly tile: Term;
  readonly tileOrigin: Term;
  readonly tileExtent: Term | undefined;
  readonly barrier: Term;
}

export function kernelArgument(cx: Context, rank: number, tileLengths: readonly number[] | undefined): Term {
  const index = (name: ReadBuiltin['name']): Coordinates =>
    coordinates(
      'index',
      Array.from({ length: rank }, (_, dimension) => cx.emit({ op: 'builtin', name, dimension })),
    );
  if (!tileLengths) return index('global');
  const [lengths, tile] = [tileLengths.map(constantNode), index('tile')];
  const wait = (key: string): Term | undefined =>
    Object.hasOwn(WAITS, key)
      ? cx.builtin(`the method \`${key}\``, () => (cx.emit({ op: 'barrier', memory: WAITS[key]! }), UNDEFINED))
      : undefined;
  const local = index('local');
  return tiledIndex(
    cx,
    {
      global: index('global'),
      local,
      tile,
      tileOrigin: coordinates(
        'index',
        tile.components.map((component, d) => bitwise(cx, 'imul', component, lengths[d]!)),
      ),
      tileExtent: coordinates('extent', lengths),
      barrier: { kind: 'builtin', born: 0, name: BARRIER, member: wait },
    },
    (key) => collectiveNamed(cx, key, local.components, tileLengths),
  );
}

function tiledIndex(cx: Context, parts: TiledParts, collective?: (key: string) => Term | undefined): Builtin {
  const members: Record<string, Term | undefined> = {
    ...parts,
    rank: number(parts.global.components.length),
    tileStatic: cx.builtin('the method `tileStatic`', ([type, ...lengths]) =>
      allocateInTile(cx, elementTypeFrom(cx, type), lengths),
    ),
  };
  const member = (key: string): Term | undefined => (Object.hasOwn(members, key) ? members[key] : collective?.(key));
  return { kind: 'builtin', born: cx.state.tick(), name: 'a tiled index', member, index: parts.global };
}

function expectBarrier(cx: Context, name: string, term: Term): void {
  if (term.kind !== 'builtin' || term.name !== BARRIER) {
    const isIndex = term.kind === 'builtin' && term.index;
    cx.fail(
      `\`${name}\` expected the tile's barrier, got ${describe(term)}.`,
      isIndex ? `Pass \`${cx.spellings.of(term)}.barrier\`.` : "Pass the tiled index's `barrier`, in a tiled kernel.",
    );
  }
}

export function tilingNamed(cx: Context, name: string): Term | undefined {
  if (Object.hasOwn(FENCES, name)) {
    const call = ([barrier = UNDEFINED]: readonly Term[]): Term => {
      expectBarrier(cx, name, barrier);
      cx.emit({ op: 'fence', memory: FENCES[name]! });
      return UNDEFINED;
    };
    return { kind: 'builtin', born: 0, name: `the function \`${name}\``, call };
  }
  if (name !== 'TiledIndex') return undefined;
  const construct = (args: readonly Term[]): Term => {
    const [barrier = UNDEFINED, tileExtent] = args.slice(4);
    expectBarrier(cx, name, barrier);
    const { length } = componentsOf(cx, args.slice(0, 1), name);
    const index = (k: number): Coordinates => coordinates('index', componentsOf(cx, [args[k]!], name, length));
    return tiledIndex(cx, {
      global: index(0),
      local: index(1),
      tile: index(2),
      tileOrigin: index(3),
      barrier,
      tileExtent,
    });
  };
  return { kind: 'builtin', born: 0, name: 'the class `TiledIndex`', construct };
}
