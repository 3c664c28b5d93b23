// A remedy speaks in the user's names, so that what it quotes can be pasted.
import * as tessamp from 'tessamp';
import { describe, expect, it } from 'vitest';

const checker = (await tessamp.openAccelerator('reference')).defaultView;

/** The message of a launch of `body` over one tile of four, or `undefined` if it runs. */
function failure(body: string, { tiled = true, before = '' } = {}): string | undefined {
  const captures = {
    ...tessamp,
    cells: tessamp.arrayView(Int32Array.of(1, 2, 3, 4)),
    points: tessamp.arrayView(tessamp.extent(4), tessamp.struct({ at: tessamp.float2 })),
    frame: { width: 2, area: () => 4 },
    weights: Float32Array.of(1, 2),
  };
  const list = 'cells, points, frame, weights, float2, Atomic, atomicFetchAdd, allMemoryFence';
  const kernel = new Function(`{ ${list} }`, `${before}; return () => [[${list}${before && ', helper'}], ${body}]`);
  try {
    const domain = captures.cells.extent;
    tessamp.parallelForEach(checker, tiled ? domain.tile(4) : domain, kernel(captures));
    return void checker.wait();
  } catch (error) {
    return error.message;
  }
}

describe('the barrier that a race lacks', () => {
  const racy = (own: string) => `{ const x = cells.get(3 - ${own}[0]); /* here */ cells.set(${own}, x); }`;

  it.each([
    ['item.barrier', `(item) => ${racy('item.local')}`, ''],
    ['barrier', `({ local, barrier }) => ${racy('local')}`, ''],
    ['gate', `({ barrier: gate, local }) => ${racy('local')}`, ''],
    ['inner.barrier', `(outer) => { const turn = (inner) => ${racy('inner.local')}; turn(outer); }`, ''],
    ['outer.barrier', `(outer) => { ((inner) => inner.rank)(outer); ${racy('outer.local')} }`, ''],
    ['w.barrier', '(t) => helper(cells, t)', `const helper = (cells, w) => ${racy('w.local')}`],
  ])('is spelt %s, and mends the race when pasted', (barrier, body, before) => {
    const [, ...waits] = /Put `(.*?)` or `(.*?)` there/.exec(failure(body, { before }));
    expect(waits[0]).toBe(`${barrier}.wait()`);
    for (const wait of waits) {
      const paste = (text: string) => text.replace('/* here */', `${wait};`);
      expect(failure(paste(body), { before: paste(before) })).toBeUndefined();
    }
  });

  it('is asked for first, where the kernel has no name for it', () => {
    expect(failure(`({ local }) => ${racy('local')}`)).toContain('Add `barrier` to the parameter `{ local }`. Put');
    expect(failure('() => cells.set(0, 1)')).toContain('Give the kernel a parameter `t`. Put `t.barrier.wait()`');
  });
});

it.each([
  ['(w) => { atomicFetchAdd(cells.ref(0), 1); cells.get(0) > 9 && cells.set(1, 0); }', 'new Atomic(cells.ref(…)).load()'],
  ['(w) => cells.set(0, cells.get(0) + 1)', 'atomicFetchAdd(cells.ref(…), …)'],
  ['(w) => atomicFetchAdd(cells.get(0), 1)', 'cells.ref(…)'],
  ['(w) => atomicFetchAdd(cells, 1)', 'cells.ref(…)'],
  ['(w) => cells.set(w.local[0] + 1, 0)', 'cells.extent.contains(…)'],
  ['(w) => cells.set(w, weights[w.local[0]])', 'weights.length'],
  ['(w) => cells.set(w, w.local + 1)', 'w.local[0]'],
  ['(w) => cells.set(w, w * 2)', 'w.global[0]'],
  ['(w) => { if (w.local === 0) cells.set(0, 1); }', 'w.local[0]'],
  ['(w) => cells.set(w, points.get(w).at * 2)', 'points.get(w).at.x'],
  ['(w) => cells.set(w, cells + 1)', 'cells.get(…)'],
  ['(w) => cells.set(w, cells.length)', 'cells.extent[0]'],
  ['(w) => { const big = BigInt(w.local[0]); cells.set(w, Math.abs(big)); }', 'Number(big)'],
  ['(w) => { const odd = w.local[0] % 2 > 0; cells.set(w, weights[odd]); }', '+odd'],
  ['(w) => allMemoryFence(w)', 'w.barrier'],
  ['(w) => w.wait()', 'w.barrier.wait()'],
  ['(w) => { const p = float2(1); p.y = 2; }', "p = p.with('y', …)"],
  ['(w) => { points.get(w).at.y = 2; }', "points.field('at').field('y').set(…)"],
])('%s is told of %s', (body, remedy) => expect(failure(body)).toContain(`\`${remedy}\``)); // prettier-ignore

describe('a misspelt name', () => {
  it.each([
    ['cels.get(w)', 'cels', 'cells'],
    ['{ const total = 1; return totla; }', 'totla', 'total'],
    ['sqrt(2)', 'sqrt', 'Math.sqrt'],
    ['math.sqrt(2)', 'math', 'Math'],
    ['Math.sqr(2)', 'Math.sqr', 'Math.sqrt'],
    ['cells.gett(w)', 'cells.gett', 'cells.get'],
    ['weights.lenght', 'weights.lenght', 'weights.length'],
    ['w.tile_origin[0]', 'w.tile_origin', 'w.tileOrigin'],
    ['w.barrier.wiat()', 'w.barrier.wiat', 'w.barrier.wait'],
    ['frame.widht * 2', 'frame.widht', 'frame.width'],
    ['frame.aera()', 'frame.aera', 'frame.area'],
    ['{ const box = { low: [1] }; return box.lo[0]; }', 'box.lo', undefined],
    ['{ const box = { lower: { x: 1 } }; return box.lowr.x; }', 'box.lowr', 'box.lower'],
    ['unrelated', 'unrelated', undefined],
    ['v', 'v', undefined],
    ['[2, 1].sort()', 'sort', undefined],
  ])('in %s gets the nearest one, if any is near', (code, wrong, meant) => {
    const body = (text: string) => `(w) => { const x = (() => ${text})(); x && cells.set(w, x); }`;
    expect(/Did you mean `(.*?)`/.exec(failure(body(code)))?.[1]).toBe(meant);
    if (meant) expect(failure(body(code.replace(wrong, meant)))).toBeUndefined();
  });

  it('may be an outer name after all, so the corrected list follows', () => {
    expect(failure('([i]) => cells2.get(i)', { tiled: false })).toMatch(/If `cells2` is an outer name.*, cells2\]/);
  });
});
