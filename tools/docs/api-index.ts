// Turns TypeDoc's model into docs/api.md: a line for each export, short enough to keep in the repository.
import { relative } from 'node:path';
import { type DeclarationReflection, type ProjectReflection, ReflectionKind } from 'typedoc';
import { root } from '../workspace.js';

const INTRODUCTION = `# API index

<!-- Written by \`npm run docs:api\` from the doc comments. -->

Every export, with the first sentence of its doc comment. A name leads to its source file, which has the whole comment
and those of its members. \`npm run docs:api\` writes the full reference, with types and search, to \`out/api/index.html\`.`;

function firstSentence(reflection: DeclarationReflection): string {
  const comment = reflection.comment ?? reflection.signatures?.find((signature) => signature.comment)?.comment;
  const text = (comment?.summary ?? [])
    .map((part) => (part.kind === 'inline-tag' ? `\`${part.text}\`` : part.text))
    .join('')
    .replace(/\s+/g, ' ');
  return /^(`[^`]*`|[^`])*?\.(?= |$)/.exec(text)?.[0] ?? text;
}

function label({ name, signatures }: DeclarationReflection): string {
  if (!signatures) return name;
  const [first, ...overloads] = signatures;
  const parameters = first!.parameters!.map(({ name, flags, defaultValue }) => {
    const text = name === '__namedParameters' ? 'options' : name;
    return flags.isRest ? `...${text}` : flags.isOptional || defaultValue ? `${text}?` : text;
  });
  return `${name}(${overloads.length > 0 ? '…' : parameters.join(', ')})`;
}

const code = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(', ');

function line(reflection: DeclarationReflection, aliases: readonly string[]): string {
  const source = relative(root, reflection.sources![0]!.fullFileName);
  const members = (reflection.children ?? [])
    .filter((member) => !member.inheritedFrom && !member.kindOf(ReflectionKind.Constructor) && /^\w/.test(member.name))
    .map((member) => member.name);
  const parts = [
    `- [\`${label(reflection)}\`](../${source})${aliases.map((alias) => `, \`${alias}\``).join('')}:`,
    firstSentence(reflection),
    members.length > 0 ? `Members: ${code([...new Set(members)])}.` : '',
  ];
  return parts.join(' ');
}

function section(module: DeclarationReflection): string {
  const children = module.children!.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
  // A math function's binary32 form shares its line: `sinf` that of `sin`, and `erff` that of `erf`.
  const names = new Set(module.name.startsWith('@tessamp/math-') ? children.map((child) => child.name) : []);
  const distinct = children.filter(({ name }) => !(name.endsWith('f') && names.has(name.slice(0, -1))));
  const listed = distinct.filter((child) => !child.kindOf(ReflectionKind.Reference));
  const passedOn = [...new Set(distinct.filter((child) => !listed.includes(child)).map((child) => child.name))];
  const list = (title: string, items: DeclarationReflection[]): string => {
    const lines = items.map((item) => line(item, names.has(`${item.name}f`) ? [`${item.name}f`] : []));
    return lines.length > 0 ? `${title}\n\n${lines.join('\n')}` : '';
  };
  const isType = (child: DeclarationReflection): boolean =>
    child.kindOf([ReflectionKind.Interface, ReflectionKind.TypeAlias]);
  return [
    `## ${module.name}`,
    list(
      '',
      listed.filter((child) => !isType(child)),
    ),
    list('Types:', listed.filter(isType)),
    passedOn.length > 0 ? `From the other packages: ${code(passedOn)}.` : '',
  ].join('\n\n');
}

/** The page, before formatting. */
export function indexPage(project: ProjectReflection): string {
  const modules = project.children!.toSorted((a, b) => Number(b.name === 'tessamp') - Number(a.name === 'tessamp'));
  return [INTRODUCTION, ...modules.map(section)].join('\n\n');
}
