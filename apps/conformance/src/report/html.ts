// A report as one page: a requirement-by-accelerator matrix whose rows open to their cases. It needs no script.
import { GROUPS } from '../cases/groups.js';
import { notesOf, type Statement } from '../suite/requirement.js';
import { groupOf, requirementOf } from '../suite/select.js';
import { type Markup, markup, page } from './markup.js';
import {
  type AcceleratorReport,
  type CaseResult,
  describeRequirements,
  describeTally,
  replayCommand,
  type Report,
  tally,
} from './report.js';

const STYLE = `
.devices { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(16rem, 100%), 1fr)); gap: 0.8rem; margin: 1rem 0; }
.devices > div { padding: 0.7rem 0.9rem; border-radius: 6px; background: var(--panel); overflow-wrap: anywhere; }
.devices p { margin: 0.3rem 0; }
nav { display: flex; flex-wrap: wrap; gap: 0.3rem; margin: 1rem 0; }
nav a { padding: 0.2rem 0.5rem; border-radius: 4px; background: var(--panel); font-size: 13px; }
.matrix { margin-top: 1rem; }
.row { display: grid; grid-template-columns: 6.2rem minmax(12rem, 1fr) repeat(var(--columns), minmax(0, 8rem)); gap: 0.3rem 0.8rem; align-items: start; padding: 0.55rem 0; }
.head { position: sticky; top: 0; font-weight: 600; background: var(--page); border-bottom: 2px solid var(--line); }
.head .cell { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.cell { padding: 0.1rem 0.4rem; border-radius: 4px; font-size: 13px; text-align: center; }
.requirement { border-bottom: 1px solid var(--line); }
.requirement, section { scroll-margin-top: 3rem; }
summary.row { cursor: pointer; } summary.row:hover { background: var(--panel); }
summary.row > code::before { content: '▸ '; } [open] > summary.row > code::before { content: '▾ '; }
.note { display: block; color: var(--muted); font-size: 13px; }
.case { margin: 0 0 0.5rem 1rem; padding: 0.5rem 0.8rem; border-radius: 6px; background: var(--panel); }
.case p { margin: 0.35rem 0 0; } .case pre { padding-left: 0.6rem; border-left: 3px solid var(--line); }
.replay { user-select: all; color: var(--muted); }
@media (width < 52rem) {
  .row { grid-template-columns: repeat(var(--columns), minmax(0, 1fr)); gap: 0.3rem; }
  .row > :not(.cell) { grid-column: 1 / -1; } .head > :not(.cell) { display: none; }
  .case { margin-left: 0; }
}
body:has(#attention:checked) :is(.requirement:not(.attention), section:not(:has(.attention))) { display: none; }
`;

/** The report as a self-contained HTML page. */
export function htmlReport(report: Report): string {
  const { accelerators, requirements } = report;
  const groups = [...new Set(requirements.map(({ id }) => groupOf(id)))];
  const sections = groups.map(
    (group) => markup`<section id="${group}"><h2>${GROUPS[group] ?? group}</h2>
${requirements.filter(({ id }) => groupOf(id) === group).map((requirement) => row(report, requirement))}</section>\n`,
  );
  const body = markup`<p class="muted">${report.createdAt} · ${report.environment} · seed ${report.seed}</p>
<p>${describeRequirements(report)}.</p>
<div class="devices">${accelerators.map(device)}</div>
<nav>${groups.map((group) => markup`<a href="#${group}" title="${GROUPS[group]}">${group}</a> `)}</nav>
<label><input type="checkbox" id="attention"> Show only requirements that are not implemented, or have a failed or unsupported case</label>
<div class="matrix" style="--columns: ${accelerators.length}">
<div class="row head"><span>Id</span><span>Requirement</span>${accelerators.map(({ name }) => markup`<span class="cell" title="${name}">${name.split(/[\\/]/).at(-1)}</span>`)}</div>
${sections}</div>`;
  return page('tessamp conformance', body, STYLE);
}

function device({ name, description, capabilities, results }: AcceleratorReport): Markup {
  const declared = Object.entries(capabilities).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return markup`<div><strong>${name}</strong><p>${description}</p>
<p><span class="cell ${tally(results).fail > 0 ? 'fail' : 'pass'}">${describeTally(results)}</span></p>
<details><summary class="muted">Declared capabilities</summary><pre>${declared.join('\n')}</pre></details></div>`;
}

function row(report: Report, requirement: Statement): Markup {
  const { id, statement, notImplemented } = requirement;
  const columns = report.accelerators.map(({ results }) => results.filter((result) => requirementOf(result.id) === id));
  const all = columns.flat();
  const { pass, fail } = tally(all);
  const notes = notesOf(requirement).map((note) => markup`<span class="note">${prose(note)}</span>`);
  const cells = columns.map((results) => cell(results, requirement));
  const cases = [...new Set(all.map((result) => result.id))].map(
    (address) => markup`<div class="case"><strong>${address}</strong>
${report.accelerators.map((accelerator, k) => columns[k]!.filter((result) => result.id === address).map((result) => outcome(report, accelerator, result)))}</div>`,
  );
  return markup`<details id="${id}" class="requirement${(pass < all.length || !!notImplemented) && ' attention'}"${fail > 0 && ' open'}>
<summary class="row"><code>${id}</code><span>${prose(statement)}${notes}</span>${cells}</summary>
${cases.length > 0 ? cases : markup`<div class="case muted">This requirement has no case.</div>`}</details>\n`;
}

function cell(results: readonly CaseResult[], { notImplemented }: Statement): Markup {
  if (notImplemented) return markup`<span class="cell unsupported">not implemented</span>`;
  const { pass, fail, unsupported } = tally(results);
  if (results.length === 0) return markup`<span class="cell muted">no case</span>`;
  if (fail > 0) return markup`<span class="cell fail">${fail}/${results.length} fail</span>`;
  if (pass === 0) return markup`<span class="cell unsupported">unsupported</span>`;
  return markup`<span class="cell ${unsupported > 0 ? 'unsupported' : 'pass'}">${pass}/${results.length} pass</span>`;
}

function outcome(
  report: Report,
  accelerator: AcceleratorReport,
  { id, status, message, milliseconds }: CaseResult,
): Markup {
  return markup`<p><span class="cell ${status}">${status}</span> ${accelerator.name}, ${milliseconds} ms
<code class="replay">${replayCommand(report, accelerator, id)}</code></p>${message && markup`<pre>${message}</pre>`}\n`;
}

/** Statements mark code with backquotes. */
function prose(text: string): Markup {
  return markup`${text.split('`').map((part, k) => (k % 2 === 1 ? markup`<code>${part}</code>` : part))}`;
}
