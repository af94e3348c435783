// The kubectl plugin and the GitOps health checks, on apps that real Crossplane reconciles.

import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readClusterFleet } from '../../function/cli/cluster/fleet.ts';
import { readManifests } from '../../function/manifests/read.ts';
import { plugin } from '../kubectl/plugin.ts';
import { argoHealth, fluxHealth, HEALTH_PROGRAMS } from '../package/health.ts';
import { type Moto, startMoto } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';
import { app, composite, condition, ledgerEntry, ready, untilApp } from './harness/apps.ts';
import { HOME, SETTINGS } from './harness/settings.ts';
import { CONTROL_PLANE, FLAVOURS, sharedStack } from './harness/shared.ts';
import type { Stack } from './harness/stack.ts';
import { until } from './harness/until.ts';

const NEEDS = { ...CONTROL_PLANE, programs: [...CONTROL_PLANE.programs!, ...HEALTH_PROGRAMS, 'moto_server'] };
const RBAC = 'rbac.authorization.k8s.io';
const namespace = 'plugin';

const cart = app(namespace, 'cart', {
  sqs: { resources: [{ name: 'kept' }, { name: 'scratch', deletionPolicy: 'Delete' }] },
});
const failing = app(namespace, 'failing', { sqs: { resources: [{ name: 'a', encryption: { kmsKeyRef: 'absent' } }] } });
const waiting = app(namespace, 'waiting', { sqs: { consumes: [{ namespace, name: 'nobody', resourceName: 'a' }] } });

