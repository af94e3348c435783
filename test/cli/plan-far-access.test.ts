// A change can reach an app that names none of the changed ones.

import { describe, expect, it } from 'vitest';
import { app, converge, settings } from '../support/fleet.ts';
import { expectSame } from './plans.ts';

describe('a permission set that matches the resources of other apps', () => {
  const statements = [{ actions: ['kms:Decrypt'], resources: ['arn:aws:kms:eu-central-1:111122223333:key/*'] }];
  const platform = settings({ permissionSets: [{ name: 'audit', namespaces: ['ops'], statements }] });
  const queue = { sqs: { resources: [{ name: 'jobs' }] } };
  const auditor = app('ops/auditor', { ...queue, permissions: [{ name: 'audit' }] });
  const owner = app('shop/cart', { kms: { resources: [{ name: 'data' }] } });

  it('widens access when an unrelated app makes such a resource', () => {
    expect(expectSame([platform, auditor], [platform, auditor, owner]).findings.widened).toBe(1);
  });

  it('shows those resources when an app gains the set', () => {
    const { apps } = expectSame([platform, owner, app('ops/auditor', queue)], [platform, owner, auditor]);
    expect(apps[0]!.access.map(({ resource }) => resource.app)).toContain('shop/cart');
  });
});

describe("a queue that admits another app's bucket as the source of a service", () => {
  it('widens access, whether or not that app is simulated', () => {
    const owner = app('shop/photos', { s3: { resources: [{ name: 'files' }] } });
    const world = converge([settings(), owner]);
    const sourceArn = world.report('shop/photos')!.ledger.find(({ type }) => type === 's3')!.arn;
    const user = (fields) => app('ops/scanner', { sqs: { resources: [{ name: 'jobs', ...fields }] } });
    const [from, to] = [{}, { allowServices: [{ service: 's3', sourceArn }] }].map((one) => [
      settings({ allowedServices: ['s3'] }),
      owner,
      user(one),
    ]);
    expect(expectSame(from, to).findings.widened).toBe(1);
  });
});
