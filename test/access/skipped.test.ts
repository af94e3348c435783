// What an app does when the server has skipped an object of another app for its size.

import { describe, expect, it, onTestFinished } from 'vitest';
import { runFunction } from '../../function/reconcile/run.ts';
import { long, longApp } from '../core/large-apps.ts';
import { World } from '../preview/world.ts';
import { app, ref, share } from '../support/fleet.ts';
import { arnOf } from './calls.ts';
import { appsAdmittedTo } from './databases.ts';
import {
  CONSUMER,
  consumer,
  database,
  OWNER,
  owner,
  policiesIn,
  problemsOf,
  reconcileOnce,
  SUBNETS,
  settled,
} from './scenes.ts';

/** The same world, in which the requirements whose keys match are too large. The test fails if none does. */
function skipping(keys: RegExp, world: World): World {
  const skipped = new Set<string>();
  onTestFinished(() => expect([...skipped], `requirements that match ${keys}`).not.toEqual([]));
  const run = (request, environment) => {
    const tooLarge = new Set(Object.keys(request.required).filter((key) => keys.test(key)));
    for (const key of tooLarge) skipped.add(key);
    const required = Object.fromEntries(Object.entries(request.required).filter(([key]) => !tooLarge.has(key)));
    return runFunction({ ...request, required, tooLarge }, environment);
  };
  return new World({ run, presume: ['subnetGroups'] }, world.snapshot());
}

describe('a grantee', () => {
  const db = (dbUser) =>
    app(OWNER, { rds: { resources: [database({ sharedWith: [share(CONSUMER, 'ReadOnly', { dbUser })] })] } });
  const connected = () =>
    settled([SUBNETS, db('writer'), app(CONSUMER, { rds: { consumes: [ref(`${OWNER}/main`)] } })]);
  const admitted = (world) => appsAdmittedTo(reconcileOnce(world, OWNER), arnOf(world, OWNER, 'rds/main'));

  it.each([/^AppDependencies/, /^grantee:SecurityGroup/])('keeps its ingress rule when %s is skipped', (keys) => {
    const world = skipping(keys, connected());
    expect(admitted(world)).toEqual([CONSUMER, OWNER]);
    expect(problemsOf(world, OWNER)).toEqual([
      `AppTooLarge spec.rds.resources[main].sharedWith[${CONSUMER}]`,
      'MirrorOff spec.rds.resources[main]',
    ]);
  });

  it.each([/^AppDependencies/, /^grantee:RolePolicy/])('cannot hide a former login by having %s skipped', (keys) => {
    expect(admitted(skipping(keys, connected().pause(CONSUMER).apply(db('reader'))))).toEqual([OWNER]);
  });

  it('keeps its alarms, also those whose names were cut', () => {
    const LONG = longApp('grantee');
    const tables = ['short', long('t', 200)].map((name) => ({ name, partitionKey: 'id' }));
    const before = settled([
      app(OWNER, { sns: { resources: [{ name: 'pager', sharedWith: [share(LONG)] }] } }),
      app(LONG, { dynamodb: { resources: tables }, alarms: { enabled: true, snsTopicRef: ref(`${OWNER}/pager`) } }),
    ]);
    expect(before.cloud.all('Topic')[0]!.policy).toMatch(/:alarm:[^"]{255}"/);
    expect(policiesIn(reconcileOnce(skipping(/^AppDependencies/, before), OWNER))).toEqual(policiesIn(before));
  });
});

describe('a consumer whose owner is skipped', () => {
  const start = () => skipping(/^AppDependencies\/billing/, settled([owner('ReadWrite'), consumer()]));

  it('keeps its access, its subscription and its ConfigMap, and stays Ready', () => {
    const world = start();
    const before = [policiesIn(world), world.composed(CONSUMER).configmap!.data];
    expect([policiesIn(world.settle()), world.composed(CONSUMER).configmap!.data, world.isReady(CONSUMER)]).toEqual([
      ...before,
      true,
    ]);
  });

  it('invariant 6: takes nothing from the managed resources of an owner that was deleted', () => {
    const world = start().delete(OWNER);
    expect(world.reconcileApp(CONSUMER)!.response.report!.access.filter(({ level }) => level !== 'Owner')).toEqual([]);
  });
});
