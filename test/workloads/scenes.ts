import { problemsOf, settled } from '../access/scenes.ts';
import type { World } from '../preview/world.ts';
import { app, subnetGroupGrant } from '../support/fleet.ts';

export const ID = 'shop/cart';
export const QUEUE = { sqs: { resources: [{ name: 'jobs' }] } };

/** One app, settled beside the other objects, with the AWS reader on. */
export const run = (spec: object, others: any[] = [], options = {}): World =>
  settled([subnetGroupGrant('private', ['shop', 'billing']), ...others, app(ID, spec)], { reader: true, ...options });

export const edit = (world: World, spec: object): World => world.apply(app(ID, spec)).converge();

/** The data of a composed ConfigMap or Secret, as text. Undefined if there is no such object. */
export function dataOf(world: World, kind: string, name: string): Record<string, string> | undefined {
  const object: any = world.store.get({ apiVersion: 'v1', kind, metadata: { namespace: 'shop', name } });
  const entries = Object.entries<string>(object?.data ?? {});
  return object && Object.fromEntries(entries.map(([key, value]) => [key, kind === 'Secret' ? atob(value) : value]));
}

export const config = (world: World, prefix = 'cart') => dataOf(world, 'ConfigMap', `${prefix}-connection`);

export const accountOf = (world: World, name: string): any =>
  world.store.get({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'shop', name } });

export const problems = (world: World) => problemsOf(world, ID)!;

export const messages = (world: World) =>
  world
    .report(ID)!
    .problems.map(({ message }) => message)
    .join('\n');
