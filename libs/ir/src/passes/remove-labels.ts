// Rewrites control flow for languages that have no labels, where `break` leaves only the innermost loop.
import { breaksTo, neverEnds } from '../analysis/effects.js';
import { constant, label as newLabel } from '../builder.js';
import { childrenOf, mapChildren } from '../kinds.js';
import { rewrite, rewriteTopDown } from '../rewrite.js';
import type { Body, Instruction, Label, Variable } from '../types.js';
import { verified } from '../verify.js';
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
  return verified('removeLabels', body, breakOneLevel(groupExits(loopsOnly)));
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
  const flags = new Map<Label, Variable>();
  /** The open loops, each with the outer labels that its body breaks to. */
  const loops: { label: Label; escapes: Set<Label> }[] = [];
  return rewriteTopDown(body, (instruction, b) => {
    const innermost = loops.at(-1)!;
    if (instruction.kind === 'break' && instruction.label !== innermost.label) {
      if (!flags.has(instruction.label)) flags.set(instruction.label, { type: 'bool' });
      innermost.escapes.add(instruction.label);
      b.set(flags.get(instruction.label)!, constant('bool', 1));
      return { kind: 'break', label: innermost.label };
    }
    if (instruction.kind !== 'loop') return undefined;
    loops.push({ label: instruction.label, escapes: new Set() });
    const loop = b.descend(instruction);
    const ownFlag = flags.get(instruction.label);
    if (ownFlag) b.set(ownFlag, constant('bool', 0));
    b.emit(loop);
    for (const target of loops.pop()!.escapes) {
      b.if(b.get(flags.get(target)!), () => b.break(innermost.label));
      if (target !== innermost.label) innermost.escapes.add(target);
    }
    return [];
  });
}
