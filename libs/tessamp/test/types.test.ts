import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, it } from 'vitest';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

it('accepts right programs and rejects wrong ones in tsc', () => {
  const { config } = ts.readConfigFile(path('../../../tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, path('../../..'));
  const fixture = path('types.fixture.ts');
  const program = ts.createProgram([fixture], { ...options, isolatedDeclarations: false, declaration: false });
  const diagnostics = ts.getPreEmitDiagnostics(program, program.getSourceFile(fixture));
  expect(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options))).toBe('');
});
