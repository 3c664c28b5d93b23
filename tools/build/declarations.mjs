// A package's .d.ts files. Each is made from one source file, with no type check.
import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';

/** The declarations of the entries and of the files that those refer to, as [path in dist, text]. */
export function* declarations(folder, entries) {
  const files = new Set(entries.map((entry) => join(folder, entry)));
  for (const fileName of files) {
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), {
      fileName,
      reportDiagnostics: true,
      compilerOptions: { target: ts.ScriptTarget.ES2022, strict: true, stripInternal: true },
    });
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
    for (const { fileName: specifier } of ts.preProcessFile(outputText).importedFiles) {
      if (specifier.startsWith('.')) files.add(join(dirname(fileName), specifier.replace(/\.js$/, '.ts')));
    }
    yield [relative(join(folder, 'src'), fileName).replace(/\.ts$/, '.d.ts'), outputText];
  }
}
