// `npm run docs:api`: writes the reference as a site in out/api, and its index as docs/api.md. It fails if an export or
// a method has no doc comment. With `--check` it writes nothing, and also fails if docs/api.md is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { Application, Converter, type DeclarationReflection, ReflectionKind, TSConfigReader } from 'typedoc';
import { entriesOf, published, root } from '../workspace.js';
import { indexPage } from './api-index.js';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

// `tessamp` goes last, so that what it re-exports is documented in the package that declares it.
// The vectoriser is for back ends, and its README describes it.
const entries = published
  .filter(({ name }) => name !== '@tessamp/simd')
  .flatMap(entriesOf)
  .sort((a, b) => a.specifier.localeCompare(b.specifier, 'en'));

const app = await Application.bootstrap(
  {
    name: 'tessamp',
    entryPoints: entries.map(({ source }) => source),
    tsconfig: join(root, 'tools/docs/tsconfig.api.json'),
    skipErrorChecking: true,
    readme: 'none',
    disableGit: true,
    sourceLinkTemplate: '../../../{path}',
    basePath: root,
    excludeInternal: true,
    excludeExternals: true,
    logLevel: 'Warn',
    packagesRequiringDocumentation: published.map(({ name }) => name),
    requiredToBeDocumented: ['Variable', 'Function', 'Class', 'Interface', 'TypeAlias', 'Method', 'Accessor'],
    validation: { notDocumented: true, notExported: false },
  },
  [new TSConfigReader()],
);
app.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection: DeclarationReflection) => {
  if (!reflection.kindOf(ReflectionKind.Module)) return;
  const { fileName } = context.getSymbolFromReflection(reflection)!.valueDeclaration!.getSourceFile();
  reflection.name = entries.find(({ source }) => source === fileName)!.specifier;
});

const project = await app.convert();
if (!project) throw new Error('TypeDoc could not read the packages.');
app.validate(project);

const path = join(root, 'docs/api.md');
const page = await format(indexPage(project), { ...(await resolveConfig(path)), filepath: path });
if (!check) {
  writeFileSync(path, page);
  await app.generateDocs(project, join(root, 'out/api'));
} else if (readFileSync(path, 'utf8') !== page) {
  app.logger.error('docs/api.md is out of date. Run `npm run docs:api`.');
}
if (app.logger.hasErrors() || app.logger.hasWarnings()) process.exitCode = 1;
