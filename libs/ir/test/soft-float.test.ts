// Software binary64 in generated control flow. The oracle is the same kernel, run with the host's arithmetic.
import { referenceAccelerator } from '@tessamp/backend-reference';
import { Builder, constant, inlineCalls, legalize, temp, validate } from '@tessamp/ir';
import type { IrFunction, Kernel, Label, Value, Variable } from '@tessamp/ir';
import { countInstructions, elementAt } from '@tessamp/ir/internal';
import { backendOf } from '@tessamp/runtime/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const NATIVE = { calls: true, boundsChecks: true, fastArrays: true, labels: true };
const INPUTS = [0.1, -7.25, 3, 2 ** 40 + 1];
const memory = { space: 'global', binding: 0 } as const;

/** Too long to be inlined, and it has a table, a loop and two results. */
const LONG: IrFunction = (() => {
  const [b, x, y] = [new Builder(), temp('f64'), temp('f64')];
  const table = { space: 'constant', name: 'table', element: 'f64', data: [0.3, -1.5, 7] } as const;
  const [sum, k]: Variable[] = [{ type: 'f64' }, { type: 'i32' }];
  b.set(sum, x);
  b.set(k, constant('i32', 0));
  b.region('loop', (exit) => {
    b.if(b.op('eq', b.get(k), 3), () => b.break(exit));
    b.set(
      sum,
      b.op(
        'sub',
        b.op('mul', b.get(sum), b.load(elementAt(table, 'f64', b.get(k), { lengths: [constant('i32', 3)] }))),
        y,
      ),
    );
    b.set(k, b.op('add', b.get(k), 1));
  });
  const other = Array.from({ length: 80 }).reduce<Value>((value, _, j) => b.op('add', value, j / 7), y);
  return { id: 'long', parameters: [x, y], body: b.body, results: [b.get(sum), other] };
})();

const operands = fc.tuple(fc.nat(9), fc.nat(9));
const { list } = fc.letrec((tie) => ({
  list: fc.array(tie('statement'), { maxLength: 6 }),
  statement: fc.oneof(
    { maxDepth: 4 },
    { weight: 4, arbitrary: fc.record({ op: fc.constantFrom('add', 'sub', 'mul', 'min', 'call', 'keep'), operands }) },
    { weight: 1, arbitrary: fc.record({ leave: fc.nat(3) }) },
    { weight: 2, arbitrary: fc.record({ rare: fc.boolean(), operands, then: tie('list'), otherwise: tie('list') }) },
    { weight: 2, arbitrary: fc.record({ repeats: fc.boolean(), body: tie('list') }) },
  ),
}));

function kernelOf(statements): Kernel {
  const [b, total]: [Builder, Variable] = [new Builder(), { type: 'f64' }];
  function write(inner, outer: Value[], open: Label[]): void {
    const scope = [...outer];
    for (const one of inner) {
      const [x, y] = (one.operands ?? []).map((back) => scope.at(-1 - (back % scope.length)));
      if (one.op === 'keep') scope.push(b.get(total));
      else if (one.op) scope.push(...(one.op === 'call' ? b.call(LONG, [x, y]) : [b.op(one.op, x, y)]));
      else if ('rare' in one) {
        const condition = b.op('lt', x, y);
        const [then, otherwise] = [one.then, one.otherwise].map((arm) => b.collect(() => write(arm, scope, open)));
        b.emit({ kind: 'if', condition, then, else: otherwise, rare: one.rare });
      } else if ('leave' in one) {
        if (open.length > 0) return b.break(open[one.leave % open.length]);
      } else {
        const left: Variable = { type: 'i32' };
        b.set(left, constant('i32', 2));
        b.region(one.repeats ? 'loop' : 'block', (exit) => {
          b.set(left, b.op('sub', b.get(left), 1));
          b.if(b.op('lt', b.get(left), 0), () => b.break(exit));
          write(one.body, scope, [...open, exit]);
        });
      }
    }
    for (const value of scope.slice(outer.length - 1))
      b.set(total, b.op('add', b.op('mul', b.get(total), 0.75), value));
  }
  const own = elementAt(memory, 'f64', b.builtin('global', 0), { lengths: [constant('i32', INPUTS.length)] });
  b.set(total, constant('f64', 1));
  write(statements, [constant('f64', 1.7), b.load(own)], []);
  b.emit({ kind: 'store', access: own, value: b.get(total) });
  return { rank: 1, tile: undefined, parameters: [], buffers: [memory], views: [], doubles: undefined, body: b.body };
}

const backend = backendOf(referenceAccelerator({ seed: 1 }));

function run(kernel: Kernel): number[] {
  validate(kernel);
  const data = Float64Array.from(INPUTS);
  const buffer = backend.allocate(data.byteLength);
  backend.write(buffer, 0, new Uint8Array(data.buffer));
  const launch = { domain: [data.length], parameters: [], buffers: [buffer], background: false };
  backend.dispatch(backend.compile(kernel), launch);
  backend.read(buffer, 0, new Uint8Array(data.buffer));
  backend.free(buffer);
  return [...data];
}

test.each([
  ['none', 'variables'],
  ['few', 'kernel'],
  ['common', 'function'],
] as const)('with copies for %s and registers in %s, a kernel keeps its results', (copies, registers) => {
  const keeps = (statements) => {
    const kernel = kernelOf(statements);
    expect(run(legalize(kernel, NATIVE, { copies, registers }))).toEqual(run(kernel));
  };
  fc.assert(fc.property(list, keeps), { numRuns: 25 });
});

test('one more operation, or call of a long function, adds far less code than a routine has', () => {
  const size = (op: string, length: number) => {
    const { body } = legalize(kernelOf(Array(length).fill({ op, operands: [0, 1] })), NATIVE);
    return countInstructions(inlineCalls(body));
  };
  // Each statement brings two more operations for each of its results.
  expect((size('mul', 20) - size('mul', 10)) / (10 * 3)).toBeLessThan(20);
  expect((size('call', 20) - size('call', 10)) / (10 * 5)).toBeLessThan(20);
});
