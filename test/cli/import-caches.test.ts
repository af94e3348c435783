// `appdeps import` on the state of a cache.

import { expect, it } from 'vitest';
import { importState, resource } from './terraform.ts';

function imported(more = {}) {
  const values = {
    replication_group_id: 'sessions',
    arn: 'arn:aws:elasticache:eu-central-1:111122223333:replicationgroup:sessions',
    ...{ engine: 'redis', engine_version_actual: '7.1.0', node_type: 'cache.t4g.micro', num_cache_clusters: 1 },
    ...{ at_rest_encryption_enabled: 'true', transit_encryption_enabled: true, subnet_group_name: 'caches' },
    ...more,
  };
  return importState([resource('aws_elasticache_replication_group.it', values)]);
}

it("says that a cache's own subnet group is not the DB subnet group that its entry needs", async () => {
  expect((await imported()).stderr).toContain('Replace "caches" with a DB subnet group');
});

it('only observes a cache whose version is too old to adopt', async () => {
  const { manifest, stderr } = await imported({ engine_version_actual: '5.0.6' });
  expect(manifest.spec.elasticache.resources).toMatchObject([{ engineVersion: '5.0', observeOnly: true }]);
  expect(stderr).toContain('It is only observed, since Redis is offered from');
});
