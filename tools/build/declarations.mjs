// A package's .d.ts files. Each source file is declared by itself, with no type check. They are then joined, since a
// file takes at least 4 KiB of disk and there are hundreds.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import ts from 'typescript';

const declaring = {
  name: 'declare',
  resolveId(specifier, importer) {
    if (!importer) return specifier;
    return specifier.startsWith('.') && join(dirname(importer), specifier.replace(/\.js$/, '.d.ts'));
  },
  load(id) {
    const fileName = id.replace(/\.d\.ts$/, '.ts');
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), {
      fileName,
      reportDiagnostics: true,
      compilerOptions: { target: ts.ScriptTarget.ES2022, strict: true, stripInternal: true },
    });
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
    return outputText;
  },
};

/** A type that no entry exports has no name for users, whichever file it is in. */
function onwarn(warning, warn) {
  if (!warning.message.includes('private shared type exports')) warn(warning);
}

/** The declarations of the entries and of what those share, as [path in dist, text]. */
export async function declarations(folder, entries) {
  if (entries.length === 0) return [];
  const named = entries.map((entry) => [entry.slice('./src/'.length, -3), join(folder, entry.replace(/ts$/, 'd.ts'))]);
  const bundle = await rollup({ input: Object.fromEntries(named), plugins: [declaring, dts()], onwarn });
  const { output } = await bundle.generate({ entryFileNames: '[name].d.ts', chunkFileNames: 'shared-[hash].d.ts' });
  // A directive counts only at the top of a file, and without these a project that targets ES2022 fails to compile.
  const directive = /^\/\/\/ <reference lib=.*\n/gm;
  return output.map(({ fileName, code }) => [
    fileName,
    [...new Set(code.match(directive)), code.replace(directive, '')].join(''),
  ]);
}
