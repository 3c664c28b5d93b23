// Each pass on a few lines of IR: what it leaves must look as expected, and run as its input does.
import { readdirSync } from 'node:fs';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { constant, inlineCalls, type Kernel, legalize, parse, print, rewrite, simplify, validate } from '@tessamp/ir';
import { FACT, findFacts, mapCallees } from '@tessamp/ir/internal';
import { backendOf } from '@tessamp/runtime/internal';
import { describe, expect, test } from 'vitest';
import { expandArrays, promoteArrays } from '../src/passes/arrays.js';
import { assumeFacts } from '../src/passes/assume-facts.js';
import { batchLoops } from '../src/passes/batch-loops.js';
import { expandBitOps } from '../src/passes/bit-ops.js';
import { checkOperations } from '../src/passes/check-operations.js';
import { closeLoops } from '../src/passes/close-loops.js';
import { expandCollectives } from '../src/passes/collectives.js';
import { expandBoundsChecks } from '../src/passes/bounds-checks.js';
import { tidyControlFlow } from '../src/passes/control-flow.js';
import { removeDeadCode } from '../src/passes/dead-code.js';
import { groupExits } from '../src/passes/group-exits.js';
import { hoistLoads } from '../src/passes/hoist-loads.js';
import { interleaveLoops } from '../src/passes/interleave-loops.js';
import { numberValues } from '../src/passes/number-values.js';
import { outlineArms } from '../src/passes/outline.js';
import { removeLabels } from '../src/passes/remove-labels.js';
import { shareCode } from '../src/passes/share-code.js';
import { splitAtBarriers } from '../src/passes/split-at-barriers.js';
import { toBytecode } from '../src/passes/to-bytecode.js';
import { unrollLoops } from '../src/passes/unroll.js';
import { splitWideAtomics } from '../src/passes/wide-atomics.js';
import { findUnwrittenReads, zeroTileMemory } from '../src/passes/zero-tile-memory.js';
import { softenDoubles } from '../src/soft-float/soften.js';
import { CASES } from './support/cases.js';
import { run, type Setup } from './support/run.js';

const reference = backendOf(referenceAccelerator({ seed: 1 }));

function assumed({ body, tile }: Kernel, launch: Setup) {
  const finder = findFacts(body, tile);
  const { facts } = finder.evaluate(launch, { from: [0], to: launch.domain });
  const strongest = facts.map((bits) => (bits === FACT.unreached ? 0 : bits & -bits));
  return assumeFacts(body, finder.subjects, strongest);
}

/** Gives a kernel in which each tile's first work-item loops over the others in each phase, as one thread would. */
function split({ body, tile }: Kernel) {
  const [size] = tile as [number];
  const program = splitAtBarriers(body, tile!);
  const looping = rewrite(program.body, (phase, b) => {
    const bounds = phase.kind === 'block' && program.phases.get(phase.label);
    if (!bounds) return undefined;
    const counter = { type: 'i32' } as const;
    b.set(counter, constant('i32', 0));
    b.region('loop', (exit) => {
      const local = b.get(counter);
      b.if(b.op('eq', local, size), () => b.break(exit));
      b.set(counter, b.op('add', local, 1));
      const ids = { local, global: b.op('add', b.op('mul', b.builtin('tile', 0), size), local) };
      const isInside = bounds
        .map(({ side, value, excess }) =>
          b.op('xor', b.op('lt', local, b.op('add', value, constant('i32', excess))), +(side === 'from')),
        )
        .reduce((all, one) => b.op('and', all, one), constant('bool', 1));
      b.if(isInside, () =>
        b.emit(rewrite([phase], (line) => (line.kind === 'builtin' ? ids[line.name] : undefined))[0]!),
      );
    });
    return [];
  });
  const [read, isFirst, branch] = parse(
    `kernel rank 1 { %0:i32 = builtin local 0  %1:bool = eq %0, 0  if %1 {} }`,
  ).body;
  return [read, isFirst, { ...branch, then: looping }];
}

