import { modelNamedBy } from '../../formats/formats';
import type { ModelSettings } from '../../formats/model-settings';
import { forecastCache } from '../../inspection/cache';
import { judged } from '../../inspection/findings/check';
import { windowOf, type Listed } from '../../models/catalogue';
import type { AnyRequest } from '../../request/request';
import { RequestInspections } from '../../rounds/round-inspections';
import type { SecretScanner } from '../../rounds/withhold';
import { moneyOf } from './money';
import { requestView, type Subject } from './request-view';

/** Requests that were read from text. A model of the same name in the user's settings lends its window and prices. */
export function fileSubject(
  requests: readonly AnyRequest[],
  models: () => readonly ModelSettings[],
  scanner: SecretScanner,
): Subject {
  const items = requests.map((request, index) => ({ id: String(index + 1), request, ...modelNamedBy(request) }));
  const listed = ({ model, maxOutputTokens }: (typeof items)[number]): Listed => ({
    ...models().find((each) => each.model === model),
    model,
    maxOutputTokens,
  });
  const inspections = new RequestInspections<(typeof items)[number]>(
    (item) => ({ request: item.request, window: windowOf(listed(item)) }),
    scanner,
    true,
  );
  return {
    measure: () => inspections.measureSome(items),
    async view(chosen = '1') {
      const [before, item] = [items[Number(chosen) - 2], items[Number(chosen) - 1]];
      const inspected = item && (await inspections.of(item));
      const earlier = before && { ...(await inspections.of(before)), name: `request ${before.id}` };
      // A file does not say when its requests were sent, so each is taken to follow the one before at once.
      const forecast =
        inspected &&
        forecastCache(inspected.inspection, earlier && { ...earlier, at: 0, sameModel: before.model === item.model });
      const shown = inspected && {
        ...inspected,
        forecast,
        inspection: judged({ ...inspected, forecast }, await inspections.checks()),
      };
      const view = {
        rounds: items.map((each) => ({
          id: each.id,
          title: `Request ${each.id}`,
          detail: each.model || 'no model named',
          size: inspections.sizeOf(each),
        })),
        selected: chosen,
        request: shown && requestView(shown, moneyOf(shown, listed(item), 0), earlier),
        notices: [],
        running: false,
        canUndo: false,
      };
      return { view, shown };
    },
  };
}
