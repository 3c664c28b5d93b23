// The first tab: choosing an accelerator, running and stopping.
import { ACCELERATORS, type Events, type Mend, type Name } from '../messages.js';
import { badge, byId, element } from './dom.js';
import type { SeverityMark } from './editor.js';
import { type Job, startJob } from './job.js';
import * as result from './result.js';
import { type Hold, Source } from './source.js';

const HOLDS = { edited: 'Your edits were kept. Press Run.', linked: 'Nothing has run. Press Run.' } as const;

export class Playground {
  readonly source: Source = new Source({ onRun: () => this.#start(), onOpen: (hold) => this.#opened(hold) });
  readonly #editor = this.source.editor;
  readonly #stop = byId<HTMLButtonElement>('stop');
  readonly #radios = new Map<Name, HTMLInputElement>();
  #accelerator: Name = 'wasm';
  #job: Job | undefined;
  #isHeld = true;

  constructor() {
    for (const name of ACCELERATORS) {
      const onchange = (): void => {
        this.#accelerator = name;
        if (!this.#isHeld) void this.#run();
      };
      const radio = element('input', { type: 'radio', name: 'accelerator', checked: name === 'wasm', onchange });
      this.#radios.set(name, radio);
      byId('accelerators').append(element('label', {}, radio, name));
    }
    byId('run').onclick = () => this.#start();
    byId('check').onclick = () => this.#start('reference');
    this.#stop.onclick = () => this.#job?.stop();
  }

  /** One that is absent stays selectable: running on it says why. */
  describe(found: Events['probe']): void {
    const label = this.#radios.get(found.name)!.parentElement!;
    label.title = 'device' in found ? found.device.description : found.reason;
    label.append('device' in found ? badge(found.device) : element('span', { className: 'badge absent' }, 'absent'));
  }

  /** Only an example runs unasked. An edited program may be the one that never ended, and a link's is a stranger's. */
  async #opened(hold: Hold): Promise<void> {
    this.#isHeld = hold !== undefined;
    if (!hold) return this.#run();
    this.#abandon();
    result.dropStalePicture();
    result.setStatus(HOLDS[hold]);
  }

  /** A run that the visitor asked for. */
  #start(accelerator?: Name): void {
    this.#isHeld = false;
    void this.#run(accelerator);
    result.reveal();
  }

  #mend({ at, insert }: Mend, source: string): void {
    // The offset means nothing in a text that has changed since, and a run finds the new one.
    if (this.#editor.text === source) this.#editor.insert(at, insert);
    byId('run').focus();
    this.#start();
  }

  #abandon(): void {
    this.#job?.stop();
    this.#job = undefined;
    this.#stop.disabled = true;
    this.#editor.mark([]);
    result.clearResult();
  }

  async #run(accelerator: Name = this.#accelerator): Promise<void> {
    this.#abandon();
    const source = this.#editor.text;
    const warnings: SeverityMark[] = [];
    const job = startJob('run', { accelerator, source }, (event) => {
      if (event.type === 'output')
        warnings.push(...event.marks.map((mark) => ({ ...mark, severity: 'warning' as const })));
      if (event.type === 'again') warnings.length = 0;
      show(event);
    });
    this.#job = job;
    this.#stop.disabled = false;
    result.setStatus(`Running on ${accelerator}…`);
    const outcome = await job.outcome;
    if (this.#job !== job) return;

    if (document.activeElement === this.#stop) byId('run').focus();
    this.#stop.disabled = true;
    result.dropStalePicture();
    const errors = typeof outcome === 'string' ? [] : outcome.marks;
    // Lines mean nothing in a text that has changed since.
    if (this.#editor.text === source) {
      this.#editor.mark([...warnings, ...errors.map((mark) => ({ ...mark, severity: 'error' as const }))]);
    }
    if (outcome === 'done') {
      result.setStatus(accelerator === 'reference' ? 'Done. The checker found no fault.' : 'Done.');
    } else if (outcome === 'stopped') {
      result.setStatus('Stopped.');
    } else {
      result.setStatus('Failed.');
      result.showProblem(
        outcome,
        (mark) => this.#editor.select(mark),
        (mend) => this.#mend(mend, source),
      );
    }
  }
}

function show(event: Events['run']): void {
  switch (event.type) {
    case 'opened':
      return result.showDevices([event.device]);
    case 'output':
      return result.addOutput(event.text);
    case 'again':
      return result.clearOutput();
    case 'kernel':
      return result.addKernel(event.kernel);
    case 'ran':
      result.showDevices(event.measure.devices);
      if (event.picture) result.showPicture(event.picture);
      return result.showFirstRun(event.measure);
    case 'repeated':
      return result.showRepeats(event.milliseconds, event.runs);
  }
}