/** By the name of its file in src/passes. */
const PASSES = {
  algebra: ({ body }) => removeDeadCode(numberValues({ body, results: [] }).body),
  arrays: ({ body }) => expandArrays(body),
  'assume-facts': (kernel, launch) => assumed(kernel, launch).body,
  'batch-loops': ({ body }) => batchLoops(body, 4, () => true),
  'bit-ops': ({ body }) => expandBitOps(body, []),
  'check-operations': (kernel) => checkOperations(kernel).body,
  'close-loops': ({ body }) => closeLoops(body, 0),
  collectives: (kernel) => expandCollectives(kernel).body,
  'bounds-checks': ({ body }) => expandBoundsChecks(body),
  'connect-phases': split,
  'control-flow': ({ body }) => tidyControlFlow(body),
  'dead-code': ({ body }) => removeDeadCode(body),
  'group-exits': ({ body }) => groupExits(body),
  'hoist-loads': ({ body }) => hoistLoads(body, () => true),
  inline: ({ body }) => inlineCalls(body, ({ rare }) => !rare),
  'interleave-loops': ({ body, tile }) => interleaveLoops(body, tile),
  legalize: (kernel) => legalize(kernel, {}).body,
  'number-values': ({ body }) => numberValues({ body, results: [] }).body,
  outline: ({ body }) => mapCallees(body, (fn) => outlineArms(fn, (arm) => arm.length > 1)),
  'promote-arrays': ({ body }) => promoteArrays(body),
  'remove-labels': ({ body }) => removeLabels(body),
  'share-code'({ body }) {
    const isSite = ({ kind }) => kind === 'report';
    return shareCode(body, isSite, [body.find(isSite)], new Set());
  },
  simplify: ({ body }) => simplify(body),
  soften: ({ body }) => softenDoubles(body, { registers: 'kernel' }),
  'split-at-barriers': split,
  'to-bytecode': (kernel) => toBytecode(expandBoundsChecks(expandCollectives(kernel).body), { fastArrays: true }),
  unroll(kernel, launch) {
    const { body, unwrappedLoops } = assumed(kernel, launch);
    return unrollLoops(body, { maxTrips: 4, maxSize: 100, unwrapped: unwrappedLoops });
  },
  'wide-atomics': ({ body }) => splitWideAtomics(body),
  'zero-tile-memory': ({ body, tile }) => zeroTileMemory(body, tile, findUnwrittenReads(body, tile)),
};

test('every pass has cases', () => {
  const files = readdirSync(new URL('../src/passes', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));
  expect(CASES.map(({ pass }) => pass)).toEqual(expect.arrayContaining([...files, ...Object.keys(PASSES)]));
});

describe.each(Object.keys(PASSES))('%s', (name) => {
  test.each(CASES.filter(({ pass }) => pass === name))('$title', async ({ kernel, setups, has, lacks, fails }) => {
    validate(kernel);
    const input = print(kernel);
    const after = { ...kernel, body: PASSES[name](kernel, setups[0]) };
    validate(after);
    expect(print(kernel)).toBe(input);
    const text = print(after);
    for (const pattern of has) expect(text).toMatch(pattern);
    for (const pattern of lacks) expect(text).not.toMatch(pattern);
    for (const setup of setups) {
      const expected = await run(reference, kernel, setup);
      expect(expected.failure ?? 'it succeeds').toContain(fails ?? 'it succeeds');
      expect(await run(reference, parse(text), setup)).toEqual(expected);
    }
  });
});

test("bytecode runs the other passes' cases too", async () => {
  for (const { kernel, setups, title } of CASES.filter(({ fails }) => !fails)) {
    const after = { ...kernel, body: PASSES['to-bytecode'](kernel) };
    expect(await run(reference, after, setups[0]), title).toEqual(await run(reference, kernel, setups[0]));
  }
});

test('legalize changes nothing that the target has', () => {
  const everything = {
    binary64: true,
    calls: true,
    boundsChecks: true,
    fastArrays: true,
    labels: true,
    wideAtomics: true,
  };
  const cases = CASES.filter(({ pass }) => !['collectives', 'check-operations', 'bit-ops'].includes(pass));
  for (const { kernel } of cases) expect(legalize(kernel, everything)).toEqual(kernel);
});
