// The code editor, and the marks on its lines.
import { autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import type { Mark } from '../messages.js';

export interface SeverityMark extends Mark {
  readonly severity: 'error' | 'warning';
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, { onRun, onChange }: { onRun: () => void; onChange: () => void }) {
    this.#extensions = [
      lineNumbers(),
      lintGutter(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      autocompletion(),
      javascript({ typescript: true }),
      syntaxHighlighting(classHighlighter),
      // Tab is left to move the focus.
      keymap.of([
        { key: 'Mod-Enter', run: () => (onRun(), true) },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ 'aria-label': 'The program', tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ];
    this.#view = new EditorView({ parent });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts on another document, with no history. */
  open(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** Replaces the text as an edit, which can be undone. */
  replace(insert: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
    this.#view.focus();
  }

  insert(from: number, insert: string): void {
    this.#view.dispatch({ changes: { from, insert }, selection: { anchor: from + insert.length } });
  }

  mark(marks: readonly SeverityMark[]): void {
    const diagnostics = marks.map(({ severity, message, ...mark }): Diagnostic => {
      return { ...this.#range(mark), severity, message };
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  select(mark: Mark): void {
    const { from, to } = this.#range(mark);
    this.#view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: 'center' }),
    });
    this.#view.focus();
  }

  #range({ line, columns }: Omit<Mark, 'message'>): { from: number; to: number } {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    const [start, end] = columns ?? [text.length - text.trimStart().length, text.length];
    return { from: from + Math.min(start, text.length), to: from + Math.min(end, text.length) };
  }
}
