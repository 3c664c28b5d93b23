// A math report as one page: for each function, a plot of error against input and the figures of every source.
import { type Markup, markup, page } from '../report/markup.js';
import { isLibrary } from './libraries.js';
import { plot } from './plot.js';
import { cells, COLUMNS, findings, type MathReport, type Measured, type Result } from './results.js';

const STYLE = `
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(34rem, 100%), 1fr)); gap: 1rem; }
section { padding: 0.7rem 0.9rem; border-radius: 6px; background: var(--panel); overflow-x: auto; }
section h2 { margin: 0; } section table { width: 100%; font-size: 13px; } section pre { font-size: 12px; }
section :is(th, td) { padding: 0.2rem 0.4rem; white-space: nowrap; } section td:first-child { white-space: normal; overflow-wrap: anywhere; }
nav { margin: 0.6rem 0 1rem; line-height: 1.9; font-size: 13px; } nav a { margin-right: 0.4rem; }
svg text { font-size: 11px; fill: var(--muted); }
.rule { stroke: var(--line); }
.marks { stroke: currentColor; stroke-width: 3.5; stroke-linecap: round; fill: none; }
svg .source { fill: currentColor; font-size: 12px; font-weight: 600; }
.precise { color: #0062a3; } .fast { color: #b84a00; } .Math { color: #333; } .own { color: #a23b8f; }
@media (prefers-color-scheme: dark) {
  .precise { color: #56b4e9; } .fast { color: #f0a030; } .Math { color: #ddd; } .own { color: #e592d0; }
}
`;

function styleOf({ source }: Result): string {
  return isLibrary(source) ? source : 'own';
}

function row({ result }: Measured): Markup {
  const figures = cells(result).slice(2, -2);
  return markup`<tr><td><span class="${styleOf(result)}">●</span> ${result.source}</td>${figures.map((text) => markup`<td>${text}</td>`)}<td class="${result.status}">${result.status}</td></tr>`;
}

function details({ result }: Measured): string {
  const { source, method, range, device } = result;
  const heading = `${source}: ${method}${range ? ` from ${range[0]} to ${range[1]}` : ''}, on ${device}`;
  return [heading, ...findings(result).map((line) => `  ${line}`)].join('\n');
}

function hasFailure(group: readonly Measured[]): boolean {
  return group.some(({ result }) => result.status === 'fail');
}

function card(group: readonly Measured[]): Markup {
  const { name, format } = group[0]!.result;
  const series = group.map(({ result, samples }) => ({ name: result.source, style: styleOf(result), samples }));
  return markup`<section id="${name}-${format}"><h2>${name} <span class="muted">${format}</span></h2>
${plot(`Error of ${name} in ${format} against its input`, series)}
<table><tr>${['Source', ...COLUMNS.slice(2, -1)].map((column) => markup`<th>${column}</th>`)}</tr>${group.map(row)}</table>
<details${hasFailure(group) && ' open'}><summary class="muted">Method and worst inputs</summary><pre>${group.map(details).join('\n')}</pre></details></section>\n`;
}

/** `groups` has one list for each function and format. */
export function mathHtml(report: MathReport, summary: string, groups: readonly (readonly Measured[])[]): string {
  const { createdAt, environment, seed, vectors } = report;
  const links = groups.map((group) => {
    const { name, format } = group[0]!.result;
    return markup`<a href="#${name}-${format}" class="${hasFailure(group) && 'fail'}">${name}${format === 'f32' && 'f'}</a> `;
  });
  const body = markup`<p class="muted">${createdAt} · ${environment} · seed ${seed}</p>
<p>${summary}</p>
${vectors?.disagreements.map((line) => markup`<pre class="fail">${line}</pre>`)}
<p class="muted">Each dot is one result's distance from the true value, in units in the last place (ULP); up to 0.5 is correctly rounded.
Each source has a strip of its own, on the same scales. A cross above one is a wrong special value. For a sweep, each dot is the worst of about four million inputs.</p>
<nav>${links}</nav>
<div class="cards">${groups.map(card)}</div>`;
  return page('tessamp math accuracy', body, STYLE);
}
