// The second tab: runs the conformance suite on the visitor's device, and offers its reports.
import type { Progress, Status } from '@tessamp/conformance';
import { ACCELERATORS, type Events, type Name } from '../messages.js';
import { badge, byId, counted, element, preformatted, problemBox } from './dom.js';
import { type Job, startJob } from './job.js';

/** One accelerator's progress, counts and failures. */
class Row {
  readonly node: HTMLElement;
  readonly counts: Record<Status, number> = { pass: 0, fail: 0, unsupported: 0 };
  readonly #bar: HTMLProgressElement;
  readonly #tally = element('span', { className: 'tally' }, 'waiting');
  readonly #current = element('code');

  constructor(name: Name) {
    this.#bar = element('progress', { value: 0, ariaLabel: `Cases run on ${name}` });
    const head = element('p', {}, element('strong', {}, name), this.#tally, this.#current);
    this.node = element('div', { className: 'target-progress' }, head, this.#bar);
  }

  update({ id, result, done, total }: Progress): void {
    Object.assign(this.#bar, { max: total, value: done });
    this.#current.textContent = result ? '' : id;
    if (result) this.counts[result.status]++;
    const { pass, fail, unsupported } = this.counts;
    this.#tally.textContent = `${pass} passed, ${fail} failed, ${unsupported} unsupported, of ${total}`;
    if (result?.status !== 'fail') return;
    const summary = element('summary', {}, `${id} failed`);
    this.node.append(element('details', { className: 'problem' }, summary, preformatted(result.message ?? '')));
  }
}

export class Conformance {
  readonly #boxes = new Map<Name, HTMLInputElement>();
  readonly #start = byId<HTMLButtonElement>('suite-run');
  readonly #stop = byId<HTMLButtonElement>('suite-stop');
  #job: Job | undefined;

  constructor() {
    for (const name of ACCELERATORS) {
      const box = element('input', { type: 'checkbox', disabled: true });
      this.#boxes.set(name, box);
      byId('targets').append(element('label', {}, box, element('strong', {}, name)));
    }
    byId('suite').onsubmit = (event) => (event.preventDefault(), void this.#run());
    this.#stop.onclick = () => this.#job?.stop();
  }

  describe(found: Events['probe']): void {
    const box = this.#boxes.get(found.name)!;
    box.disabled = !('device' in found);
    box.checked = 'device' in found && (found.name === 'wasm' || found.name === 'webgpu');
    const about = 'device' in found ? [badge(found.device), ' ', found.device.description] : [found.reason];
    box.parentElement!.append(element('span', { className: 'note' }, ...about));
  }

  async #run(): Promise<void> {
    const accelerators = ACCELERATORS.filter((name) => this.#boxes.get(name)!.checked);
    const status = byId('suite-status');
    byId('suite-results').hidden = false;
    if (accelerators.length === 0) return void (status.textContent = 'Choose at least one accelerator.');

    const rows = new Map<string, Row>(accelerators.map((name) => [name, new Row(name)]));
    byId('progress').replaceChildren(...[...rows.values()].map(({ node }) => node));
    for (const link of byId('report').querySelectorAll('a')) URL.revokeObjectURL(link.href);
    for (const id of ['report', 'suite-failure']) byId(id).replaceChildren();
    const patterns = byId<HTMLInputElement>('patterns').value.match(/[^\s,]+/g) ?? [];
    const seed = byId<HTMLInputElement>('seed').valueAsNumber;
    this.#job = startJob('suite', { accelerators, patterns, seed }, (event) => {
      if (event.type === 'progress') rows.get(event.progress.target)!.update(event.progress);
      else showReport(event);
    });
    status.textContent = 'Running…';
    this.#setRunning(true);
    const outcome = await this.#job.outcome;
    this.#setRunning(false);

    const failures = [...rows.values()].reduce((sum, { counts }) => sum + counts.fail, 0);
    if (outcome === 'done') {
      status.textContent = `Done. ${failures === 0 ? 'Nothing' : counted(failures, 'case')} failed.`;
    } else if (outcome === 'stopped') {
      status.textContent = 'Stopped. Only a whole run has a report.';
    } else {
      status.textContent = 'The suite could not run.';
      byId('suite-failure').append(problemBox(outcome));
    }
  }

  #setRunning(running: boolean): void {
    const [off, on] = running ? [this.#start, this.#stop] : [this.#stop, this.#start];
    on.disabled = false;
    if (document.activeElement === off) on.focus();
    off.disabled = true;
  }
}

function showReport({ json, html }: { json: string; html: string }): void {
  const urlOf = (text: string, type: string): string => URL.createObjectURL(new Blob([text], { type }));
  const [data, page] = [urlOf(json, 'application/json'), urlOf(html, 'text/html')];
  const save = (href: string, format: string): HTMLElement => {
    const download = `tessamp-conformance.${format.toLowerCase()}`;
    return element('a', { className: 'button', href, download }, `Save as ${format}`);
  };
  const open = element('a', { className: 'button', href: page, target: '_blank' }, 'Open in a new tab');
  // With `srcdoc`, the report's links would lead to this page's address. The sandbox still allows no script.
  const frame = element('iframe', { title: 'The report', src: page });
  frame.setAttribute('sandbox', 'allow-same-origin');
  byId('report').append(element('div', { className: 'actions' }, save(data, 'JSON'), save(page, 'HTML'), open), frame);
}
