// Builds HTML and XML so that interpolated text stays text, and holds the frame that every page shares.

/** Text that is already markup. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Content = Markup | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  // XML 1.0 cannot hold most control characters or a lone surrogate, even escaped.
  return String(content)
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every value but `Markup`. Lists are joined, and `false` and `undefined` are dropped. */
export function markup(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(parts.map((part, k) => part + render(values[k])).join(''));
}

const STYLE = `
:root { color-scheme: light dark; --text: #1b1f24; --muted: #59636e; --page: #fff; --panel: #f5f7f9; --line: #d8dee4;
  --pass: #116329; --pass-fill: #dafbe1; --fail: #a40e26; --fail-fill: #ffe2e0; --unsupported: #6b4d00; --unsupported-fill: #fff4c2; }
@media (prefers-color-scheme: dark) {
  :root { --text: #e6edf3; --muted: #9aa5b1; --page: #0f1318; --panel: #191f27; --line: #303843;
    --pass: #7ee29a; --pass-fill: #12301c; --fail: #ffa198; --fail-fill: #45151a; --unsupported: #e8cb6b; --unsupported-fill: #362b0b; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: clamp(0.75rem, 3vw, 1.5rem); max-width: 78rem; overflow-wrap: break-word; font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--page); }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 1.8rem 0 0.4rem; font-size: 1.1rem; }
a { color: inherit; }
code, pre { font: 13px/1.4 ui-monospace, monospace; overflow-wrap: anywhere; }
pre { margin: 0.3rem 0; white-space: pre-wrap; }
table { border-collapse: collapse; }
th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
.muted { color: var(--muted); }
.pass { color: var(--pass); background: var(--pass-fill); }
.fail { color: var(--fail); background: var(--fail-fill); font-weight: 600; }
.unsupported { color: var(--unsupported); background: var(--unsupported-fill); }
`;

/** A whole page that loads nothing and runs no script. `style` is CSS of the page's own, never users' text. */
export function page(title: string, body: Markup, style: string = ''): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(STYLE + style)}</style>
<h1>${title}</h1>
${body}
</html>
`.text;
}
