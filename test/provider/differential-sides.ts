// The two sides of the differential test, the preview's model and the provider tier, behind one interface.

import { runFunction } from '../../function/reconcile/run.ts';
import { apply, composite, isManaged, remove } from '../e2e/harness/apps.ts';
import type { Ref } from '../e2e/harness/kube.ts';
import { World } from '../preview/world.ts';
import { accountOf } from './account.ts';
import { inject, READS, setPaused, WRITES } from './faults.ts';
import { HOME, SETTINGS } from './harness/settings.ts';
import { managed, type ProviderStack } from './harness/story.ts';

/** A create, update or delete that the provider carried out for the managed resource of that name. */
export interface Write {
  readonly kind: string;
  readonly name: string;
  readonly operation: string;
}

/** A control plane with one app. */
export interface Side {
  apply(manifest: Ref): Promise<unknown>;
  remove(): Promise<unknown>;
  /** Sets or removes `crossplane.io/paused` on every managed resource. */
  pause(paused: boolean): Promise<unknown>;
  poll(): Promise<unknown>;
  /** Returns what ends the failure. */
  fail(what: 'reads' | 'writes'): Promise<() => unknown>;
  /** As somebody else would, with the partition key `id`. */
  createTable(name: string): Promise<unknown>;
  deleteTable(name: string): Promise<unknown>;
  state(): Promise<{ composite: any; managed: any[]; writes: Write[] }>;
}

const PAUSED = 'crossplane.io/paused';
const ERRORS = { reads: 'StatusCode: 503, ServiceUnavailable', writes: 'AccessDenied' };

export function modelSide({ flavour }: ProviderStack, { metadata }: Ref): Side {
  const id = `${metadata.namespace}/${metadata.name}`;
  const world = new World({ run: runFunction, flavour, reader: true, prefetch: true });
  world.apply(SETTINGS);
  const resources = () => Object.values(world.composed(id)).filter(isManaged);

  const writes: Write[] = [];
  let failing: keyof typeof ERRORS | undefined;
  world.provider.fault = (operation) =>
    failing === (operation === 'observe' ? 'reads' : 'writes') ? ERRORS[failing] : undefined;
  world.provider.onWrite = (operation, { kind, metadata: { name } }) => writes.push({ kind, name, operation });

  return {
    apply: async (manifest) => world.apply(manifest),
    remove: async () => world.delete(id),
    async pause(paused) {
      for (const { apiVersion, kind, metadata } of resources()) {
        const { name, namespace } = metadata;
        const annotations = paused ? { [PAUSED]: 'true' } : undefined;
        world.store.apply('pause', { apiVersion, kind, metadata: { name, namespace, annotations } });
      }
    },
    poll: async () => world.poll(),
    async fail(what) {
      failing = what;
      return () => (failing = undefined);
    },
    async createTable(externalName) {
      const forProvider = { billingMode: 'PAY_PER_REQUEST', hashKey: 'id', attribute: [{ name: 'id', type: 'S' }] };
      world.provider.seed('Table', { ...HOME, externalName, forProvider });
    },
    deleteTable: async (name) => world.cloud.destroy(world.cloud.all('Table').find((each) => each.name === name)!.arn),
    async state() {
      world.settle();
      return { composite: world.composite(id), managed: resources(), writes: [...writes] };
    },
  };
}

export function realSide(stack: ProviderStack, ref: Ref): Side {
  const namespace = ref.metadata.namespace!;
  const { dynamodb } = accountOf(stack);
  return {
    apply: (manifest) => apply(stack, manifest),
    remove: () => remove(stack, ref),
    pause: async (paused) => setPaused(stack, await managed(stack, ref), paused),
    // One reconcile, as in the model: a paused resource is never read.
    poll: async () => stack.controls.pollProvider((await managed(stack, ref)).map(({ metadata }) => metadata.uid)),
    async fail(what) {
      const fault = await (what === 'reads'
        ? inject(stack, namespace, READS, 'unavailable')
        : inject(stack, namespace, WRITES, 'denied'));
      return fault.remove;
    },
    createTable: (TableName) =>
      dynamodb.createTable({
        TableName,
        BillingMode: 'PAY_PER_REQUEST',
        KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
        AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
      }),
    async deleteTable(TableName) {
      await dynamodb.updateTable({ TableName, DeletionProtectionEnabled: false });
      await dynamodb.deleteTable({ TableName });
    },
    async state() {
      const calls = await stack.controls.providerJournal(namespace);
      const writes = calls.filter(({ outcome }) => outcome === 'succeeded');
      return { composite: await composite(stack, ref), managed: await managed(stack, ref), writes };
    },
  };
}
