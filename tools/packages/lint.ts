// What can be found wrong in a tarball without installing it.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { checkPackage, createPackageFromTarballData, type Package } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import ts from 'typescript';
import { type Manifest, needsOf, root } from '../workspace.js';

function dependencyProblems(contents: Package, manifest: Manifest): string[] {
  const used = new Set<string>();
  for (const path of contents.listFiles().filter((file) => /\.c?[jt]s$/.test(file))) {
    const { importedFiles, typeReferenceDirectives } = ts.preProcessFile(contents.readFile(path));
    const required = contents.readFile(path).matchAll(/createRequire\(import\.meta\.url\)\("(?<fileName>.*?)"\)/g);
    for (const { fileName = '' } of [
      ...importedFiles,
      ...typeReferenceDirectives,
      ...[...required].map(({ groups }) => groups!),
    ]) {
      // The scanner also finds imports in regular expressions, which name no package.
      const name = /^(@[\w-]+\/)?\w[\w.-]*/.exec(fileName)?.[0];
      if (name && !isBuiltin(fileName)) used.add(name);
    }
  }
  const declared = { ...manifest.dependencies, ...manifest.peerDependencies };
  return [
    ...[...used].filter((name) => !(name in declared)).map((name) => `It imports ${name} without declaring it.`),
    ...needsOf(manifest)
      .filter((name) => !used.has(name))
      .map((name) => `It declares ${name} and never imports it.`),
  ];
}

/** One message for each finding of publint, are-the-types-wrong, and our own checks of dependencies and files. */
export async function problemsIn(tarball: string): Promise<string[]> {
  const bytes = new Uint8Array(readFileSync(tarball));
  const contents = createPackageFromTarballData(bytes);
  const read = (file: string): string | undefined =>
    contents.tryReadFile(`/node_modules/${contents.packageName}/${file}`);

  const { messages, pkg } = await publint({ pack: { tarball: bytes.buffer }, level: 'warning' });
  const analysis = await checkPackage(contents);
  return [
    ...messages.map((message) => `publint: ${formatMessage(message, pkg)}`),
    ...(analysis.types ? analysis.problems : ['no types']).map((problem) => `attw: ${JSON.stringify(problem)}`),
    ...dependencyProblems(contents, pkg as Manifest),
    ...(read('LICENSE') === readFileSync(join(root, 'LICENSE'), 'utf8') ? [] : ["Its LICENSE is not the root's."]),
    ...(pkg['sideEffects'] === false ? [] : ['It does not say `"sideEffects": false`.']),
  ];
}
