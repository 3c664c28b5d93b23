// A GPU kernel reads memory in strides of a tile's width, so that neighbours' reads coalesce. One thread that ran each
// work-item's loop to its end would touch a new cache line with every read. A barrier in the loop makes the tile take
// each iteration together, so memory is read in order.
import { analyseDivergence } from '../analysis/divergence.js';
import { variablesSetIn } from '../analysis/effects.js';
import { analyseLoop, type Loop, strideOf } from '../analysis/loops.js';
import { rewriteTopDown } from '../rewrite.js';
import type { Body, MemoryInstruction, Region, Value } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf, walk } from '../walk.js';

/** Elements. A narrower tile, or a shorter stride, uses whole cache lines anyway. */
const LONG_STRIDE = 64;
/** Varying variables in the loop. Each is spilled and reloaded in every iteration. */
const MAX_CARRIED = 2;

export function interleaveLoops(body: Body, tile: readonly number[]): Body {
  if (tile.at(-1)! < LONG_STRIDE || !contains(body, ({ kind }) => kind === 'loop')) return body;
  const definitions = definitionsOf(body);
  const inTile = analyseDivergence(body);
  const lanes = analyseDivergence(body, { along: tile.length - 1 });

  /** How far a value moves in one iteration, or infinity if that is no constant. */
  function distanceOf(value: Value, loop: Loop, depth: number = 0): number {
    const source = definitions.get(value);
    const induction = source?.kind === 'get' && loop.inductions.get(source.variable);
    if (induction && induction.op === 'add') return Math.abs(strideOf(induction) ?? Infinity);
    if (source?.kind !== 'op' || depth > 6) return 0;
    const [, by] = source.args;
    const distance = Math.max(...source.args.map((arg) => distanceOf(arg, loop, depth + 1)));
    if (distance === 0 || (source.op !== 'mul' && source.op !== 'shl')) return distance;
    return by?.kind !== 'constant' ? Infinity : distance * (source.op === 'mul' ? Math.abs(by.value) : 2 ** by.value);
  }

  function stridedAccess(loop: Region): MemoryInstruction | undefined {
    const carried = [...variablesSetIn(loop)].filter((variable) => inTile.stepOf(variable) !== 0);
    if (inTile.divergenceAt(loop) || inTile.splits(loop.label) || carried.length > MAX_CARRIED) return undefined;
    if (contains(loop.body, ({ kind }) => kind === 'loop' || kind === 'barrier')) return undefined;
    const shape = analyseLoop(loop, definitions);
    let found: MemoryInstruction | undefined;
    walk(loop.body, (line) => {
      const index = 'access' in line && line.access.buffer.space === 'global' && line.access.indices.at(-1)!;
      if (index && lanes.stepOf(index) === 1 && distanceOf(index, shape) >= LONG_STRIDE) found = line;
    });
    return found;
  }

  const interleaved = rewriteTopDown(body, (loop) => {
    const strided = loop.kind === 'loop' && !inTile.divergenceAt(loop.body[0] ?? loop) && stridedAccess(loop);
    if (!strided) return undefined;
    return { ...loop, body: [{ kind: 'barrier', memory: 'all', position: strided.access.position }, ...loop.body] };
  });
  return verified('interleaveLoops', body, interleaved);
}
