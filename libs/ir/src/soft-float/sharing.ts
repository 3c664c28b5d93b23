// Decides which binary64 operations get a copy of their routine, and which share one. GPU drivers inline every call and
// take time for each copy, so copies go where they save the most at run time.
import { childrenOf } from '../kinds.js';
import { inlineCalls } from '../passes/inline.js';
import { oncePerFunction } from '../rewrite.js';
import type { Body, Instruction, IrFunction } from '../types.js';
import { contains, countInstructions, walk } from '../walk.js';
import { isArithmetic, recipeOf, routineOf } from './recipes.js';

/**
 * Which operations get a copy of their routine, where sharing one would make less code.
 * - `none`: for a target on which even the smallest routine is long.
 * - `few`: those of a short kernel, and of short inner loops.
 * - `common`: all that are not in a rare branch.
 */
export type Copies = 'none' | 'few' | 'common';

/**
 * In instructions, of which an addition has about 150. SwiftShader compiles that in 15 ms. Copies outside loops and
 * inside them stop at the first two sizes, and the third is what a use of shared code is taken to add.
 */
const BUDGETS: Readonly<Record<Copies, { straight: number; loops: number; site: number }>> = {
  none: { straight: 0, loops: 0, site: 5 },
  few: { straight: 900, loops: 2400, site: 45 },
  common: { straight: Infinity, loops: Infinity, site: 45 },
};
/** A math function up to this size is inlined in a kernel, until those add up to `FUNCTION_BUDGET`. */
const SMALL_FUNCTION = 80;
const FUNCTION_BUDGET = 600;

export const usesDoubles: (fn: IrFunction) => boolean = /*#__PURE__*/ oncePerFunction((fn): boolean =>
  contains(fn.body, (line) => (line.kind === 'call' && usesDoubles(line.callee)) || isArithmetic(line)),
);

export function isInterpreted(instruction: Instruction): boolean {
  return instruction.kind === 'call' && !recipeOf(instruction) && usesDoubles(instruction.callee);
}

/** Infinite where the function has `f32` arithmetic, which a driver could fuse or reorder once it is in a kernel. */
const inlinedSize = /*#__PURE__*/ oncePerFunction((fn): number => {
  let size = 0;
  walk(fn.body, (line) => {
    const rounds = line.kind === 'op' && line.result.type === 'f32' && ['add', 'sub', 'mul', 'div'].includes(line.op);
    size += rounds ? Infinity : line.kind === 'call' && isInterpreted(line) ? inlinedSize(line.callee) : 1;
  });
  return size;
});

/** The test that says which of a body's math functions, and of those that they call, to inline. */
export function smallFunctionsOf(body: Body): (callee: IrFunction) => boolean {
  const sizes: number[] = [];
  walk(body, (line) => line.kind === 'call' && isInterpreted(line) && sizes.push(inlinedSize(line.callee)));
  let total = 0;
  const tooLarge = sizes
    .sort((a, b) => a - b)
    .find((size) => size > SMALL_FUNCTION || (total += size) > FUNCTION_BUDGET);
  return (callee) =>
    isInterpreted({ kind: 'call', callee, args: [], results: [] }) &&
    inlinedSize(callee) < (tooLarge ?? SMALL_FUNCTION + 1);
}

export class Sharing {
  readonly #site: number;
  /** The operations that a budget pays for. */
  readonly #copied = new Set<Instruction>();

  constructor(body: Body, copies: Copies) {
    const { straight, loops, site } = BUDGETS[copies];
    this.#site = site;
    const groups: { depth: number; members: Instruction[] }[] = [];
    const survey = (list: Body, group: (typeof groups)[number]): void => {
      for (const instruction of list) {
        if (sizeOf(instruction) > site) group.members.push(instruction);
        if (instruction.kind === 'loop') open(instruction.body, group.depth + 1);
        else if (instruction.kind === 'if' && instruction.rare) survey(instruction.else, group);
        else for (const child of childrenOf(instruction)) survey(child, group);
      }
    };
    const open = (list: Body, depth: number): void => survey(list, groups[groups.push({ depth, members: [] }) - 1]!);
    open(body, 0);
    let spent = 0;
    for (const { depth, members } of groups.sort((a, b) => b.depth - a.depth)) {
      const size = members.reduce((sum, member) => sum + sizeOf(member), 0);
      if (spent + size > (depth > 0 ? loops : straight)) continue;
      spent += size;
      for (const member of members) this.#copied.add(member);
    }
  }

  readonly isShared = (instruction: Instruction): boolean =>
    isInterpreted(instruction) || (sizeOf(instruction) > this.#site && !this.#copied.has(instruction));

  /** Whether one copy of each routine makes less code than a copy for each of these instructions does. */
  pays(work: readonly Instruction[]): boolean {
    const distinct = new Map(work.map((instruction) => [recipeOf(instruction)?.routine, sizeOf(instruction)]));
    const saved = work.reduce((sum, instruction) => sum + sizeOf(instruction) - this.#site, 0);
    return work.some(isInterpreted) || saved > [...distinct.values()].reduce((a, b) => a + b, 0);
  }
}

const routineSize = /*#__PURE__*/ oncePerFunction((fn) => countInstructions(fn.body));

function sizeOf(instruction: Instruction): number {
  const recipe = recipeOf(instruction);
  return recipe ? routineSize(routineOf(recipe)) : 0;
}

/** Whether `common` copies may give other code than `few` do. */
export function gainsFromCopies(original: Body): boolean {
  const body = inlineCalls(original, smallFunctionsOf(original));
  const [few, common] = [new Sharing(body, 'few'), new Sharing(body, 'common')];
  return contains(body, (instruction) => few.isShared(instruction) && !common.isShared(instruction));
}
