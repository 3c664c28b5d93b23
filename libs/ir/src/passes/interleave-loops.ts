// A GPU kernel reads memory in strides of a tile's width, so that neighbours' reads coalesce. One thread that ran
// each work-item's loop to its end would read it in leaps. A barrier in the loop makes the tile take each pass
// together, and memory is read in order.
import { variablesSetIn } from '../analysis/effects.js';
import { analyseLanes } from '../analysis/lanes.js';
import { analyseUniformity } from '../analysis/uniformity.js';
import { rewriteTopDown } from '../rewrite.js';
import type { Body, MemoryInstruction, Region, Value } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf, walk } from '../walk.js';

/** Elements. A narrower tile, or a shorter leap, uses whole cache lines anyway. */
const LEAP = 64;
/** Each is stored and loaded again on every pass. */
const MAX_CARRIED = 2;

export function interleaveLoops(body: Body, tile: readonly number[]): Body {
  if (tile.at(-1)! < LEAP || !contains(body, ({ kind }) => kind === 'loop')) return body;
  const definitions = definitionsOf(body);
  const uniformity = analyseUniformity(body);
  const lanes = analyseLanes(body, tile.length - 1);

  /** How far a value moves in one pass, or infinity if that is no constant. */
  function leapOf(value: Value, loop: Region, depth: number = 0): number {
    const source = definitions.get(value);
    if (source?.kind === 'get') {
      const set = loop.body.findLast((line) => line.kind === 'set' && line.variable === source.variable);
      const update = set?.kind === 'set' ? definitions.get(set.value) : undefined;
      const step = update?.kind === 'op' && update.op === 'add' ? update.args[1]! : undefined;
      return !step ? 0 : step.kind === 'constant' ? Math.abs(step.value) : Infinity;
    }
    if (source?.kind !== 'op' || depth > 6) return 0;
    const [, by] = source.args;
    const leap = Math.max(...source.args.map((arg) => leapOf(arg, loop, depth + 1)));
    if (leap === 0 || (source.op !== 'mul' && source.op !== 'shl')) return leap;
    return by?.kind !== 'constant' ? Infinity : leap * (source.op === 'mul' ? Math.abs(by.value) : 2 ** by.value);
  }

  function leapingAccess(loop: Region): MemoryInstruction | undefined {
    const carried = [...variablesSetIn(loop)].filter(uniformity.isVarying);
    if (uniformity.divergenceAt(loop) || uniformity.splits(loop.label) || carried.length > MAX_CARRIED)
      return undefined;
    if (contains(loop.body, ({ kind }) => kind === 'loop' || kind === 'barrier')) return undefined;
    let found: MemoryInstruction | undefined;
    walk(loop.body, (line) => {
      const index = 'access' in line && line.access.buffer.space === 'global' && line.access.indices.at(-1)!;
      if (index && lanes.stepOf(index) === 1 && leapOf(index, loop) >= LEAP) found = line;
    });
    return found;
  }

  const interleaved = rewriteTopDown(body, (loop) => {
    const leaping = loop.kind === 'loop' && !uniformity.divergenceAt(loop.body[0] ?? loop) && leapingAccess(loop);
    if (!leaping) return undefined;
    return { ...loop, body: [{ kind: 'barrier', memory: 'all', position: leaping.access.position }, ...loop.body] };
  });
  return verified('interleaveLoops', body, interleaved);
}
