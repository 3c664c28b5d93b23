// Computes a work-item's values again for another work-item of its tile, where they are cheap and depend only on its
// index. One thread that runs a whole tile then needs no copy of them in tile memory.
import { type Builder, temp } from '../builder.js';
import { mapOperands, operandsOf } from '../kinds.js';
import type { Body, Buffer, Instruction, Value } from '../types.js';
import { contains, definitionsOf } from '../walk.js';

/** Gives the values of the work-item at this place in the tile. */
export type Recompute = (b: Builder, local: Value) => Value[];

/** Instructions, counting those that are the same for the whole tile. */
const MAX_SIZE = 16;

/** `before` is all of a kernel of rank 1 up to the place where `values` are used. `written` are the buffers that it changes. */
export function recomputation(
  before: Body,
  values: readonly Value[],
  written: ReadonlySet<Buffer>,
  tileSize: number,
): Recompute | undefined {
  const definitions = definitionsOf(before);
  const slice = new Map<Value, Instruction | Value>();

  function follow(value: Value): boolean {
    if (value.kind === 'constant' || slice.has(value)) return true;
    const line = definitions.get(value);
    if (!line || slice.size >= MAX_SIZE) return false;
    if (line.kind === 'get') {
      const sets = (other: Instruction): boolean => other.kind === 'set' && other.variable === line.variable;
      const last = before.slice(0, before.indexOf(line)).findLast((other) => contains([other], sets));
      return last?.kind === 'set' && follow(last.value) && !!slice.set(value, last.value);
    }
    const isFixed = line.kind === 'load' && line.access.buffer.space === 'global' && !written.has(line.access.buffer);
    const isPure = line.kind === 'op' || line.kind === 'builtin' || line.kind === 'parameter';
    return (isFixed || isPure) && operandsOf(line).every(follow) && !!slice.set(value, line);
  }

  if (!values.every(follow) || slice.size > MAX_SIZE) return undefined;
  return (b, local) => {
    const copies = new Map<Value, Value>();
    const copyOf = (value: Value): Value => copies.get(value) ?? value;
    for (const [value, source] of slice) {
      if (source.kind === 'temp' || source.kind === 'constant') copies.set(value, copyOf(source));
      else if (source.kind === 'builtin' && (source.name === 'local' || source.name === 'global')) {
        // Spelt through the tile, the copy is not merged with its original, which would then have to wait in memory.
        copies.set(
          value,
          source.name === 'local' ? local : b.op('add', b.op('mul', b.builtin('tile', 0), tileSize), local),
        );
      } else {
        const result = temp(value.type);
        b.emit({ ...mapOperands(source, copyOf), result } as Instruction);
        copies.set(value, result);
      }
    }
    return values.map(copyOf);
  };
}
