// The page's entry: the tabs, and the address that says which tab and program are shown.
import { Conformance } from './conformance.js';
import { byId } from './dom.js';
import { startJob } from './job.js';
import { Playground } from './playground.js';

const TABS = ['playground', 'conformance'] as const;

const playground = new Playground();
const conformance = new Conformance();
const { source } = playground;

async function follow(): Promise<void> {
  const wanted = location.hash.slice(1);
  const shown = wanted === 'suite' ? 'conformance' : 'playground';
  for (const tab of TABS) {
    byId(tab).hidden = tab !== shown;
    Object.assign(byId(`${tab}-tab`), { ariaSelected: String(tab === shown), tabIndex: tab === shown ? 0 : -1 });
  }
  if (shown === 'playground' && wanted !== source.fragment) await source.open(wanted);
}

TABS.forEach((tab, k) => {
  const button = byId(`${tab}-tab`);
  button.onclick = () => (location.hash = tab === 'conformance' ? 'suite' : (source.fragment ?? ''));
  button.onkeydown = ({ key }) => {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
    const other = byId(`${TABS[1 - k]}-tab`);
    other.focus();
    other.click();
  };
});
addEventListener('hashchange', follow);
// Opening the other accelerators would count in the first example's time.
await follow();
startJob('probe', {}, (found) => {
  playground.describe(found);
  conformance.describe(found);
});
