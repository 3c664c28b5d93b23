import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, it } from 'vitest';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

it('accepts right programs and rejects wrong ones in tsc', () => {
  const { config } = ts.readConfigFile(path('../../../tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, path('../../..'));
  const fixtures = [path('types.fixture.ts'), path('values.fixture.ts')];
  const program = ts.createProgram(fixtures, { ...options, isolatedDeclarations: false, declaration: false });
  const diagnostics = fixtures.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
  expect(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options))).toBe('');
});
