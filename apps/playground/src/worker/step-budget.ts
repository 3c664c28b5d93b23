// An IR pass that makes every loop end: a work-item counts the steps of its loops, and fails once they pass a limit.
import { Builder, childrenOf, constant, contains, operandsOf, rewrite, walk } from '@tessamp/ir';
import type { Access, Body, GlobalBuffer, Instruction, Kernel, Position, Variable } from '@tessamp/ir';
import { elementAt } from '@tessamp/ir/internal';

/** How the failure's message starts. */
export const OUT_OF_STEPS = 'A loop of this kernel was still running when its time on the GPU was up.';
/** Leaves room in an `i32` for the pass that crosses the limit. */
export const MAX_STEPS: number = 2 ** 30;

/** Binary64 runs in software. */
const STEPS_IN_BINARY64 = 50;
/** What costs far more than arithmetic. A software driver switches between work-items at each barrier. */
const STEPS: Partial<Record<Instruction['kind'], number>> = {
  load: 4,
  store: 4,
  atomic: 30,
  barrier: 400,
  collective: 2000,
};
/** Every device has eight storage bindings, and failures take one. */
const MAX_BUFFERS = 7;

/**
 * The result takes two more parameters: the limit, and the launch's number, from 1. If a binding is free, it also takes
 * a zeroed buffer that all launches share. One that runs out leaves its number there, and those that were queued behind
 * it then fail at once. A kernel with no loop is given back as it is.
 */
export function withStepBudget(kernel: Kernel): Kernel {
  if (!contains(kernel.body, ({ kind }) => kind === 'loop')) return kernel;
  const { parameters, buffers } = kernel;
  const shared: GlobalBuffer[] = buffers.length < MAX_BUFFERS ? [{ space: 'global', binding: buffers.length }] : [];
  const culprit: Access | undefined = shared[0] && elementAt(shared[0], 'i32', constant('i32', 0));
  const start = new Builder();
  const [given, launch] = [start.parameter(parameters.length, 'i32'), start.parameter(parameters.length + 1, 'i32')];
  const earlier = culprit ? start.load(culprit) : constant('i32', 0);
  const isFirst = start.op('or', start.op('eq', earlier, 0), start.op('eq', earlier, launch));
  const limit = start.op('select', isFirst, given, 0);
  const spent: Variable = { type: 'i32' };
  start.set(spent, constant('i32', 0));

  const anywhere = positionIn(kernel.body) ?? { source: { text: '' }, start: 0, end: 0 };
  const body = rewrite(kernel.body, (loop, _, original) => {
    if (loop.kind !== 'loop') return loop;
    const [own] = childrenOf(original) as [Body];
    const b = new Builder();
    const total = b.op('add', b.get(spent), stepsIn(own));
    b.set(spent, total);
    b.if(b.op('lt', limit, total), () => {
      if (culprit) b.if(isFirst, () => b.emit({ kind: 'store', access: culprit, value: launch }));
      const position = positionIn(own) ?? anywhere;
      b.emit({ kind: 'report', severity: 'fault', format: OUT_OF_STEPS, args: [], position });
    });
    return { ...loop, body: [...b.body, ...loop.body] };
  });
  return {
    ...kernel,
    parameters: [...parameters, { name: 'step limit', type: 'i32' }, { name: 'launch', type: 'i32' }],
    buffers: [...buffers, ...shared],
    body: [...start.body, ...body],
  };
}

/** About what one pass through a list costs. A loop inside it counts for itself, and a rare branch seldom runs. */
function stepsIn(body: Body): number {
  const stepsOf = (instruction: Instruction): number => {
    if (instruction.kind === 'loop' || (instruction.kind === 'if' && instruction.rare)) return 1;
    if (instruction.kind === 'call') return instruction.callee.rare ? 1 : stepsIn(instruction.callee.body);
    if (instruction.kind === 'op' && operandsOf(instruction).some(({ type }) => type === 'f64'))
      return STEPS_IN_BINARY64;
    return STEPS[instruction.kind] ?? stepsIn(childrenOf(instruction).flat());
  };
  return body.reduce((sum, instruction) => sum + stepsOf(instruction), 1);
}

/** A loop has no position of its own, so the first thing in it that has one stands in. */
function positionIn(body: Body): Position | undefined {
  let found: Position | undefined;
  walk(body, (instruction) => {
    const position =
      'access' in instruction ? instruction.access.position : 'audit' in instruction && instruction.audit;
    if (position && position.source.text) found ??= position;
  });
  return found;
}
