// `delete`: shows what will go and what will stay, asks, tears the app down, and only then deletes it.

import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type App, appId, appPath, appSchema, conditionOf, getApp, isPaused, observedGeneration } from './apps.ts';
import { type Cluster, connect } from './client.ts';
import { ClusterError, Refusal, tolerate } from './errors.ts';
import { type ConnectionFlags, milliseconds } from './flags.ts';
import { indented, labelled, note, print, table } from './output.ts';
import { type Fate, planTeardown, type TeardownPlan } from './teardown-plan.ts';

export interface DeleteFlags extends ConnectionFlags {
  readonly yes?: boolean;
  readonly force?: boolean;
  readonly dryRun?: boolean;
  readonly timeout: string;
}

const TEARDOWN = 'cloudctl.io/teardown';
const FORCE = 'cloudctl.io/force-delete-all';
const POLL_MS = 2000;
/** A teardown takes many minutes, and a restart of the API server should not end the wait. */
const TOLERATED_FAILURES = 15;
const CONFLICT_ATTEMPTS = 10;

const pathOf = ({ metadata }: App) => appPath(metadata.namespace, metadata.name);

function describe(app: App, plan: TeardownPlan, context: string): string[] {
  const list = (fates: readonly Fate[]) => {
    const rows = fates.map(({ type, name, awsName, how }) => [`${type}/${name}`, awsName, how]);
    return indented(rows.length > 0 ? table(['', '', ''], rows, false) : ['nothing']);
  };
  return [
    `Deleting ${appId(app)} in context ${context}, with its ConfigMap and all else that it made in the cluster.`,
    '',
    'Goes from AWS:',
    ...list(plan.goes),
    '',
    'Stays in AWS:',
    ...list(plan.stays),
    ...(plan.loseAccess.length > 0 ? ['', 'Loses access:', ...indented(plan.loseAccess)] : []),
  ];
}

/** Why the function would not act on a teardown. Its ledger cannot be trusted then, either. */
function obstacle(app: App): string | undefined {
  if (app.metadata.deletionTimestamp) return 'it is already being deleted';
  if (isPaused(app)) return 'it is paused; remove the annotation crossplane.io/paused';
  if (!app.status.phase) return 'the function has not answered it yet; see `kubectl appdeps status`';
  if (observedGeneration(app) !== app.metadata.generation) return 'its status is of an older spec; try again shortly';
  if (conditionOf(app, 'Synced')?.status !== 'True')
    return 'Crossplane cannot reconcile it; see `kubectl appdeps status`';
  return undefined;
}

async function confirmed(name: string): Promise<boolean> {
  process.stderr.write(`\nType ${name} to go on: `);
  // Not in terminal mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false });
  try {
    for await (const line of lines) return line.trim() === name;
    return false;
  } finally {
    lines.close();
  }
}

/** Sets the annotations only on an app for which the agreed plan still holds. */
async function begin(cluster: Cluster, agreed: App, force: boolean): Promise<boolean> {
  const annotations = { [TEARDOWN]: 'true', ...(force && { [FORCE]: 'true' }) };
  for (let attempt = 1; ; attempt++) {
    const app = await getApp(cluster, agreed.metadata.name);
    const { uid, resourceVersion } = app.metadata;
    const same = isDeepStrictEqual(planTeardown(app, force), planTeardown(agreed, force));
    if (uid !== agreed.metadata.uid || !same || obstacle(app)) return false;
    try {
      await cluster.mergePatch(pathOf(app), { metadata: { resourceVersion, annotations } });
      return true;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    }
  }
}

/** Yields the app every few seconds, and undefined once it is gone or is another app of the same name. */
async function* poll(cluster: Cluster, original: App, deadline: number): AsyncGenerator<App | undefined> {
  for (let failures = 0; ; ) {
    try {
      const app = await cluster.get(pathOf(original), appSchema).catch(tolerate(404));
      failures = 0;
      yield app?.metadata.uid === original.metadata.uid ? app : undefined;
    } catch (error) {
      if ((error instanceof Refusal && error.status < 500) || ++failures > TOLERATED_FAILURES) throw error;
    }
    if (Date.now() >= deadline) return;
    await sleep(Math.min(POLL_MS, Math.max(0, deadline - Date.now())));
  }
}

