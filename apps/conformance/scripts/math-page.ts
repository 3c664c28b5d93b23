// Writes the generated sections of docs/math.md, each of which lies between `<!-- name -->` and `<!-- end -->`.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';

const PAGE = new URL('../../../docs/math.md', import.meta.url);

const section = (name: string): RegExp => new RegExp(`(<!-- ${name} -->)([^]*?)(<!-- end -->)`);

export function table(rows: readonly (readonly string[])[]): string {
  const [head = [], ...body] = rows;
  return [head, head.map((_, k) => (k ? '--:' : '---')), ...body].map((texts) => `| ${texts.join(' | ')} |`).join('\n');
}

export async function writeSection(name: string, text: string): Promise<void> {
  const page = readFileSync(PAGE, 'utf8').replace(
    section(name),
    (_, start, __, end) => `${start}\n\n${text}\n\n${end}`,
  );
  writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), parser: 'markdown' }));
}
