import { Builder, childrenOf, constant, evaluator, validate } from '@tessamp/ir';
import type { Body, Label, Value, Variable } from '@tessamp/ir';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { removeLabels } from '../src/passes/remove-labels.js';

type Statement =
  | { mark: number }
  | { leave: number }
  | { bit: number; then: Statement[]; otherwise: Statement[] }
  | { repeats: boolean; body: Statement[] };

const { list } = fc.letrec<{ list: Statement[]; statement: Statement }>((tie) => ({
  list: fc.array(tie('statement'), { maxLength: 4 }),
  statement: fc.oneof(
    { maxDepth: 5 },
    fc.oneof(fc.record({ mark: fc.nat(99) }), fc.record({ leave: fc.nat(4) })),
    fc.record({ bit: fc.nat(5), then: tie('list'), otherwise: tie('list') }),
    fc.record({ repeats: fc.boolean(), body: tie('list') }),
  ),
}));

/** Every statement that runs stirs this, and every branch depends on it. */
const trace: Variable = { type: 'i32' };

function build(statements: Statement[], b = new Builder(), open: Label[] = []): Body {
  for (const statement of statements) {
    if ('mark' in statement) b.set(trace, b.op('add', b.op('mul', b.get(trace), 31), statement.mark));
    else if ('bit' in statement) {
      const condition = b.op('eq', b.op('and', b.get(trace), 1 << statement.bit), 0);
      b.if(
        condition,
        () => build(statement.then, b, open),
        () => build(statement.otherwise, b, open),
      );
    } else if ('leave' in statement) {
      if (open.length === 0) continue;
      b.break(open[statement.leave % open.length]!);
      break;
    } else {
      const left: Variable = { type: 'i32' };
      b.set(left, constant('i32', 3));
      b.region(statement.repeats ? 'loop' : 'block', (exit) => {
        b.set(left, b.op('sub', b.get(left), 1));
        if (statement.repeats) b.if(b.op('lt', b.get(left), 0), () => b.break(exit));
        build(statement.body, b, [...open, exit]);
      });
    }
  }
  return b.body;
}

/** With `labelled` false, a `break` leaves the innermost loop whatever it names, and a block is an error. */
function run(body: Body, start: number, labelled: boolean): number {
  const values = new Map<Value | Variable, number>([[trace, start]]);
  const valueOf = (value: Value) => (value.kind === 'constant' ? value.value : values.get(value)!);
  const execute = (list: Body): Label | undefined => {
    for (const instruction of list) {
      let exit: Label | undefined;
      if (instruction.kind === 'op') {
        const [a, b] = instruction.args.map(valueOf);
        values.set(instruction.result, evaluator(instruction.op, 'i32', instruction.result.type)(a!, b!, 0));
      } else if (instruction.kind === 'get') values.set(instruction.result, values.get(instruction.variable)!);
      else if (instruction.kind === 'set') values.set(instruction.variable, valueOf(instruction.value));
      else if (instruction.kind === 'break') exit = instruction.label;
      else if (instruction.kind === 'if')
        exit = execute(valueOf(instruction.condition) ? instruction.then : instruction.else);
      else if (instruction.kind === 'loop' || (instruction.kind === 'block' && labelled)) {
        do exit = execute(instruction.body);
        while (!exit && instruction.kind === 'loop');
        if (!labelled || exit === instruction.label) exit = undefined;
      } else throw new Error(`Unexpected ${instruction.kind}.`);
      if (exit) return exit;
    }
    return undefined;
  };
  execute(body);
  return values.get(trace)!;
}

function expectSamePath(statements: Statement[], start: number): Body {
  const original = build(statements);
  const body = removeLabels(original);
  validate({ rank: 1, tile: undefined, parameters: [], buffers: [], views: [], doubles: undefined, body });
  expect(run(body, start, false)).toBe(run(original, start, true));
  return body;
}

it('takes the same path with no labels', () => {
  fc.assert(
    fc.property(
      list,
      fc.nat(),
      (statements, start) => void expectSamePath([{ repeats: false, body: statements }], start),
    ),
    { numRuns: 1000 },
  );
});

it('lays a long chain of branches flat', () => {
  const depth = (body: Body): number => Math.max(0, ...body.flatMap(childrenOf).map((child) => 1 + depth(child)));
  const link = fc.record({ bit: fc.nat(5), mark: fc.nat(99), inElse: fc.boolean() });
  const property = fc.property(fc.array(link, { minLength: 40, maxLength: 40 }), fc.nat(), (links, start) => {
    const chain = links.reduce<Statement[]>(
      (rest, { bit, mark, inElse }) => [
        { mark },
        { bit, then: inElse ? [{ mark }] : rest, otherwise: inElse ? rest : [] },
      ],
      [],
    );
    expect(depth(expectSamePath([...chain, { mark: 1 }], start))).toBeLessThan(12);
  });
  fc.assert(property);
});

it('groups a long run of early exits', () => {
  const exit = fc.record({ bit: fc.nat(3), mark: fc.nat(99), leave: fc.nat(1) });
  const property = fc.property(fc.array(exit, { minLength: 160, maxLength: 160 }), fc.nat(), (exits, start) => {
    // Each is taken about one time in 64, so that some runs go far.
    const rarely = (bit: number, then: Statement[]): Statement[] =>
      [0, 1, 2, 3, 4, 5].reduce<Statement[]>((inner, k) => [{ bit: bit + k, then: inner, otherwise: [] }], then);
    const body = exits.flatMap(({ bit, mark, leave }) => [{ mark }, ...rarely(bit, [{ leave }])]);
    const longest = (list: Body): number =>
      Math.max(list.filter(({ kind }) => kind === 'if').length, ...list.flatMap(childrenOf).map(longest));
    const result = expectSamePath([{ repeats: true, body: [{ repeats: false, body }, { mark: 1 }] }], start);
    expect(longest(result)).toBeLessThanOrEqual(24);
  });
  fc.assert(property, { numRuns: 15 });
});
