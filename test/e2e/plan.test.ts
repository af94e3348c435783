import { describe, expect, it } from 'vitest';
import { appdeps, fleet } from '../cli/run.ts';
import { lacks } from '../support/tools.ts';
import { app, deploy, remove } from './harness/apps.ts';
import { CONTROL_PLANE, FLAVOURS, sharedStack } from './harness/shared.ts';

const namespace = 'plan';
const owner = (access) =>
  app(namespace, 'owner', {
    sqs: { resources: [{ name: 'jobs', sharedWith: [{ namespace, name: 'user', access }] }] },
  });
const user = app(namespace, 'user', { sqs: { consumes: [{ namespace, name: 'owner', resourceName: 'jobs' }] } });

describe.skipIf(lacks('plan --from cluster', CONTROL_PLANE)).each(FLAVOURS)('plan --from cluster, %s', (flavour) => {
  it('compares files with the live apps, and leaves alone what the files do not mention', async () => {
    const stack = await sharedStack(flavour);
    await stack.kube.namespace(namespace);
    await deploy(stack, owner('ReadOnly'), user);
    async function plan(manifest, ...flags) {
      const { stdout, stderr, code } = await appdeps(
        'plan',
        '--from',
        'cluster',
        '--kubeconfig',
        stack.kubeconfig,
        '--to',
        fleet(manifest),
        '-o',
        'json',
        ...flags,
      );
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout).apps.filter((it) => it.app.startsWith(`${namespace}/`));
    }

    expect(await plan(owner('ReadOnly'))).toEqual([]);
    expect(await plan(owner('ReadWrite'))).toMatchObject([
      { app: 'plan/owner', manifest: 'changed' },
      { app: 'plan/user', manifest: 'unchanged', access: [{ change: 'gained', actions: ['sqs:SendMessage'] }] },
    ]);
    expect(await plan(owner('ReadOnly'), '--prune')).toContainEqual(
      expect.objectContaining({ app: 'plan/user', manifest: 'removed' }),
    );
    for (const manifest of [user, owner('ReadOnly')]) await remove(stack, manifest);
  });
});