/** One line a resource, and one for the app if it needs a person. */
function progressOf({ status }: App): Map<string, string> {
  const lines = new Map(
    status.managedResources.map(({ type, name, state, message }) => [
      `${type}/${name}`,
      message ? `${state}: ${message}` : state,
    ]),
  );
  const told = status.managedResources.some(({ reason }) => reason === status.reason);
  if (status.phase === 'Failing' && !told) lines.set('app', `${status.reason}: ${status.message}`);
  return lines;
}

type Outcome = { readonly finished: App } | { readonly stopped: string };

async function followTeardown(cluster: Cluster, start: App, deadline: number): Promise<Outcome> {
  let before = progressOf(start);
  for await (const app of poll(cluster, start, deadline)) {
    if (!app) return { stopped: 'someone else deleted the app before its teardown had finished' };
    if (app.metadata.annotations[TEARDOWN] !== 'true') {
      return { stopped: `someone removed the annotation ${TEARDOWN}, so the app is not deleted` };
    }
    const now = progressOf(app);
    for (const [id, line] of now) if (before.get(id) !== line) note(...labelled(`  ${id}: `, line));
    for (const id of before.keys()) if (id !== 'app' && !now.has(id)) note(`  ${id}: gone`);
    before = now;
    if (app.status.reason === 'TeardownComplete' && !obstacle(app)) return { finished: app };
  }
  return { stopped: 'the teardown has not finished within --timeout, so the app is not deleted' };
}

function howToResume({ metadata: { namespace, name } }: App): string[] {
  return [
    'The teardown goes on in the cluster. Run this command again to finish, or stop it with:',
    `  kubectl annotate appdeps ${name} -n ${namespace} ${TEARDOWN}- ${FORCE}-`,
  ];
}

function refuse(...lines: readonly string[]): number {
  note(`error: ${lines[0]}`, ...lines.slice(1));
  return 1;
}

export async function deleteApp(
  name: string,
  flags: DeleteFlags,
  onInterrupt: (lines: string[]) => void,
): Promise<number> {
  const timeout = milliseconds('--timeout', flags.timeout);
  const force = flags.force === true;
  const cluster = connect(flags);
  const app = await getApp(cluster, name);
  const blocked = obstacle(app);
  if (blocked) return refuse(`${appId(app)} cannot be torn down: ${blocked}`);

  print(describe(app, planTeardown(app, force), cluster.context));
  if (flags.dryRun) return 0;
  if (!flags.yes) {
    if (!process.stdin.isTTY) throw new ClusterError('there is no terminal to ask at: give --yes to go on', 2);
    if (!(await confirmed(name))) return refuse('that is not the name of the app, so nothing was changed');
  }
  if (!(await begin(cluster, app, force)))
    return refuse(`${appId(app)} changed meanwhile, so nothing was done: run this again`);

  onInterrupt(howToResume(app));
  note('', 'Tearing down:');
  const deadline = Date.now() + timeout;
  const outcome = await followTeardown(cluster, app, deadline);
  if ('stopped' in outcome) return refuse(outcome.stopped, ...(Date.now() >= deadline ? howToResume(app) : []));

  await cluster.delete(pathOf(app), app.metadata.uid).catch(tolerate(404));
  onInterrupt([]);
  for await (const remaining of poll(cluster, app, deadline)) {
    if (remaining) continue;
    const left = planTeardown(outcome.finished, force).stays.length;
    print(['', `${appId(app)} is deleted.${left > 0 ? ' `kubectl appdeps orphans` lists what it left in AWS.' : ''}`]);
    return 0;
  }
  return refuse(`${appId(app)} is torn down, but a finalizer still holds it: see \`kubectl describe appdeps ${name}\``);
}
