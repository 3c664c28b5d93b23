// Specialises a body for the work-items that a range analysis has proved some facts about.
import { FACT } from '../analysis/launch-facts.js';
import { Builder, constant } from '../builder.js';
import { rewrite } from '../rewrite.js';
import type { Body, Instruction, Label, Operation, Region, Value } from '../types.js';
import { verified } from '../verify.js';
import { simplifyUnlessHuge } from './simplify.js';

export interface Specialised {
  readonly body: Body;
  /** Loops that are sure to make few iterations. */
  readonly shortLoops: ReadonlySet<Label>;
  /** Those of them whose counters and bounds do not wrap. */
  readonly unwrappedLoops: ReadonlySet<Label>;
}

/** `facts` has at most one bit set for each of `subjects`. */
export function assumeFacts(body: Body, subjects: readonly Instruction[], facts: Uint8Array): Specialised {
  const known = new Map(subjects.map((subject, k) => [subject, facts[k]!]));
  const [shortLoops, unwrappedLoops] = [new Set<Label>(), new Set<Label>()];
  const assumed = rewrite(body, (instruction, b, original) => {
    const fact = known.get(original);
    if (!fact) return undefined;
    if (instruction.kind === 'op') return outcome(instruction, fact, b);
    if (instruction.kind === 'parameter') return constant('i32', 1 + Math.log2(fact));
    if ('access' in instruction) return { ...instruction, access: { ...instruction.access, checked: false } };
    shortLoops.add((instruction as Region).label);
    if (fact === FACT.unwrappedLoop) unwrappedLoops.add((instruction as Region).label);
    return undefined;
  });
  verified('assumeFacts', body, assumed);
  const folds = subjects.some(({ kind }, k) => facts[k] && (kind === 'op' || kind === 'parameter'));
  return { body: folds ? simplifyUnlessHuge(assumed) : assumed, shortLoops, unwrappedLoops };
}

function outcome({ op, args, result }: Operation, fact: number, builder: Builder): Value {
  if (result.type === 'bool') return constant('bool', fact === FACT.isTrue ? 1 : 0);
  if (fact === FACT.isDifference) return builder.op('sub', ...args);
  if (fact !== FACT.isUnsigned) return args[fact === FACT.isFirstOperand ? 0 : 1]!;
  const unsigned = args.map((arg) => builder.convert(arg, 'u32'));
  return builder.convert(builder.operation(op, 'u32', unsigned), 'i32');
}
