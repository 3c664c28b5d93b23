// Rewrites control flow for languages that have no labels, where `break` leaves only the innermost loop.
import { breaksTo, neverEnds } from '../analysis/effects.js';
import { Builder, constant, label as newLabel } from '../builder.js';
import type { Body, Instruction, Label, Variable } from '../types.js';
import { childrenOf, mapChildren, rewrite } from '../walk.js';
import { groupExits } from './group-exits.js';

/** Each early exit that becomes an `else` nests what follows it, and shader compilers limit nesting. */
const MAX_ADDED_DEPTH = 8;
/** A chain of `else if` that is deeper than this is laid flat. */
const MAX_CHAIN_DEPTH = 16;

/**
 * Gives a body with no `block`, in which every `break` names its innermost loop. A block becomes `if` and `else`
 * where that copies no code, and otherwise a loop that never repeats: one whose body ends with its own `break`.
 */
export function removeLabels(body: Body): Instruction[] {
  const loopsOnly = rewrite(flattenChains(body), (instruction) => {
    if (instruction.kind !== 'block') return instruction;
    const { label, body: inner } = instruction;
    const once: Body = inner.at(-1)?.kind === 'break' ? inner : [...inner, { kind: 'break', label }];
    return dissolve(inner, label, 0) ?? { kind: 'loop', label, body: once };
  });
  return breakOneLevel(groupExits(loopsOnly));
}

const depths = /*#__PURE__*/ new WeakMap<Body, number>();

function depthOf(list: Body): number {
  if (!depths.has(list)) {
    depths.set(
      list,
      list.flatMap(childrenOf).reduce((deepest, child) => Math.max(deepest, 1 + depthOf(child)), 0),
    );
  }
  return depths.get(list)!;
}

/** Makes each link of a long chain an early exit. `end` is the block that ends where this list does. */
function flattenChains(list: Body, end?: Label): Body {
  return list.flatMap((instruction, k): Body => {
    const isChain =
      instruction.kind === 'if' && ((end && k === list.length - 1) || depthOf([instruction]) > MAX_CHAIN_DEPTH);
    if (!isChain) return [mapChildren(instruction, (child) => flattenChains(child))];
    const exit = end && k === list.length - 1 ? end : newLabel();
    const [shallow, deep] =
      depthOf(instruction.then) > depthOf(instruction.else) ? (['else', 'then'] as const) : (['then', 'else'] as const);
    const arm = flattenChains(instruction[shallow]);
    const leaving: Body = neverEnds(arm) ? arm : [...arm, { kind: 'break', label: exit }];
    const flat: Body = [{ ...instruction, [shallow]: leaving, [deep]: [] }, ...flattenChains(instruction[deep], exit)];
    return exit === end ? flat : [{ kind: 'block', label: exit, body: flat }];
  });
}

/** A list that ends where the block `label` ends, without the breaks to it. Undefined if that would need a flag. */
function dissolve(list: Body, label: Label, depth: number): Body | undefined {
  const at = list.findIndex((instruction) => breaksTo([instruction], label));
  if (at < 0) return list;
  const [before, exit, rest] = [list.slice(0, at), list[at]!, list.slice(at + 1)];
  if (exit.kind === 'break') return before;
  if (exit.kind !== 'if' || depth > MAX_ADDED_DEPTH) return undefined;
  const arms = [exit.then, exit.else];
  if (rest.length > 0 && !arms.some(neverEnds)) return undefined;
  const [then, otherwise] = arms.map((arm) =>
    dissolve(neverEnds(arm) ? arm : [...arm, ...rest], label, depth + (rest.length > 0 ? 1 : 0)),
  );
  return then && otherwise && [...before, { ...exit, then, else: otherwise }];
}

/** A break of several levels sets its target's flag, which is tested after each loop on the way out. */
function breakOneLevel(body: Body): Instruction[] {
  const builder = new Builder();
  const flags = new Map<Label, Variable>();

  /** `escapes` receives the outer labels that this list breaks to. */
  function lower(list: Body, innermost: Label | undefined, escapes: Set<Label>): void {
    for (const instruction of list) {
      if (instruction.kind === 'if') {
        builder.if(
          instruction.condition,
          () => lower(instruction.then, innermost, escapes),
          () => lower(instruction.else, innermost, escapes),
        );
      } else if (instruction.kind === 'loop') {
        const passing = new Set<Label>();
        const inner = builder.collect(() => lower(instruction.body, instruction.label, passing));
        const ownFlag = flags.get(instruction.label);
        if (ownFlag) builder.set(ownFlag, constant('bool', 0));
        builder.emit({ ...instruction, body: inner });
        for (const target of passing) {
          builder.if(builder.get(flags.get(target)!), () => builder.break(innermost!));
          if (target !== innermost) escapes.add(target);
        }
      } else if (instruction.kind === 'break' && instruction.label !== innermost) {
        if (!flags.has(instruction.label)) flags.set(instruction.label, { type: 'bool' });
        escapes.add(instruction.label);
        builder.set(flags.get(instruction.label)!, constant('bool', 1));
        builder.break(innermost!);
      } else {
        builder.emit(instruction);
      }
      // A dissolved block may have left its last `break` in the middle of this list.
      if (instruction.kind === 'break') return;
    }
  }

  lower(body, undefined, new Set());
  return builder.body;
}
