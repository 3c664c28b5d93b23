// The first tab: choosing an example and an accelerator, editing, running and stopping.
import { ACCELERATORS, type Events, type Name } from '../messages.js';
import { badge, byId, element } from './dom.js';
import { Editor, type SeverityMark } from './editor.js';
import { draftOf, EXAMPLES, originalOf, saveDraft } from './examples.js';
import { type Job, startJob } from './job.js';
import * as result from './result.js';

export class Playground {
  readonly #example = byId<HTMLSelectElement>('example');
  readonly #stop = byId<HTMLButtonElement>('stop');
  readonly #radios = new Map<Name, HTMLInputElement>();
  readonly #editor = new Editor(byId('editor'), { onRun: () => void this.#run(), onChange: () => this.#edited() });
  #accelerator: Name = 'wasm';
  #job: Job | undefined;

  constructor() {
    this.#example.append(...Object.entries(EXAMPLES).map(([id, title]) => new Option(title, id)));
    this.#example.onchange = () => (location.hash = this.#example.value);
    for (const name of ACCELERATORS) {
      const onchange = (): void => ((this.#accelerator = name), void this.#run());
      const radio = element('input', { type: 'radio', name: 'accelerator', checked: name === 'wasm', onchange });
      this.#radios.set(name, radio);
      byId('accelerators').append(element('label', {}, radio, name));
    }
    byId('run').onclick = () => void this.#run();
    byId('check').onclick = () => void this.#run('reference');
    byId('reset').onclick = () => this.#editor.replace(originalOf(this.#example.value));
    this.#stop.onclick = () => this.#job?.stop();
  }

  /** One that is absent stays selectable: running on it says why. */
  describe(found: Events['probe']): void {
    const label = this.#radios.get(found.name)!.parentElement!;
    label.title = 'device' in found ? found.device.description : found.reason;
    label.append('device' in found ? badge(found.device) : element('span', { className: 'badge absent' }, 'absent'));
  }

  /** An edited program waits for Run, since it may be the one that never ended. */
  async open(id: string): Promise<void> {
    this.#example.value = id;
    this.#editor.open(draftOf(id));
    byId('reset').hidden = draftOf(id) === originalOf(id);
    if (draftOf(id) === originalOf(id)) return this.#run();
    this.#abandon();
    result.dropStalePicture();
    result.setStatus('Your edits were kept. Press Run.');
  }

  #edited(): void {
    saveDraft(this.#example.value, this.#editor.text);
    byId('reset').hidden = this.#editor.text === originalOf(this.#example.value);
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
      const isGpu = accelerator === 'webgpu' || accelerator === 'gpujs';
      result.setStatus(isGpu ? 'Stopped. A GPU finishes what it has begun, or the browser resets it.' : 'Stopped.');
    } else {
      result.setStatus('Failed.');
      result.showProblem(outcome, (mark) => this.#editor.select(mark));
    }
  }
}

function show(event: Events['run']): void {
  switch (event.type) {
    case 'opened':
      return result.showDevices([event.device]);
    case 'output':
      return result.addOutput(event.text);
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
