// Generated control flow around barriers. Whatever our uniformity analysis accepts, WGSL's must too.
import fc from 'fast-check';
import { type AcceleratorView, arrayView, CompileError, openAccelerator, parallelForEach } from 'tessamp';
import { expect, it } from 'vitest';
import { describeOnDevice } from './support.js';

/** Writes a statement, given how many loops are open and whether the tile has parted. */
type Statement = (loops: number, parted: boolean) => string;

const own = (k: number) => `mine = (Math.imul(mine, 31) + ${k} + lane) | 0;`;
const EXCHANGE =
  'cells.set(lane, mine); t.barrier.wait(); heard = cells.get(2); mine ^= cells.get(lane ^ 1); t.barrier.wait();';

const { list } = fc.letrec<{ list: Statement; statement: Statement }>((tie) => ({
  list: fc.array(tie('statement'), { minLength: 1, maxLength: 3 }).map(
    (all): Statement =>
      (loops, parted) =>
        all.map((one) => one(loops, parted)).join('\n'),
  ),
  statement: fc.oneof(
    { maxDepth: 3 },
    fc.nat(99).map(
      (k): Statement =>
        (_, parted) =>
          parted ? own(k) : [own(k), EXCHANGE, EXCHANGE, `agreed += heard + ${k};`][k % 4]!,
    ),
    fc
      .tuple(fc.constantFrom('heard', 'agreed', 't.tile[0]', 'mine'), fc.nat(2), fc.nat(99), tie('list'), tie('list'))
      .map(([subject, bit, exit, ...arms]): Statement => (loops, parted) => {
        const [then, otherwise] = arms.map((arm) => arm(loops, parted || subject === 'mine'));
        const jump =
          exit % 2
            ? ''
            : loops === 0 || exit < 8
              ? 'return;'
              : `${exit % 4 ? 'break' : 'continue'} L${(exit >> 2) % loops};`;
        return `if (${subject} & ${1 << bit}) { ${then} ${jump} } else { ${otherwise} }`;
      }),
    fc.tuple(fc.constantFrom('2', '(heard & 3)'), tie('list')).map(
      ([count, body]): Statement =>
        (loops, parted) =>
          `L${loops}: for (let k = 0; k < ${count}; k++) { ${body(loops + 1, parted)} }`,
    ),
  ),
}));

async function run(on: AcceleratorView, statements: string) {
  using out = arrayView(new Int32Array(16));
  const start =
    "const [lane] = t.local, cells = t.tileStatic('i32', 4); let mine = t.global[0], heard = 0, agreed = 0;";
  const source = `return () => [[out], (t) => { ${start} ${EXCHANGE} ${statements} out.set(t.global, mine + agreed); }]`;
  parallelForEach(on, out.extent.tile(4), new Function('out', source)(out));
  return await out.toArrayAsync();
}

describeOnDevice('barriers', () => {
  it('run under any control flow that the reference accelerator runs them under', async () => {
    const [reference, webgpu] = [await openAccelerator('reference'), await openAccelerator('webgpu')];
    const property = fc.asyncProperty(
      list.map((write) => write(0, false)),
      async (statements) => {
        const expected = await run(reference.defaultView, statements).catch((error) => {
          fc.pre(!(error instanceof CompileError));
          throw error;
        });
        expect(await run(webgpu.defaultView, statements)).toEqual(expected);
      },
    );
    await fc.assert(property, { numRuns: Number(process.env['TESSAMP_RUNS'] ?? 25) });
  });
});
