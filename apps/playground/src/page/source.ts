// The pane that holds the program: which one is open, saving it, sharing it, and telling the visitor what became of it.
import { byId, element } from './dom.js';
import { Draft, hasUnstoredEdits, LINKED, titles } from './drafts.js';
import { Editor } from './editor.js';
import { EXAMPLES, originalOf } from './examples.js';
import { fragmentFor, isLink, programIn } from './links.js';

const FIRST = Object.keys(EXAMPLES)[0]!;
const UNSTORED =
  'This browser is not storing your edits, because its storage is blocked or full. They last until this page ' +
  'closes. To keep them, press Share and save the link.';

/** Why a program waits for Run, or nothing if it is an example as it ships. */
export type Hold = 'edited' | 'linked' | undefined;

export class Source {
  readonly editor: Editor;
  /** What follows the `#` of the address that shows this program. */
  fragment: string | undefined;
  readonly #choice = byId<HTMLSelectElement>('example');
  readonly #onOpen: (hold: Hold) => Promise<void>;
  #draft = new Draft(FIRST);

  constructor({ onRun, onOpen }: { onRun: () => void; onOpen: (hold: Hold) => Promise<void> }) {
    this.#onOpen = onOpen;
    this.editor = new Editor(byId('editor'), { onRun, onChange: () => this.#edited() });
    this.#choice.onchange = () => (location.hash = this.#choice.value);
    byId('reset').onclick = () => this.#discard();
    byId('share').onclick = () => void this.#share();
    addEventListener('storage', () => this.#heardFromAnotherTab());
    addEventListener('beforeunload', (event) => hasUnstoredEdits() && event.preventDefault());
  }

  async open(fragment: string): Promise<void> {
    this.fragment = fragment;
    const linked = isLink(fragment) ? await programIn(fragment).catch((error: Error) => error) : undefined;
    if (this.fragment !== fragment) return;
    const isLinked = typeof linked === 'string';
    this.#draft = isLinked ? new Draft(LINKED, linked) : new Draft(titles().has(fragment) ? fragment : FIRST);
    this.editor.open(this.#draft.text);
    this.#showControls();
    if (isLinked) notify('This program came from a link. Read it before you press Run. Your own edits are untouched.');
    else if (linked) notify(linked.message);
    else if (fragment.includes('~') && fragment !== this.#draft.id)
      notify('That copy is not in this browser. To send a program to someone, press Share.');
    else notify(this.#draft.isUnstored && UNSTORED);
    return this.#onOpen(isLinked ? 'linked' : this.#draft.isOriginal ? undefined : 'edited');
  }

  #showControls(): void {
    const { id, isCopy, isOriginal } = this.#draft;
    const all = titles();
    if (!all.has(id)) all.set(id, id === LINKED ? 'From a link' : 'A deleted copy');
    this.#choice.replaceChildren(...Array.from(all, ([value, title]) => new Option(title, value)));
    this.#choice.value = id;
    Object.assign(byId('reset'), { hidden: isOriginal || id === LINKED, textContent: isCopy ? 'Delete' : 'Restore' });
  }

  #edited(): void {
    const draft = this.#draft;
    const before = draft.id;
    const saved = draft.save(this.editor.text);
    if (draft.id !== before) history.replaceState(null, '', `#${(this.fragment = draft.id)}`);
    this.#showControls();
    const cause = before === LINKED ? 'This program came from a link' : 'Another tab has edited this program too';
    if (saved === 'unstored') notify(UNSTORED);
    else if (saved === 'copied') notify(`${cause}, so your edits are kept as “${titles().get(draft.id)}”.`);
    // What was said of a copy still holds after the next key, and a link or a warning does not.
    else if (!draft.isCopy || byId('notice').querySelector('input, button') || byId('notice').textContent === UNSTORED)
      notify(false);
  }

  #heardFromAnotherTab(): void {
    this.#showControls();
    if (!this.#draft.isStale) return;
    const onclick = (): void => void this.open(this.#draft.id);
    notify(
      'Another tab has changed this program. If you go on editing here, both versions are kept.',
      element('button', { className: 'small', onclick }, 'Show that version'),
    );
  }

  #discard(): void {
    const { id, isCopy } = this.#draft;
    if (!confirm(isCopy ? 'Delete this copy, with its edits?' : 'Discard your edits, and bring the example back?'))
      return;
    if (!isCopy) return this.editor.replace(originalOf(id)!);
    this.#draft.discard();
    location.hash = FIRST;
  }

  async #share(): Promise<void> {
    try {
      const value = new URL(`#${await fragmentFor(this.editor.text)}`, location.href).href;
      const field = element('input', { value, readOnly: true, ariaLabel: 'The link', onfocus: () => field.select() });
      // The clipboard is absent on plain HTTP, and may be refused anywhere.
      const [copying] = await Promise.allSettled([Promise.resolve().then(() => navigator.clipboard.writeText(value))]);
      notify(
        `${copying.status === 'fulfilled' ? 'The link is copied.' : 'Copy this link.'} It holds the program as it is now.`,
        field,
      );
      field.focus();
    } catch (error) {
      notify((error as Error).message);
    }
  }
}

function notify(text: string | false, ...more: Node[]): void {
  const notice = byId('notice');
  // A screen reader would repeat it at every key.
  if (more.length === 0 && notice.textContent === text) return;
  notice.replaceChildren(...(text ? [element('p', {}, text), ...more] : []));
}
