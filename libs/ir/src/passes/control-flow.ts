// Turns breaks into plain nesting where it can, and cheap branches into selects.
import { breaksTo, neverEnds } from '../analysis/effects.js';
import { Builder } from '../builder.js';
import { isInteger } from '../ops.js';
import type { Body, If, Instruction, Label, Value, Variable } from '../types.js';
import { mapOperands, rewrite } from '../walk.js';

/** Operations that may run for nothing before a branch is the cheaper way. */
const SPECULATION_BUDGET = 12;
/** Each early exit would nest the rest one deeper, and later passes recurse: a long `switch` must not fill the stack. */
const MAX_DEPTH = 32;

/** `exits` are the blocks that control leaves anyway when it reaches the end of the list. */
export function tidyControlFlow(list: Body, exits: readonly Label[] = [], depth: number = 0): Instruction[] {
  const out: Instruction[] = [];
  for (const [k, instruction] of list.entries()) {
    const tail = k === list.length - 1 ? exits : [];
    if (instruction.kind === 'break') {
      if (!exits.includes(instruction.label)) out.push(instruction);
    } else if (instruction.kind === 'if') {
      const leaves = (arm: Body): boolean => neverEnds(arm) && exits.some((exit) => breaksTo(arm, exit));
      const early = (['then', 'else'] as const).find((arm) => leaves(instruction[arm]));
      if (early && depth < MAX_DEPTH) {
        const [other, rest] = [early === 'then' ? 'else' : 'then', list.slice(k + 1)] as const;
        const joined = neverEnds(instruction[other]) ? instruction[other] : [...instruction[other], ...rest];
        return out.concat(tidyIf({ ...instruction, [other]: joined }, exits, depth + 1));
      }
      out.push(...tidyIf(instruction, tail, depth + 1));
    } else if (instruction.kind === 'block' || (instruction.kind === 'loop' && neverEnds(instruction.body))) {
      const { label } = instruction;
      const body = tidyControlFlow(instruction.body, [...tail, label], depth);
      if (breaksTo(body, label)) out.push({ kind: 'block', label, body });
      else for (const inner of body) out.push(inner);
    } else if (instruction.kind === 'loop') {
      const { label } = instruction;
      const leave = (inner: Instruction): Instruction =>
        inner.kind === 'break' && tail.includes(inner.label) ? { kind: 'break', label } : inner;
      out.push({
        ...instruction,
        body: tidyControlFlow(tail.length ? rewrite(instruction.body, leave) : instruction.body, [], depth),
      });
    } else {
      out.push(instruction);
    }
    if (neverEnds(out)) break;
  }
  return out;
}

function tidyIf({ condition, ...arms }: If, exits: readonly Label[], depth: number): Body {
  const branch: If = {
    kind: 'if',
    condition,
    then: tidyControlFlow(arms.then, exits, depth),
    else: tidyControlFlow(arms.else, exits, depth),
  };
  return cost(branch.then) + cost(branch.else) <= SPECULATION_BUDGET ? speculate(branch) : [branch];
}

function cost(arm: Body): number {
  let total = 0;
  for (const instruction of arm) {
    if (instruction.kind === 'op') {
      const { op, result } = instruction;
      total += op === 'div' || op === 'rem' || op === 'sqrt' ? (isInteger(result.type) ? Infinity : 5) : 1;
    } else if (instruction.kind === 'set') total += 0.5;
    else if (!['get', 'parameter', 'builtin'].includes(instruction.kind)) return Infinity;
  }
  return total;
}

/** Runs both arms, and selects what each variable ends up with. */
function speculate(branch: If): Body {
  const b = new Builder();
  const [then, otherwise] = [branch.then, branch.else].map((arm) => {
    const assigned = new Map<Variable, Value>();
    const replaced = new Map<Value, Value>();
    for (const original of arm) {
      const instruction = mapOperands(original, (value) => replaced.get(value) ?? value);
      if (instruction.kind === 'set') assigned.set(instruction.variable, instruction.value);
      else if (instruction.kind === 'get' && assigned.has(instruction.variable)) {
        replaced.set(instruction.result, assigned.get(instruction.variable)!);
      } else b.emit(instruction);
    }
    return assigned;
  }) as [Map<Variable, Value>, Map<Variable, Value>];
  for (const variable of new Set([...then.keys(), ...otherwise.keys()])) {
    const [x, y] = [then.get(variable) ?? b.get(variable), otherwise.get(variable) ?? b.get(variable)];
    b.set(variable, b.op('select', branch.condition, x, y));
  }
  return b.body;
}
