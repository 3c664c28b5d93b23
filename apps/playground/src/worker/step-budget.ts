// An IR pass that makes every loop end: a work-item counts the steps of its loops, and fails once they pass a limit.
import { Builder, childrenOf, constant, contains, operandsOf, rewrite, temp, walk } from '@tessamp/ir';
import type { Access, Body, GlobalBuffer, Instruction, Kernel, Position, Value, Variable } from '@tessamp/ir';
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
 * The result takes the limit as one more parameter. If a binding is free, it also takes a zeroed flag that all launches
 * share. A work-item that runs out sets it, and those that start later fail at once. A kernel with no loop is given
 * back as it is.
 */
export function withStepBudget(kernel: Kernel): Kernel {
  if (!contains(kernel.body, ({ kind }) => kind === 'loop')) return kernel;
  const { parameters, buffers } = kernel;
  const shared: GlobalBuffer[] = buffers.length < MAX_BUFFERS ? [{ space: 'global', binding: buffers.length }] : [];
  const flag: Access | undefined = shared[0] && elementAt(shared[0], 'i32', constant('i32', 0));
  const start = new Builder();
  let limit: Value = start.parameter(parameters.length, 'i32');
  if (flag) {
    const result = temp('i32');
    start.emit({ kind: 'atomic', result, op: 'load', access: flag, args: [] });
    limit = start.op('select', start.op('eq', result, 0), limit, 0);
  }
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
      if (flag) b.emit({ kind: 'atomic', result: undefined, op: 'or', access: flag, args: [constant('i32', 1)] });
      const position = positionIn(own) ?? anywhere;
      b.emit({ kind: 'report', severity: 'fault', format: OUT_OF_STEPS, args: [], position });
    });
    return { ...loop, body: [...b.body, ...loop.body] };
  });
  return {
    ...kernel,
    parameters: [...parameters, { name: 'step limit', type: 'i32' }],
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
