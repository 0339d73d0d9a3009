import { applyEdits, modify } from 'jsonc-parser';
import { familyOf } from '../../models/billing';
import { digestOf, type Request } from '../../request/request';
import { readBody } from '../formats';
import { objectOf } from '../json';
import { bindingBeta } from './encode';

/** For a request that the user has changed: Claude would refuse thinking that was signed before the change. */
export function droppingUnboundThinking(request: Request): Request | undefined {
  const { model, reading, json } = readBody(request);
  const hasSigned = reading.messages.some(({ blocks }) => blocks.some(({ kind }) => kind === 'reasoning'));
  if (request.format !== 'anthropic-messages' || !hasSigned || !familyOf(model).bindsThinking) return undefined;
  const thinking = {
    type: 'adaptive',
    ...objectOf(json.thinking),
    block_binding: { prefix_mismatch_behavior: 'drop_block' },
  };
  const body = applyEdits(request.body, modify(request.body, ['thinking'], thinking, {}));
  const betas = new Set([...(request.headers['anthropic-beta']?.split(',') ?? []), bindingBeta]);
  return {
    ...request,
    body,
    digest: digestOf(body),
    headers: { ...request.headers, 'anthropic-beta': [...betas].join(',') },
  };
}