describe.skipIf(lacks('the kubectl plugin', NEEDS))('the kubectl plugin', () => {
  let moto: Moto;
  const tagged = (QueueName: string, owner: string, uid: string, cluster = SETTINGS.data.clusterName) => {
    const tags = { 'cloudctl.io/owner': owner, 'cloudctl.io/owner-uid': uid, 'cloudctl.io/cluster': cluster };
    return new SQSClient(moto.clientConfig).send(new CreateQueueCommand({ QueueName, tags }));
  };
  beforeAll(async () => {
    moto = await startMoto(HOME);
    // More than one page of the tagging API.
    for (let index = 0; index < 105; index++) await tagged(`left-${index}`, `${namespace}/gone`, 'old');
    await tagged('elsewhere', `${namespace}/gone`, 'old', 'another-cluster');
  });
  afterAll(() => moto?.stop());

  describe.each(FLAVOURS)('%s', (flavour) => {
    let stack: Stack;
    const kubeconfigs: Record<string, string> = {};
    const as = (user: string, command: string, env = {}) =>
      plugin(kubeconfigs[user]!, `${command} -n ${namespace}`, env);
    const json = async (user: string, command: string, env = {}) =>
      JSON.parse((await as(user, `${command} -o json`, env)).stdout);

    beforeAll(async () => {
      stack = await sharedStack(flavour);
      const { kube } = stack;
      await kube.namespace(namespace);
      for (const [user, kind] of Object.entries({ tenant: 'RoleBinding', auditor: 'ClusterRoleBinding' })) {
        await kube.apply({
          apiVersion: `${RBAC}/v1`,
          kind,
          metadata: { name: `plugin-${user}`, ...(kind === 'RoleBinding' && { namespace }) },
          roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: `appdeps:${user}` },
          subjects: [{ apiGroup: RBAC, kind: 'Group', name: user }],
        });
      }
      for (const user of ['tenant', 'auditor', 'stranger'])
        kubeconfigs[user] = kube.as('someone', [user]).writeKubeconfig();
      kubeconfigs.admin = stack.kubeconfig;
      for (const object of [cart, failing, waiting]) await kube.apply(object);
      await ready(stack, cart);
      await untilApp(stack, failing, 'to fail', (object) => condition(object, 'Stalled').status === 'True');
      await untilApp(
        stack,
        waiting,
        'to wait',
        (object) => condition(object, 'Reconciling').reason === 'ProducerNotFoundYet',
      );
    });
    afterAll(() => Promise.all([failing, waiting].map((object) => stack?.kube.delete(object))));

    it.each([
      ['cart', cart, 0, 'Ready', 'Healthy Current Current'],
      ['failing', failing, 1, 'Failing', 'Degraded Failed Failed'],
      ['waiting', waiting, 1, 'Waiting', 'Progressing InProgress InProgress'],
    ])('agrees with Argo CD and Flux on the app %s', async (name, ref, code, phase, verdicts) => {
      const read = async () => {
        const object = await stack.kube.get(ref);
        const { kstatus, expressions } = fluxHealth(object);
        const status = await as('tenant', `status ${name} -o json`);
        return [status.code, JSON.parse(status.stdout).phase, `${argoHealth(object).status} ${kstatus} ${expressions}`];
      };
      await expect.poll(read, { timeout: 120_000, interval: 500 }).toEqual([code, phase, verdicts]);
    });

    it('explains a failure, and shows events and sources to those who may see them', async () => {
      const { stdout } = await as('tenant', 'explain failing --events');
      expect(stdout).toMatch(/KMSKeyRefNotDeclared\n +Message: .*absent.*\n +Meaning: .+\n +Remedy: .+/);
      expect((await json('tenant', 'status cart --events')).events.length).toBeGreaterThan(0);
      const { sources } = await json('admin', 'status cart --show-source');
      expect(sources.filter(({ kind }) => kind === 'Queue')).toMatchObject([{ synced: 'True' }, { synced: 'True' }]);
      const { code, stderr } = await as('tenant', 'status cart --show-source');
      expect([code, stderr.includes('may not read')]).toEqual([0, flavour === 'claim']);
    });

    it('lists the ledger, what is retained, and the versions', async () => {
      const { resources } = await json('tenant', 'resources cart --type sqs');
      expect(resources.map(({ name, state }) => `${name} ${state}`)).toEqual(['kept Verified', 'scratch Verified']);
      expect((await as('tenant', 'retained')).stdout).toMatch(
        /plugin +cart +sqs +kept +Verified +Retain +KeptOnDelete/,
      );
      expect((await json('tenant', 'version --server')).server).toEqual({
        kubernetes: expect.stringMatching(/^v1\./),
        flavour,
      });
    });

    it.each([
      ['stranger', 'status cart', 'cannot get resource "appdependencies"'],
      ['tenant', 'retained -A', 'at the cluster scope'],
      ['tenant', 'orphans', 'cannot get resource "environmentconfigs"'],
      ['tenant', 'status nobody', 'no app nobody in namespace plugin'],
    ])('gives the %s one line for %s', async (user, command, words) => {
      const { code, stdout, stderr } = await as(user, command);
      expect([code, stdout, stderr.split('\n').length]).toEqual([3, '', 2]);
      expect(stderr).toContain(words);
    });

    it('reads the cluster as manifests that plan accepts', async () => {
      const fleet = await readClusterFleet({ kubeconfig: kubeconfigs.auditor });
      // Other tests share the cluster, and some of their apps are invalid on purpose.
      const objects = fleet.objects.filter(({ metadata }: any) => [undefined, namespace].includes(metadata.namespace));
      const { apps, settings } = readManifests([
        { name: 'cluster', text: objects.map((each) => JSON.stringify(each)).join('\n---\n') },
      ]);
      expect([fleet.flavour, settings?.settings.accountId]).toEqual([flavour, HOME.accountId]);
      expect(apps.map(({ name }) => name)).toEqual(['cart', 'failing', 'waiting']);
      expect(Object.keys(objects.find(({ metadata }: any) => metadata.name === 'cart')!.spec!)).toEqual(['sqs']);
    });

    it('deletes what it said would go, and then finds the rest among the orphans', async () => {
      const before = await stack.kube.get(cart);
      const [kept, scratch, role] = [
        ['sqs', 'kept'],
        ['sqs', 'scratch'],
        ['iam', 'role'],
      ].map(([type, name]) => ledgerEntry(before, type!, name!));
      const { tags } = (await stack.controls.awsResource(kept.arn))!;
      expect(tags['cloudctl.io/owner-uid']).toBe((await composite(stack, cart)).metadata.uid);
      const owner = `${namespace}/cart`;
      await tagged(`kept-${flavour}`, owner, tags['cloudctl.io/owner-uid']!);
      const orphans = async () => (await json('auditor', 'orphans', moto.env)).resources;
      const whyKept = (all: any[]) => all.find(({ name }) => name === `kept-${flavour}`)?.why;
      const earlier = await orphans();
      expect(earlier.filter(({ cr }) => cr === 'gone')).toHaveLength(105);
      expect(whyKept(earlier)).toBeUndefined();

      const { code, stdout, stderr } = await as('tenant', 'delete cart --yes --force --timeout 8m');
      expect(code, stderr).toBe(0);
      expect(stdout).toMatch(/Goes from AWS:\n.*iam\/role.*\n.*sqs\/scratch.*\n\nStays in AWS:\n.*sqs\/kept.*\n\n/);
      expect(await stack.kube.get(cart)).toBeUndefined();
      expect(await stack.controls.awsResource(scratch.arn)).toBeFalsy();
      expect(await stack.controls.awsResource(kept.arn)).toBeTruthy();
      await until('the role to go', async () => !(await stack.controls.awsResource(role.arn)));
      await until('the orphan', async () => whyKept(await orphans()) === 'AppDeleted');
    });

    it("refuses to search with another account's credentials", async () => {
      const { code, stderr } = await as('auditor', 'orphans --account 999999999999 --region eu-west-1', moto.env);
      expect([code, stderr]).toEqual([3, expect.stringContaining(`the credentials are for account ${HOME.accountId}`)]);
    });
  });
});
