// Takes a simplified kernel through the lowering passes, and assembles its WGSL module.
import { buffersOf, contains, functionsOf } from '@tessamp/ir';
import type { Body, Copies, Instruction, IrFunction, Kernel } from '@tessamp/ir';
import { verified } from '@tessamp/ir/internal';
import type { Folding, Geometry } from './grid.js';
import { voteOnConditions, weakenBarriers } from './lower/barriers.js';
import { checkForCutLoops, lowerFailures } from './lower/failures.js';
import { fit, type SizeLimits } from './lower/fit.js';
import type { ReportLayout } from './reports.js';
import { Uniforms } from './uniforms.js';
import { type Binding, Bindings } from './wgsl/bindings.js';
import { BUILT_INS } from './wgsl/fast-math.js';
import { helpersOf } from './wgsl/helpers.js';
import { planSpill } from './wgsl/local-arrays.js';
import { StatementPrinter } from './wgsl/statements.js';
import { SUBGROUP_DECLARATIONS, type SubgroupSizes, usesSubgroups } from './wgsl/subgroups.js';
import { typeName } from './wgsl/values.js';

export interface Target {
  readonly limits: GPUSupportedLimits;
  readonly isEmulated: boolean;
  /** The driver ends long loops without a sign. */
  readonly cutsLoops: boolean;
  readonly subgroups?: SubgroupSizes | undefined;
}

export interface Shader {
  readonly code: string;
  readonly uniforms: Uniforms;
  readonly bindings: readonly Binding[];
  readonly tables: Uint8Array;
  readonly reports: ReportLayout | undefined;
  readonly votes: boolean;
  /** Whether it can run a part of its grid. */
  readonly sliced: boolean;
  /** What each workgroup needs of the buffer that large local arrays spill to. */
  readonly spillBytes: number;
  /** Present if the kernel is bytecode. */
  readonly compiledSize: number | undefined;
}

/** What sets one shader of a kernel apart from another. */
export interface Variation {
  readonly folding: Folding;
  /** The accesses to check, and the loops to guard. */
  readonly unproved: ReadonlySet<Instruction>;
  readonly copies: Copies;
  readonly sizes: SizeLimits;
  readonly sliced: boolean;
  /** The `i32` parameters that are known to be 0. */
  readonly zeros: readonly number[];
}

const ZERO = 'let zero = launch.zero;';

/** Those of the `let` statements that the code needs. A software driver loads a uniform for each work-item, at each use. */
function usedBy(code: readonly string[], declarations: readonly string[]): string[] {
  const names = new Set(code.flatMap((line) => line.match(/(?<![\w.])(p\d+|zero)\b/g) ?? []));
  return declarations.filter((line) => names.has(line.split(' ')[1]!)).map((line) => `  ${line}`);
}

export function generateShader(kernel: Kernel, geometry: Geometry, variation: Variation, target: Target): Shader {
  const base = kernel.parameters.length;
  const { body: checked, layout } = lowerFailures(kernel.body, variation.unproved, base, target.cutsLoops);
  const fitted = fit(verified('lowerFailures', kernel.body, checked), variation.copies, variation.sizes);
  const legal = target.cutsLoops ? [...fitted.body, ...checkForCutLoops(base)] : fitted.body;
  const spill = planSpill(legal);
  const spills = spill.itemBytes > 0;
  const sliced = variation.sliced || spills;
  const bindings = new Bindings(legal, target.limits, spill, geometry.size);
  const body = voteOnConditions(legal, (buffer) => bindings.isReadOnly(buffer));
  const votes = contains(body, (line) => line.kind === 'intrinsic' && line.name === 'vote');
  const hasSubgroups = usesSubgroups(body);
  bindings.checkTileMemory(+votes + +hasSubgroups);
  const functions = functionsOf(body);
  const functionName = (fn: IrFunction): string => `${fn.id.replace(/\W/g, '_')}_${functions.indexOf(fn)}`;

  function print(code: Body, strict: boolean): { printer: StatementPrinter; lines: string[] } {
    const arrays = buffersOf(code).flatMap((buffer) =>
      buffer.space === 'private' && !spill.starts.has(buffer) ? `  ${bindings.declarePrivate(buffer)}` : [],
    );
    const place = bindings.place.bind(bindings);
    const printer = new StatementPrinter(code, {
      place,
      functionName,
      strict,
      refines: !target.isEmulated,
    });
    return { printer, lines: [...arrays, ...printer.lines] };
  }

  function printFunction(fn: IrFunction): string {
    const name = functionName(fn);
    const { printer, lines } = print(fn.body, true);
    const types = fn.results.map(({ type }) => typeName(type));
    const pack = (results: readonly string[]): string =>
      results.length > 1 ? `${name}_results(${results.join(', ')})` : results[0]!;
    const builtIn = BUILT_INS[fn.id];
    const parameters = fn.parameters.map((parameter) => printer.value(parameter));
    lines.push(`  return ${pack(fn.results.map((result) => printer.value(result)))};`);
    return [
      ...(types.length > 1
        ? [`struct ${name}_results { ${types.map((type, k) => `r${k}: ${type}`).join(', ')} }`]
        : []),
      `fn ${name}(${fn.parameters.map(({ type }, k) => `${parameters[k]}: ${typeName(type)}`).join(', ')})` +
        ` -> ${types.length > 1 ? `${name}_results` : types[0]} {`,
      ...usedBy(lines, [ZERO]),
      ...(builtIn ? parameters.map((parameter, k) => `  let ${'xy'[k]} = ${parameter};`) : []),
      ...(builtIn ? [`  if ${builtIn.when} { return ${pack(builtIn.results)}; }`] : []),
      ...lines,
      '}',
    ].join('\n');
  }

  const scratch = bindings.list.find(({ members }) => members.length > 1);
  const uniforms = new Uniforms(kernel, scratch?.members.length ?? 0, variation.zeros);
  const { header, lines } = geometry.prologue(variation.folding, { hasSubgroups, sliced, spills });
  const own = print(weakenBarriers(body), false).lines;
  const prologue = [...lines.map((line) => `  ${line}`), ...usedBy(own, [...uniforms.prologue, ZERO])];
  const main = [`${header} {`, ...prologue, ...own, '}'].join('\n');
  const code = [main, ...functions.map(printFunction)].join('\n\n');
  return {
    code: [
      [...(hasSubgroups ? SUBGROUP_DECLARATIONS : []), uniforms.declaration, ...bindings.declarations].join('\n'),
      code,
      ...helpersOf(code),
    ].join('\n\n'),
    uniforms,
    bindings: bindings.list,
    tables: bindings.tables,
    reports: layout,
    votes,
    sliced,
    spillBytes: spill.itemBytes * geometry.size,
    compiledSize: fitted.compiledSize,
  };
}
