// Which variables may still be read at each branch, region and barrier.
import { effectOf, type Leaf } from '../kinds.js';
import type { Body, Instruction, Label, Variable } from '../types.js';

type Live = ReadonlySet<Variable>;

export interface Liveness {
  /** For an `if`, a region, or an instruction that synchronizes. */
  readonly after: ReadonlyMap<Instruction, Live>;
  /** For an `if` or a region. */
  readonly before: ReadonlyMap<Instruction, Live>;
}

export function analyseLiveness(body: Body): Liveness {
  const after = new Map<Instruction, Live>();
  const before = new Map<Instruction, Live>();
  const atExit = new Map<Label, Live>();
  let changed = true;

  function visit(list: Body, out: Live): Set<Variable> {
    let live = new Set(out);
    for (let k = list.length - 1; k >= 0; k--) {
      const instruction = list[k]!;
      switch (instruction.kind) {
        case 'get':
          live.add(instruction.variable);
          break;
        case 'set':
          live.delete(instruction.variable);
          break;
        case 'break':
          live = new Set(atExit.get(instruction.label));
          break;
        case 'if':
          after.set(instruction, live);
          live = new Set([...visit(instruction.then, live), ...visit(instruction.else, live)]);
          before.set(instruction, new Set(live));
          break;
        case 'block':
        case 'loop': {
          after.set(instruction, live);
          atExit.set(instruction.label, live);
          const atEnd = instruction.kind === 'loop' ? (before.get(instruction) ?? new Set()) : live;
          live = visit(instruction.body, atEnd);
          if (instruction.kind === 'loop' && live.size > atEnd.size) changed = true;
          before.set(instruction, new Set(live));
          break;
        }
        case 'collective':
          live = new Set([...live, ...visit(instruction.combine, new Set())]);
          break;
        default:
          if (effectOf(instruction satisfies Leaf) === 'synchronizes') after.set(instruction, new Set(live));
      }
    }
    return live;
  }

  while (changed) {
    changed = false;
    visit(body, new Set());
  }
  return { after, before };
}
