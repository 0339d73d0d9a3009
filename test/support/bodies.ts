import { analyst } from '../../src/sources/analyst';
import { readRequests } from '../../src/sources/files/bodies';

/** Another program's request, labelled and keyed as it is on arrival. */
export async function arrived(body, previous) {
  const [request] = readRequests(typeof body === 'string' ? body : JSON.stringify(body));
  return { ...request, labels: (await analyst.labelling(request, previous)).labels };
}
