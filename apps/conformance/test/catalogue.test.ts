import { describe, expect, it } from 'vitest';
import { GROUPS } from '../src/cases/groups.js';
import { requirements } from '../src/index.js';
import { groupOf, select } from '../src/suite/select.js';

// How many requirements C++ AMP has in each group.
const AMP = {
  ...{ IDX: 9, EXT: 8, TEXT: 7, TIDX: 4, TILE: 12, TS: 6, ARR: 12, STG: 3, VIEW: 28, COPY: 14 },
  ...{ FUT: 6, ATOM: 12, VAT: 5, PFE: 14, ACC: 17, EXC: 4, DBG: 5, INIT: 2, RES: 8, MATH: 12 },
  ...{ D3D: 10, NORM: 4, VEC: 14, TEX: 20, SMP: 9 },
};

const idsOf = (group: string) => requirements.map(({ id }) => id).filter((id) => groupOf(id) === group);
const addresses = (...patterns: string[]) =>
  select(requirements, patterns).flatMap(({ id, cases }) => Object.keys(cases).map((name) => `${id}/${name}`));

describe('the catalogue', () => {
  it('has every C++ AMP requirement', () => {
    expect(Object.fromEntries(Object.keys(AMP).map((group) => [group, idsOf(group).length]))).toEqual(AMP);
  });

  it('gives a section to every requirement on a subject of the specification, and to no other', () => {
    for (const { id, section } of requirements) {
      if (groupOf(id) in AMP && !/^(VAT|INIT|D3D-10)/.test(id)) expect(section, id).toMatch(/^\d+(\.\d+)*/);
      else expect(section, id).toBeUndefined();
    }
  });

  it('numbers each titled group from 01 without gaps, in order', () => {
    const expected = Object.keys(GROUPS).flatMap((group) =>
      idsOf(group).map((_, k) => `${group}-${String(k + 1).padStart(2, '0')}`),
    );
    expect(requirements.map(({ id }) => id)).toEqual(expected);
  });

  it('gives each requirement a statement, and a case or the reason why it has none', () => {
    for (const { id, statement, notApplicable, notImplemented, cases } of requirements) {
      expect(statement, id).toMatch(/\.$/);
      expect([Object.keys(cases).length, notApplicable, notImplemented].filter(Boolean), id).toHaveLength(1);
      for (const name of Object.keys(cases)) expect(name, id).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
    }
  });
});

describe('patterns', () => {
  it('take a group, a requirement or a case, in either letter case', () => {
    expect(select(requirements, ['ext']).map(({ id }) => id)).toEqual(idsOf('EXT'));
    expect(addresses('IDX-08')).toEqual(['IDX-08/signs', 'IDX-08/no-negative-zero']);
    expect(addresses('idx-08/signs', 'IDX-08/signs')).toEqual(['IDX-08/signs']);
    expect(addresses('IDX-0*/signs')).toEqual(['IDX-08/signs']);
  });

  it('choose exactly one case by its address, as replay commands need', () => {
    for (const address of addresses()) expect(addresses(address)).toEqual([address]);
  });

  it('keep a requirement that has no case', () => {
    expect(select(requirements, ['TILE-10']).map(({ id }) => id)).toEqual(['TILE-10']);
  });

  it.each(['IDX-1', 'ID', '', 'IDX-0.', '(', 'IDX-08/sign'])('refuse %j, which matches nothing', (pattern) => {
    expect(() => select(requirements, ['IDX', pattern])).toThrow(`matches "${pattern}"`);
  });
});
