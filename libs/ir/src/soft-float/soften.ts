// Replaces binary64 arithmetic by integer routines: by a call where an operation stands, or by a request to code that
// many operations share.
import { Builder } from '../builder.js';
import { childrenOf, mapChildren, resultsOf } from '../kinds.js';
import { inlineCalls } from '../passes/inline.js';
import { shareCode } from '../passes/share-code.js';
import { simplify } from '../passes/simplify.js';
import { cloneBody, rewrite } from '../rewrite.js';
import type { Body, Call, Instruction, Operation, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, freeNamesOf, walk } from '../walk.js';
import { interpreterFor } from './interpreter.js';
import { isArithmetic, perform } from './recipes.js';
import { fromRegister, toRegister } from './registers.js';
import { type Copies, isInterpreted, Sharing, smallFunctionsOf } from './sharing.js';

/** How to trade the time to compile software binary64 against the time to run it. */
export interface SoftFloatOptions {
  /** The default is `few`. */
  readonly copies?: Copies;
  /**
   * Where the interpreter of math functions keeps its registers: in an array of the kernel's, which is the default, in
   * an array of its own function, or in variables.
   */
  readonly registers?: 'kernel' | 'function' | 'variables';
}

/** An intrinsic of this name stands for the shared code, until that is in place. */
const SHARED = 'shared routine';
const isSite = (instruction: Instruction): boolean => instruction.kind === 'intrinsic' && instruction.name === SHARED;

/** The result gives the bits that the original would, but for the sign and payload of a NaN. */
export function softenDoubles(original: Body, options: SoftFloatOptions = {}): Body {
  if (!contains(original, (line) => isArithmetic(line) || isInterpreted(line))) return original;
  const simple = simplify(original);
  const body = simplify(inlineCalls(simple, smallFunctionsOf(simple)));
  const shared = shareBetweenBarriers(body, new Sharing(body, options.copies ?? 'few'), options);
  const soft = rewrite(shared, (line, b) => (isArithmetic(line) ? perform(b, line, line.args) : undefined));
  return verified('softenDoubles', original, soft);
}

/** Work-items come to shared code from different places, so it cannot span a barrier. */
function shareBetweenBarriers(list: Body, sharing: Sharing, options: SoftFloatOptions): Body {
  const hasWork = (body: Body): boolean => contains(body, sharing.isShared);
  const descend = (parent: Instruction): Instruction =>
    mapChildren(parent, (child) => shareBetweenBarriers(child, sharing, options));
  if (!hasWork(list)) return list;
  const barriers = list.flatMap((line, k) => (contains([line], ({ kind }) => kind === 'barrier') ? k : []));
  return [...barriers, list.length].flatMap((end, n) => {
    const start = (barriers[n - 1] ?? -1) + 1;
    const [run, divider] = [list.slice(start, end), list.slice(end, end + 1).map(descend)];
    const [first, last] = [run.findIndex((line) => hasWork([line])), run.findLastIndex((line) => hasWork([line]))];
    if (first < 0) return [...run, ...divider];
    // The less that becomes a coroutine, the more keeps its speed: above all, what is outside a rare branch.
    const isInOneList = first === last && childrenOf(run[first]!).filter(hasWork).length === 1;
    const span = isInOneList
      ? [descend(run[first]!)]
      : share(run.slice(first, last + 1), list.slice(start + last + 1), sharing, options);
    return [...run.slice(0, first), ...span, ...run.slice(last + 1), ...divider];
  });
}

/** `rest` is what follows the span in its list. */
function share(span: Body, rest: Body, sharing: Sharing, { registers = 'kernel' }: SoftFloatOptions): Body {
  const work: (Operation | Call)[] = [];
  walk(span, (line) => sharing.isShared(line) && work.push(line as Operation | Call));
  if (!sharing.pays(work)) return span;
  const { fn, requestFor } = interpreterFor(work, registers !== 'variables');
  const inputs = fn.parameters.map(({ type }): Variable => ({ type }));
  const outputs = fn.results.map(({ type }): Variable => ({ type }));

  const b = new Builder();
  b.call(
    fn,
    inputs.map((input) => b.get(input)),
  ).forEach((result, k) => b.set(outputs[k]!, result));
  // A function would clear its array of registers at every call.
  const shared = registers === 'kernel' ? inlineCalls(b.body, (callee) => callee === fn) : b.body;

  const requesting = rewrite(span, (line, inner, original) => {
    if (!sharing.isShared(original)) return undefined;
    const one = line as Operation | Call;
    [requestFor(one), ...one.args.map((arg) => toRegister(inner, arg))].forEach((value, k) =>
      inner.set(inputs[k]!, value),
    );
    if (work.length > 1)
      inner.emit({
        kind: 'intrinsic',
        name: SHARED,
        effect: 'synchronizes',
        immediate: 0,
        args: [],
        result: undefined,
      });
    else for (const instruction of cloneBody(shared)) inner.emit(instruction);
    resultsOf(one).forEach((result, k) => {
      const value = fromRegister(inner, inner.get(outputs[k]!), result.type);
      // Code after the span knows the result by its old name.
      const holder: Variable = { type: result.type };
      inner.set(holder, value);
      inner.emit({ kind: 'get', result, variable: holder });
    });
    return [];
  });
  return work.length > 1 ? shareCode(requesting, isSite, shared, new Set(freeNamesOf(rest))) : requesting;
}
