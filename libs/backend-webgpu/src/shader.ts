// Takes a simplified kernel through the lowering passes, and assembles its WGSL module.
import { buffersOf, contains, functionsOf, legalize } from '@tessamp/ir';
import type { Body, Copies, Features, Instruction, IrFunction, Kernel } from '@tessamp/ir';
import { verified } from '@tessamp/ir/internal';
import type { Folding, Geometry } from './grid.js';
import { voteOnConditions, weakenBarriers } from './lower/barriers.js';
import { lowerFailures } from './lower/failures.js';
import type { ReportLayout } from './reports.js';
import { Uniforms } from './uniforms.js';
import { type Binding, Bindings } from './wgsl/bindings.js';
import { BUILT_INS } from './wgsl/fast-math.js';
import { helpersOf } from './wgsl/helpers.js';
import { StatementPrinter } from './wgsl/statements.js';
import { SUBGROUP_DECLARATIONS, type SubgroupSizes } from './wgsl/subgroups.js';
import { typeName } from './wgsl/values.js';

/** `lowerFailures` has dealt with the checked accesses. */
const FEATURES: Required<Features> = {
  binary64: false,
  calls: true,
  boundsChecks: true,
  bitOps: ['ctz', 'popcnt', 'reverse'],
  wideAtomics: false,
  fastArrays: true,
  labels: false,
};

export interface Target {
  readonly limits: GPUSupportedLimits;
  readonly isEmulated: boolean;
  readonly subgroups?: SubgroupSizes | undefined;
}

export interface Shader {
  readonly code: string;
  readonly uniforms: Uniforms;
  readonly bindings: readonly Binding[];
  readonly tables: Uint8Array;
  readonly reports: ReportLayout | undefined;
  readonly votes: boolean;
}

/** What sets one shader of a kernel apart from another. */
export interface Variation {
  readonly folding: Folding;
  /** The accesses to check, and the loops to guard. */
  readonly unproved: ReadonlySet<Instruction>;
  readonly copies: Copies;
  /** The `i32` parameters that are known to be 0. */
  readonly zeros?: readonly number[];
}

export function generateShader(kernel: Kernel, geometry: Geometry, variation: Variation, target: Target): Shader {
  const { body: checked, layout } = lowerFailures(kernel.body, variation.unproved, kernel.parameters.length);
  const legal = legalize({ ...kernel, body: verified('lowerFailures', kernel.body, checked) }, FEATURES, {
    copies: variation.copies,
  }).body;
  const bindings = new Bindings(legal, target.limits);
  const body = voteOnConditions(legal, (buffer) => bindings.isReadOnly(buffer));
  const votes = contains(body, (line) => line.kind === 'intrinsic' && line.name === 'vote');
  const hasSubgroups = contains(body, (line) => line.kind === 'intrinsic' && line.name !== 'vote');
  bindings.checkTileMemory(+votes + +hasSubgroups);
  const functions = functionsOf(body);
  const functionName = (fn: IrFunction): string => `${fn.id.replace(/\W/g, '_')}_${functions.indexOf(fn)}`;

  function print(code: Body, strict: boolean): { printer: StatementPrinter; lines: string[] } {
    const arrays = buffersOf(code).flatMap((buffer) =>
      buffer.space === 'private' ? `  ${bindings.declarePrivate(buffer)}` : [],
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
    return [
      ...(types.length > 1
        ? [`struct ${name}_results { ${types.map((type, k) => `r${k}: ${type}`).join(', ')} }`]
        : []),
      `fn ${name}(${fn.parameters.map(({ type }, k) => `${parameters[k]}: ${typeName(type)}`).join(', ')})` +
        ` -> ${types.length > 1 ? `${name}_results` : types[0]} {`,
      ...(builtIn ? parameters.map((parameter, k) => `  let ${'xy'[k]} = ${parameter};`) : []),
      ...(builtIn ? [`  if ${builtIn.when} { return ${pack(builtIn.results)}; }`] : []),
      ...lines,
      `  return ${pack(fn.results.map((result) => printer.value(result)))};`,
      '}',
    ].join('\n');
  }

  const scratch = bindings.list.find(({ members }) => members.length > 1);
  const uniforms = new Uniforms(kernel, scratch?.members.length ?? 0, variation.zeros);
  const { header, lines } = geometry.prologue(variation.folding, hasSubgroups);
  const prologue = [...lines, ...uniforms.prologue].map((line) => `  ${line}`);
  const main = [`${header} {`, ...prologue, ...print(weakenBarriers(body), false).lines, '}'].join('\n');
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
  };
}
