// Terraform's JSON, for `appdeps import`.

import { join } from 'node:path';
import { parse } from 'yaml';
import { appdeps, folder } from './run.ts';

export const KEY_ID = '1234abcd-12ab-34cd-56ef-1234567890ab';
export const arn = (service, name, account = '111122223333', region = 'eu-central-1') =>
  `arn:aws:${service}:${region}:${account}:${name}`;

export const resource = (address, values, sensitive_values = {}) => ({
  address,
  mode: 'managed',
  type: /(aws_\w+)\./.exec(address)![1],
  values,
  sensitive_values,
});
export const feeding = (dead) => ({
  redrive_policy: JSON.stringify({ deadLetterTargetArn: arn('sqs', dead), maxReceiveCount: 4 }),
});
export const key = [
  resource('aws_kms_key.it', { key_id: KEY_ID, arn: arn('kms', `key/${KEY_ID}`) }),
  resource('aws_kms_alias.it', { name: 'alias/data', target_key_id: KEY_ID }),
];
export const bucket = resource('aws_s3_bucket.it', {
  bucket: 'files',
  arn: 'arn:aws:s3:::files',
  region: 'eu-central-1',
});

export function importFile(content: string | object, ...flags: string[]) {
  const root = folder({ 'state.json': typeof content === 'string' ? content : JSON.stringify(content) });
  return appdeps('import', '--app', 'shop/orders', '--from-terraform', join(root, 'state.json'), ...flags);
}

/** Takes the root module, or just its resources. */
export async function importState(root: object, ...flags: string[]) {
  const root_module = Array.isArray(root) ? { resources: root } : root;
  const result = await importFile({ format_version: '1.0', values: { root_module } }, ...flags);
  return { ...result, manifest: parse(result.stdout) };
}
