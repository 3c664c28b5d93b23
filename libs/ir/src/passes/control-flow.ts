// Turns breaks into plain nesting where it can, and cheap branches into selects.
import { breaksTo, neverEnds } from '../analysis/effects.js';
import { Builder } from '../builder.js';
import { effectOf } from '../kinds.js';
import { OPS } from '../ops.js';
import { redirectBreaks, rewrite } from '../rewrite.js';
import { isInteger } from '../scalars.js';
import type { Body, If, Instruction, Label, Value, Variable } from '../types.js';
import { verified } from '../verify.js';

/** Operations that may run for nothing before a branch is the cheaper way. */
const SPECULATION_BUDGET = 12;
/** Each early exit would nest the rest one deeper, and later passes recurse: a long `switch` must not fill the stack. */
const MAX_DEPTH = 32;

export function tidyControlFlow(body: Body): Body {
  return verified('tidyControlFlow', body, tidy(body, [], 0));
}

/** `exits` are the blocks that control leaves anyway when it reaches the end of the list. */
function tidy(list: Body, exits: readonly Label[], depth: number): Instruction[] {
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
      const body = tidy(instruction.body, [...tail, label], depth);
      if (breaksTo(body, label)) out.push({ kind: 'block', label, body });
      else for (const inner of body) out.push(inner);
    } else if (instruction.kind === 'loop') {
      out.push({ ...instruction, body: tidy(redirectBreaks(instruction.body, tail, instruction.label), [], depth) });
    } else {
      out.push(instruction);
    }
    if (neverEnds(out)) break;
  }
  return out;
}

function tidyIf(given: If, exits: readonly Label[], depth: number): Body {
  const branch: If = { ...given, then: tidy(given.then, exits, depth), else: tidy(given.else, exits, depth) };
  return cost(branch.then) + cost(branch.else) <= SPECULATION_BUDGET ? speculate(branch) : [branch];
}

function cost(arm: Body): number {
  let total = 0;
  for (const instruction of arm) {
    if (instruction.kind === 'op') {
      const { op, result } = instruction;
      total += OPS[op].slow ? (isInteger(result.type) ? Infinity : 5) : 1;
    } else if (instruction.kind === 'set') total += 0.5;
    else if (effectOf(instruction) !== 'none') return Infinity;
  }
  return total;
}

/** Runs both arms, and selects what each variable ends up with. */
function speculate(branch: If): Body {
  const b = new Builder();
  const [then, otherwise] = [branch.then, branch.else].map((arm) => {
    const assigned = new Map<Variable, Value>();
    const unassigning = rewrite(arm, (line) => {
      if (line.kind !== 'set') return line.kind === 'get' ? assigned.get(line.variable) : undefined;
      assigned.set(line.variable, line.value);
      return [];
    });
    b.body.push(...unassigning);
    return assigned;
  }) as [Map<Variable, Value>, Map<Variable, Value>];
  for (const variable of new Set([...then.keys(), ...otherwise.keys()])) {
    const [x, y] = [then.get(variable) ?? b.get(variable), otherwise.get(variable) ?? b.get(variable)];
    b.set(variable, b.op('select', branch.condition, x, y));
  }
  return b.body;
}
