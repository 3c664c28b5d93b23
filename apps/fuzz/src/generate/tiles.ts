// The part of a tiled kernel that has barriers. Shared memory is an input, except between two barriers, where each
// work-item may write its own element or all of them may update it atomically.
import { condition, expression, position } from './expressions.js';
import { accumulate } from './memory.js';
import { elementType, inner, type Memory, type Scope, typeOf, uniformPart } from './scope.js';
import { block as plainBlock, loop, observed, statement, statements } from './statements.js';

interface Shared extends Memory {
  readonly fence: 'TileStatic' | 'Global';
}

/** `scratch` declares a view over the whole domain, and gives its name. */
export function cooperation(scope: Scope, tile: readonly number[], scratch: (element: string) => string): string {
  const { dice } = scope;
  const dimensions = tile.map((least, d) => ({ length: String(least), least, coordinate: `l${d}` }));
  const shared: Shared[] = [];
  const declarations = dice.list('shared', 1, 2, () => {
    const [name, element, isGlobal] = [dice.name('s'), elementType(scope), dice.chance(0.2)];
    const memory: Shared = { name, element, dimensions, fence: isGlobal ? 'Global' : 'TileStatic', uniform: true };
    const made = isGlobal
      ? `${scratch(element)}.section(at.tileOrigin, at.tileExtent)`
      : `at.tileStatic('${element}', ${tile})`;
    const filled = `${name}.set(at.local, ${expression(scope, typeOf(element), 1)});`;
    shared.push(memory);
    return `const ${name} = ${made};\n${filled}\n${barrier(scope, memory)}`;
  });
  scope.inputs.push(...shared);
  return [...declarations, together({ ...scope, jumps: [], returning: undefined }, shared, 4)].join('\n');
}

function barrier({ dice }: Scope, { fence }: Shared): string {
  const waits = ['wait', 'wait', 'waitWithAllMemoryFence', `waitWith${fence}MemoryFence`];
  return dice.pick([...waits.map((name) => `at.barrier.${name}();`), 'allMemoryFence(at.barrier);']);
}

/** Statements that the whole tile reaches. The scope's jumps are taken by all of it or none. */
function together(scope: Scope, shared: readonly Shared[], most: number): string {
  const { dice, jumps } = scope;
  const nests = scope.depth > 0 ? 1 : 0;
  const block = (changes: Partial<Scope> = {}): string => {
    const body = inner(scope, changes);
    return `{\n${observed(body, () => together(body, shared, 3))}\n}`;
  };
  const test = (): string => condition(uniformPart(scope));
  const guard = (): string => {
    const local = dice.pick(scope.coordinates.filter((name) => name.startsWith('l')));
    const bound = (): string =>
      `${local} ${dice.pick(['===', '===', '<', '<=', '>', '>='])} ${position(uniformPart(scope))}`;
    return dice.chance(0.3) ? `${bound()} && ${bound()}` : bound();
  };
  const helper = (name: string): string => `function ${name}() ${block({ jumps: ['return;'] })}\n${name}();`;
  const step = (): string =>
    dice.choose({
      alone: [5, () => statement({ ...scope, jumps: [] })],
      guarded: [
        1.5,
        () => `at.barrier.wait();\nif (${guard()}) ${plainBlock(scope, { jumps: [] }, 2)}\nat.barrier.wait();`,
      ],
      wait: [0.5, () => 'at.barrier.wait();'],
      update: [shared.length && 5, () => update(scope, dice.among(shared))],
      jump: [jumps.length && 2, () => `if (${test()}) ${dice.pick(jumps)}`],
      loop: [3 * nests, () => loop(scope, block, uniformPart(scope))],
      if: [nests, () => `if (${test()}) ${block()}${dice.chance(0.4) ? ` else ${block()}` : ''}`],
      helper: [0.7 * nests, () => helper(dice.name('phase'))],
    });
  return dice.list('step', 1, most, step).join('\n');
}

function update(outer: Scope, memory: Shared): string {
  const { dice } = outer;
  const { name, element, dimensions } = memory;
  // A function declared earlier may read the memory.
  const scope = inner(outer, { inputs: outer.inputs.filter((input) => input !== memory), callees: [], jumps: [] });
  const own = (): string => {
    scope.outputs.push(memory);
    const write = `${name}.set(at.local, ${expression(scope, typeOf(element))});`;
    return `${dice.chance(0.4) ? `if (${condition(scope)}) ` : ''}${write}\n${statements(scope, 0, 2)}`;
  };
  const reduction = (): string => {
    const d = dice.below(dimensions.length);
    const { least } = dimensions[d]!;
    const partner = dimensions.map((_, k) => (k === d ? `l${k} + stride` : `l${k}`));
    const [first, second] = [`${name}.get(at.local)`, `${name}.get(${partner})`];
    const value = element === 'f32' && scope.traits.dyadic ? `Math.max(${first}, ${second})` : `${first} + ${second}`;
    const fits = least & (least - 1) ? ` && l${d} + stride < ${least}` : '';
    const step = dice.pick(['stride >>= 1', 'stride = Math.floor(stride / 2)']);
    return `for (let stride = ${(2 ** Math.ceil(Math.log2(least))) >> 1}; stride > 0; ${step}) {
      if (l${d} < stride${fits}) ${name}.set(at.local, ${value});\n${barrier(scope, memory)}\n}`;
  };
  const atomics = (): string => {
    const bins = { ...memory, family: dice.pick(['Add', 'Add', 'Min', 'Max', 'And', 'Or', 'Xor'] as const) };
    return `${accumulate(scope, bins)}\n${statements({ ...scope, bins: [...scope.bins, bins] }, 0, 2)}`;
  };
  const takesAtomics = (element === 'i32' || element === 'u32') && memory.fence === 'TileStatic';
  const code = dice.choose({ own: [4, own], reduction: [2, reduction], atomics: [takesAtomics && 2, atomics] });
  return `${barrier(outer, memory)}\n{\n${code}\n}\n${barrier(outer, memory)}`;
}
