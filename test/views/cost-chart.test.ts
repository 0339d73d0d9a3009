import { expect, test } from 'vitest';
import { barsOf } from '../../webview/report/bars';

const daysNamed = (...names) => names.map((name) => ({ name }));

test('a day without rounds has a bar of its own', () => {
  const { bars } = barsOf(daysNamed('2030-02-28', '2030-03-02'));
  expect(bars.map(({ name, days }) => `${name} ${days.length}`)).toEqual([
    '2030-02-28 1',
    '2030-03-01 0',
    '2030-03-02 1',
  ]);
});

test('over more than a year, bars take several days, and no day is left out', () => {
  const days = daysNamed('2029-01-01', '2029-01-04', '2029-01-05', '2030-02-03');
  const { bars, daysInBar } = barsOf(days);
  expect([daysInBar, bars.length, bars[0].name, bars.at(-1).name]).toEqual([
    4,
    100,
    '2029-01-01 to 2029-01-04',
    '2030-02-01 to 2030-02-03',
  ]);
  expect(bars.flatMap((bar) => bar.days)).toEqual(days);
});

test('a report without days has no bars', () => expect(barsOf([]).bars).toEqual([]));
