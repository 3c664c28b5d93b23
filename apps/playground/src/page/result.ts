// The pane that shows one run: the device, the picture, the times, the output and the generated code.
import type { Device, Kernel, Mark, Measure, Mend, Problem } from '../messages.js';
import { badge, byId, counted, element, preformatted, problemBox } from './dom.js';

const CAUTIONS: Partial<Record<Device['kind'], string>> = {
  'software driver': 'The CPU is standing in for a GPU, so these times say nothing of one.',
  checker: 'It checks every access, so it is slow.',
};

const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format;

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${threeDigits(milliseconds)} ms` : `${threeDigits(milliseconds / 1000)} s`;
}

function size(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte');
  return bytes < 1e6 ? `${threeDigits(bytes / 1e3)} kB` : `${threeDigits(bytes / 1e6)} MB`;
}

export function setStatus(text: string): void {
  byId('status').textContent = text;
}

/** The last picture stays, dimmed, so that the pane does not jump at every run. */
export function clearResult(): void {
  for (const id of ['devices', 'failure', 'times', 'output', 'kernels']) byId(id).replaceChildren();
  for (const id of ['output-part', 'kernels-part']) byId(id).hidden = true;
  byId('picture').classList.add('stale');
}

export function clearOutput(): void {
  byId('output').replaceChildren();
  byId('output-part').hidden = true;
}

/** On a narrow screen the pane is below the editor, out of sight. */
export function reveal(): void {
  byId('result').scrollIntoView({ block: 'nearest' });
}

export function dropStalePicture(): void {
  byId('picture').hidden ||= byId('picture').classList.contains('stale');
}

export function showDevices(devices: readonly Device[]): void {
  const lines = devices.map((device) => {
    const caution = CAUTIONS[device.kind];
    const note = caution && element('span', { className: 'note' }, caution);
    return element('p', { className: 'device' }, badge(device), element('span', {}, device.description, ' ', note));
  });
  byId('devices').replaceChildren(...lines);
}

export function showPicture(image: ImageData): void {
  const canvas = byId<HTMLCanvasElement>('picture');
  Object.assign(canvas, { width: image.width, height: image.height, hidden: false });
  canvas.className = image.width < 256 ? 'coarse' : '';
  canvas.getContext('2d')!.putImageData(image, 0, 0);
}

function addTime(label: string, milliseconds: number, includes: string): void {
  const value = element('dd', { className: 'figure' }, duration(milliseconds));
  const note = element('dd', { className: 'note' }, includes);
  byId('times').append(element('div', {}, element('dt', {}, label), value, note));
}

export function showFirstRun({ milliseconds, launches, compilations, bytesUploaded, bytesDownloaded }: Measure): void {
  const parts = [
    `compiling ${counted(compilations, 'kernel')}`,
    `sending ${size(bytesUploaded)}`,
    counted(launches, 'launch', 'launches'),
    `reading ${size(bytesDownloaded)} back`,
  ];
  addTime('First run', milliseconds, `The whole program: its own JavaScript, ${parts.join(', ')}.`);
}

export function showRepeats(milliseconds: number, runs: number): void {
  addTime('Once compiled', milliseconds, `The same without compiling: the fastest of ${counted(runs, 'more run')}.`);
}

export function addOutput(text: string): void {
  byId('output-part').hidden = false;
  byId('output').append(`${text}\n`);
}

export function addKernel({ line, remarks, ir, code }: Kernel): void {
  const name = line === undefined ? 'A kernel' : `The kernel at line ${line}`;
  const details = element(
    'details',
    {},
    element('summary', {}, name),
    remarks.length > 0 && element('ul', {}, ...remarks.map((remark) => element('li', {}, remark))),
    code !== '' && preformatted(code),
    element('details', { open: code === '' }, element('summary', {}, 'Its typed IR'), preformatted(ir)),
  );
  byId('kernels-part').hidden = false;
  byId('kernels').append(details);
}

export function showProblem(problem: Problem, goTo: (mark: Mark) => void, apply: (mend: Mend) => void): void {
  const links = problem.marks.map((mark) =>
    element('button', { className: 'small', onclick: () => goTo(mark) }, `Go to line ${mark.line}`),
  );
  const { mend } = problem;
  if (mend) links.unshift(element('button', { className: 'small', onclick: () => apply(mend) }, mend.label));
  byId('failure').replaceChildren(problemBox(problem, element('div', { className: 'actions' }, ...links)));
}
