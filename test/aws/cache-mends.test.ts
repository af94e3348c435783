// The mends in tools/moto/caches.py, where a mistake would mislead a story and not fail it.

import { ElastiCache } from '@aws-sdk/client-elasticache';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Moto, startMoto } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';

describe.skipIf(lacks('caches on moto', { programs: ['moto_server'] }))('ElastiCache on the mended moto', () => {
  let moto: Moto;
  let aws: ElastiCache;

  beforeAll(async () => {
    moto = await startMoto();
    aws = new ElastiCache({ ...moto.clientConfig, maxAttempts: 1 });
  });
  afterAll(() => moto?.stop());

  it('gives a parameter group that is made again none of its former tags', async () => {
    const group = { CacheParameterGroupName: 'again', CacheParameterGroupFamily: 'valkey8', Description: 'test' };
    await aws.createCacheParameterGroup({ ...group, Tags: [{ Key: 'former', Value: 'x' }] });
    await aws.deleteCacheParameterGroup(group);
    const made = await aws.createCacheParameterGroup({ ...group, Tags: [{ Key: 'new', Value: 'x' }] });
    const { TagList } = await aws.listTagsForResource({ ResourceName: made.CacheParameterGroup!.ARN });
    expect(TagList).toEqual([{ Key: 'new', Value: 'x' }]);
  });

  it('applies nothing of a change whose token it refuses', async () => {
    const id = { ReplicationGroupId: 'sessions' };
    await aws.createReplicationGroup({ ...id, ReplicationGroupDescription: 'test', EngineVersion: '7.1' });
    const { MemberClusters } = (await aws.describeReplicationGroups(id)).ReplicationGroups![0];
    await expect(aws.modifyReplicationGroup({ ...id, EngineVersion: '8.0', AuthToken: 'short' })).rejects.toThrow(
      'Invalid AuthToken',
    );
    const { CacheClusters } = await aws.describeCacheClusters({ CacheClusterId: MemberClusters![0] });
    expect(CacheClusters![0].EngineVersion).toBe('7.1.0');
  });
});
