// Rules about the source as a whole.
import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { root } from '../workspace.js';

const { fileNames, options } = ts.parseJsonConfigFileContent(
  ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile).config,
  ts.sys,
  root,
);

/** An accelerator and its views are public types that name each other. No value is imported round this cycle. */
const EXEMPT = /^(libs\/runtime\/src\/(accelerator|accelerator-view|registry)\.ts( > |$))+$/;

it('no file imports itself through others, even for types', () => {
  const [cycles, done] = [new Array<string>(), new Set<string>()];
  const visit = (file: string, path: string[]): void => {
    if (path.includes(file))
      cycles.push([...path.slice(path.indexOf(file)), file].map((one) => relative(root, one)).join(' > '));
    if (done.has(file) || !fileNames.includes(file)) return;
    done.add(file);
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      if (fileName.startsWith('.')) visit(join(dirname(file), fileName.replace(/\.js$/, '.ts')), [...path, file]);
    }
  };
  for (const file of fileNames) visit(file, []);
  expect(done.size).toBeGreaterThan(300);
  expect(cycles.filter((cycle) => !EXEMPT.test(cycle))).toEqual([]);
});

const parsed: Record<string, ts.SourceFile> = {};

// Each edit adds a name to a closed set. The files are those that would otherwise miscompile it or pass it over.
it.each([
  {
    row: 'a scalar type',
    edit: ['scalars.ts', 'export type IntegerType =', "$& 'i128' |"],
    files:
      'ir/scalars ir/algebra ir/recipes simd/scalar-ops webgpu/values webgpu/operations webgpu/reports gpujs/lower',
  },
  {
    row: 'an integer operation',
    edit: ['ops.ts', 'export type IntegerOp =', "$& 'parity' |"],
    files: 'ir/ops simd/scalar-ops simd/vector-ops webgpu/operations gpujs/integers',
  },
  {
    row: 'a float operation',
    edit: ['ops.ts', 'export type FloatOp =', "$& 'cube' |"],
    files: 'ir/ops ir/recipes simd/scalar-ops webgpu/operations gpujs/print',
  },
  {
    row: 'an instruction kind',
    edit: ['types.ts', 'export type Instruction =', "$& { kind: 'switch'; body: Body }"],
    files: `ir/kinds ir/validate ir/print ir/parse ir/liveness ir/integer-ranges ir/number-values ir/bytecode reference/lower
      simd/body webgpu/statements gpujs/lower gpujs/print`,
  },
])('adding $row fails the type check wherever it must be handled', ({ edit: [file, from, to], files }) => {
  const edited = join(root, 'libs/ir/src', file);
  const host = { ...ts.createCompilerHost(options) };
  host.getSourceFile = (path, version) =>
    path === edited
      ? ts.createSourceFile(path, readFileSync(path, 'utf8').replace(from, to), version)
      : (parsed[path] ??= ts.createSourceFile(path, readFileSync(path, 'utf8'), version));
  const roots = fileNames.filter((path) => /libs\/(ir|simd|backend-\w+)\/src/.test(path));
  const program = ts.createProgram(roots, options, host);
  const passing = files.split(/\s+/).filter((name) => {
    const pattern = new RegExp(`[-/]${name.replace('/', '/src/(.*/)?')}\\.ts$`);
    return !roots.some(
      (path) => pattern.test(path) && program.getSemanticDiagnostics(program.getSourceFile(path)).length > 0,
    );
  });
  expect(passing).toEqual([]);
});
