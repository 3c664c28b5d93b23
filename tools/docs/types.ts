// Type-checks code blocks as a user's strict project would see them: against the built packages' declarations.
import { join, relative } from 'node:path';
import ts from 'typescript';
import { root } from '../workspace.js';
import type { Block } from './pages.js';

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  lib: ['lib.es2023.d.ts', 'lib.dom.d.ts'],
  types: ['node'],
  typeRoots: [join(root, 'node_modules/@types')],
  strict: true,
  noUncheckedIndexedAccess: true,
  allowJs: true,
  checkJs: true,
  noEmit: true,
};

// "Implicitly has an 'any' type", which is no fault in JavaScript.
const UNANNOTATED = new Set([7006, 7019, 7031]);

/** One message for each type error in the blocks, or in the declarations of ours that they reach. */
export function typeErrors(blocks: readonly Block[]): string[] {
  const files = new Map(blocks.map((block) => [join(root, `${block.page}.${block.line}.${block.extension}`), block]));
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (path): string | undefined => files.get(path)?.code ?? ts.sys.readFile(path);
  const program = ts.createProgram([...files.keys()], OPTIONS, host);

  return program
    .getSourceFiles()
    .filter(({ fileName }) => !relative(root, fileName).includes('node_modules'))
    .flatMap((file) => {
      const block = files.get(file.fileName);
      return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
        .filter(({ code }) => block?.extension !== 'mjs' || !UNANNOTATED.has(code))
        .map(({ start, messageText }) => {
          const line = file.getLineAndCharacterOfPosition(start ?? 0).line + 1;
          const path = block?.page ?? relative(root, file.fileName);
          return `${path}:${line}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
        });
    });
}
