// Makes the listings in CONTRIBUTING.md. `npx vitest run contributing -u` rewrites them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { KernelCache } from '@tessamp/compiler';
import { print, simplify } from '@tessamp/ir';
import { arrayView, explain, extent } from 'tessamp';
import { expect, it } from 'vitest';
import { Program } from '../../libs/backend-webgpu/src/program.js';
import { parseFunction } from '../../libs/compiler/src/frontend/parse.js';
import { Facts } from '../../libs/compiler/src/numbers/facts.js';
import { inferNumbers } from '../../libs/compiler/src/numbers/numbers.js';
import { trace } from '../../libs/compiler/src/trace.js';
import { root } from '../workspace.js';

const source = `() => [
  [xs, limit],
  ([i]) => {
    let x = xs.get(i) * 2;
    if (x > limit) x = limit;
    xs.set(i, x);
  },
]`;
const xs = arrayView(extent(1024), 'f32');
const kernel = new Function('xs', 'limit', `return ${source}`)(xs, 2.5);

/** WebGPU's default limits. */
const limits = {
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupSizeY: 256,
  maxComputeWorkgroupSizeZ: 64,
  maxComputeWorkgroupStorageSize: 16384,
  maxComputeWorkgroupsPerDimension: 65535,
  maxStorageBuffersPerShaderStage: 8,
};

/** The only part that knows the compiler's inner stages. */
function typedGraph() {
  const [{ list }, values] = trace(parseFunction(source), kernel(), { rank: 1 }, false);
  const facts = new Facts({ values, domain: [1024], reals: 'f32', emulatesDoubles: () => false });
  const numbers = inferNumbers({ list, results: [], isLibrary: false }, facts);
  const typeOf = (node) => {
    if (numbers.kinds.isFractional(node)) return numbers.widthOf(node);
    const { min, max } = numbers.rangeOf({ node });
    return `whole, ${min} to ${max}`;
  };
  return { list, typeOf };
}

function printGraph({ list, typeOf }) {
  const name = (node) => (node.op === 'constant' ? `${node.name ?? node.value}` : `n${node.id}`);
  const phis = new Set();
  const line = (node, indent) => {
    const label = node.place?.name ?? node.name ?? node.type;
    const text = `${indent}${name(node)} = ${node.op}${label ? ` ${label}` : ''}(${node.args.map(name).join(', ')})`;
    // A phi is in no list, so it is shown before its first use.
    const before = node.args.filter((arg) => arg.op === 'phi' && !phis.has(arg) && phis.add(arg));
    return [...before.flatMap((phi) => line(phi, indent)), node.op === 'store' ? text : text.padEnd(60) + typeOf(node)];
  };
  const lines = (statements, indent) =>
    statements.flatMap((at) => {
      if (at.kind !== 'if') return at.kind === 'node' ? line(at, indent) : `${indent}${at.kind}`;
      const [then, otherwise] = [at.then, at.else].map((arm) => lines(arm, `${indent}  `));
      return [`${indent}if ${name(at.condition)}`, ...then, `${indent}else`, ...otherwise];
    });
  return lines(list, '').join('\n');
}

/** The innermost loop of a module's text. */
function innermostLoop(code) {
  const lines = code.split('\n');
  const start = lines.findLastIndex((line) => /^\s*loop/.test(line));
  const indent = lines[start].search(/\S/);
  const end = lines.findIndex((line, k) => k > start && line.search(/\S/) <= indent);
  return lines
    .slice(start, end + 1)
    .map((line) => line.slice(indent))
    .join('\n');
}

it('CONTRIBUTING.md shows what the compiler makes', async () => {
  const { kernel: ir, parameters } = new KernelCache().resolve(kernel, 1, undefined, { domain: [1024] });
  using wasm = wasmAccelerator({ threads: 1 });
  const listings = {
    source,
    graph: printGraph(typedGraph()),
    ir: print(ir, { positions: false }),
    simplified: print({ ...ir, body: simplify(ir.body) }, { positions: false }).replace(/^[^{]*/, ''),
    wasm: innermostLoop(explain(wasm.defaultView, xs.extent, kernel).code),
    wgsl: new Program(ir, { limits, isEmulated: false }).explain({ domain: [1024], parameters }).code,
  };
  const path = join(root, 'CONTRIBUTING.md');
  let page = readFileSync(path, 'utf8');
  for (const [name, text] of Object.entries(listings)) {
    const fence = new RegExp(`(?<=\`\`\`text ${name}\\n)[^]*?(?=\`\`\`)`);
    expect(page).toMatch(fence);
    page = page.replace(fence, () => `${text.trim()}\n`);
  }
  await expect(page).toMatchFileSnapshot(path);
});
