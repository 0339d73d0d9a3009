import { analyse } from '../../src/inspection/analyse';
import { noChecks } from '../../src/inspection/findings/check';
import { inspect } from '../../src/inspection/inspect';
import { readRequests } from '../../src/sources/files/bodies';

/** A body as `check` would see it in a file, after the body `before`. `more` may give it an address, headers or a model. */
export async function analysedBody(body, { before, ...more } = {}) {
  async function inspected(json) {
    const request = { ...readRequests(JSON.stringify(json))[0], ...more };
    return { request, inspection: await inspect(request, { reserve: 0 }) };
  }
  const previous = before && { ...(await inspected(before)), sentAt: 0 };
  return analyse(await inspected(body), previous, { checks: noChecks, at: 0 });
}
