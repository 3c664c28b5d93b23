// Loads of 32-bit words that lie the same distance apart from lane to lane. Neighbouring fields of a record are loaded together,
// as 16 bytes for each lane and a transposition. Only here are all of a record's loads in sight, and with them the
// proof that those bytes lie inside the buffer.
import { constantOf, type Node } from '@tessamp/simd';
import { countOf, type InstructionSet, listOf } from './dialect.js';
import { concatenate, type Operand } from './vectors.js';

export function isStridedLoad({ op }: Node): boolean {
  return op.member === 'load_strided';
}

/** The first load, and those after it of the same records that nothing can skip. The kernel never writes their buffer. */
export function loadsBeside(first: Node, later: Iterable<Node>): Node[] {
  const found = [first];
  for (const node of later) {
    if (node.kind === 'effect' && !/^(set|store|scatter)/.test(node.op.member)) break;
    const isSame = isStridedLoad(node) && node.args.every((arg, k) => arg === first.args[k]);
    if (isSame && countOf(node.type!) === countOf(first.type!)) found.push(node);
  }
  return found;
}

/** Statements that define each load's value. Its operands are a base and a stride, and its immediate an offset, in bytes. */
export function printRecordLoads(set: InstructionSet, loads: readonly Node[], operand: Operand): string[] {
  const [lanes, hasRoom] = [countOf(loads[0]!.type!), constantOf(loads[0]!.args[1]!) !== undefined];
  const [floats, words] = [`f32x${lanes}`, `i32x${lanes}`];
  const at = (type: string, offset: number, lane: number): string =>
    `AT(${type}, ${operand(0)} + ${lane} * ${operand(1)} + (i64)${offset}ll)`;
  const lines: string[] = [];
  const waiting = loads.toSorted((a, b) => a.immediates[0]! - b.immediates[0]!);
  while (waiting.length > 0) {
    const start = waiting[0]!.immediates[0]!;
    const columnOf = ({ immediates }: Node): number => (immediates[0]! - start) / 4;
    const group = waiting.splice(0, waiting.findLastIndex((load) => columnOf(load) < 4) + 1);
    const spare = 3 - columnOf(group.at(-1)!);
    // A stride that is not a constant may be anything, so only bytes between two fields are known to be there.
    if (spare === 3 || (spare > 0 && !hasRoom)) {
      for (const { id, type, immediates } of group)
        lines.push(`${type} v${id} = (${type})${listOf(floats, (lane) => at('f32', immediates[0]!, lane))};`);
      continue;
    }
    // The last lane's 16 bytes end at its last field. The others' end before the next lane's does.
    const window = (lane: number): string => {
      if (lane < lanes - 1 || spare === 0) return at('f32x4', start, lane);
      const picks = [0, 1, 2, 3].map((k) => Math.min(k + spare, 3));
      return `({ f32x4 w = ${at('f32x4', start - 4 * spare, lane)}; SHUFFLE(i32x4, w, w, ${picks.join(', ')}); })`;
    };
    const row = (first: number, count: number): string =>
      count === 4
        ? window(first)
        : concatenate(set, `f32x${count}`, row(first, count / 2), row(first + count / 2, count / 2));
    const pick = (a: string, b: string, ...four: number[]): string => {
      const picks = Array.from(
        { length: lanes },
        (_, k) => (k & ~3) + (four[k & 3]! & 3) + (four[k & 3]! >> 2) * lanes,
      );
      return `SHUFFLE(${words}, ${a}, ${b}, ${picks.join(', ')})`;
    };
    const rows = [0, 1, 2, 3].map((k) => `w${group[0]!.id}_${k}`);
    lines.push(...rows.map((name, k) => `${floats} ${name} = ${row(k, lanes)};`));
    for (const load of group) {
      const pairs = columnOf(load) < 2 ? [0, 4, 1, 5] : [2, 6, 3, 7];
      const halves = columnOf(load) % 2 === 0 ? [0, 1, 4, 5] : [2, 3, 6, 7];
      const column = pick(pick(rows[0]!, rows[1]!, ...pairs), pick(rows[2]!, rows[3]!, ...pairs), ...halves);
      lines.push(`${load.type} v${load.id} = (${load.type})${column};`);
    }
  }
  return lines;
}
