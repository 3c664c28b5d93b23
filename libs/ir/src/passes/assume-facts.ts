// Specialises a body for the work-items that a range analysis has proved some facts about.
import { FACT } from '../analysis/launch-facts.js';
import { Builder, constant } from '../builder.js';
import type { Body, Instruction, Label, Operation, Value } from '../types.js';
import { mapChildren, mapOperands } from '../walk.js';
import { simplify } from './simplify.js';

export interface Specialised {
  readonly body: Body;
  /** Loops that are sure to make few passes. */
  readonly shortLoops: ReadonlySet<Label>;
  /** Those of them whose counters and bounds do not wrap. */
  readonly unwrappedLoops: ReadonlySet<Label>;
}

/** `facts` has at most one bit set for each of `sites`. */
export function assumeFacts(body: Body, sites: readonly Instruction[], facts: Uint8Array): Specialised {
  const known = new Map(sites.map((site, k) => [site, facts[k]!]));
  const replaced = new Map<Value, Value>();
  const [shortLoops, unwrappedLoops] = [new Set<Label>(), new Set<Label>()];
  const builder = new Builder();

  const visit = (list: Body): Body =>
    builder.collect(() => {
      for (const original of list) {
        const fact = known.get(original);
        const instruction = mapOperands(original, (value) => replaced.get(value) ?? value);
        if (fact && instruction.kind === 'op') replaced.set(instruction.result, outcome(instruction, fact, builder));
        else if (fact && instruction.kind === 'parameter')
          replaced.set(instruction.result, constant('i32', 1 + Math.log2(fact)));
        else if (fact && 'access' in instruction) {
          builder.emit({ ...instruction, access: { ...instruction.access, checked: false } });
        } else {
          if (fact && instruction.kind === 'loop') shortLoops.add(instruction.label);
          if (fact === FACT.unwrappedLoop && instruction.kind === 'loop') unwrappedLoops.add(instruction.label);
          builder.emit(mapChildren(instruction, visit));
        }
      }
    });
  const assumed = visit(body);
  return { body: replaced.size > 0 ? simplify(assumed) : assumed, shortLoops, unwrappedLoops };
}

function outcome({ op, args, result }: Operation, fact: number, builder: Builder): Value {
  if (result.type === 'bool') return constant('bool', fact === FACT.isTrue ? 1 : 0);
  if (fact === FACT.isDifference) return builder.op('sub', ...args);
  if (fact !== FACT.isUnsigned) return args[fact === FACT.isFirstOperand ? 0 : 1]!;
  const unsigned = args.map((arg) => builder.convert(arg, 'u32'));
  return builder.convert(builder.operation(op, 'u32', unsigned), 'i32');
}
