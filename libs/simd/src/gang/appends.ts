// Finds the stores that append to one of many lists, as in a counting sort: `out[next[bucket]++] = key`. A processor's
// prefetcher follows only a few dozen such streams, so the code asks for each one's next cache line itself.
import { type Body, type Instruction, type Value, walk } from '@tessamp/ir';
import { definitionsOf } from '@tessamp/ir/internal';

export function findAppends(body: Body): ReadonlySet<Instruction> {
  const definitions = definitionsOf(body);
  const cursors = new Set<Value>();
  walk(body, (store) => {
    const sum = store.kind === 'store' && definitions.get(store.value);
    if (!sum || sum.kind !== 'op' || sum.op !== 'add' || sum.args[1]!.kind !== 'constant') return;
    const load = definitions.get(sum.args[0]!);
    if (load?.kind === 'load' && load.access.buffer === store.access.buffer) cursors.add(load.result);
  });
  const appends = new Set<Instruction>();
  walk(cursors.size > 0 ? body : [], (line) => {
    const isShifted = line.kind === 'op' && (line.op === 'add' || line.op === 'convert');
    if (isShifted && line.args.some((arg) => cursors.has(arg))) cursors.add(line.result);
    if (line.kind === 'store' && line.access.buffer.space === 'global' && cursors.has(line.access.indices.at(-1)!))
      appends.add(line);
  });
  return appends;
}
