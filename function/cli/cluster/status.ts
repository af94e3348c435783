// `status`: whether an app is Ready and, if not, what to do about it.

import { type App, appId, getApp } from './apps.ts';
import { connect } from './client.ts';
import { type AppEvent, eventsOf, type Source, sourcesOf } from './composed.ts';
import { type Diagnosis, diagnose, type Finding } from './diagnosis.ts';
import type { ConnectionFlags, OutputFlags } from './flags.ts';
import { age, indented, labelled, note, show, table } from './output.ts';

export interface StatusFlags extends ConnectionFlags, OutputFlags {
  readonly showSource?: boolean;
  readonly events?: boolean;
}

const section = (title: string, lines: readonly string[]) => (lines.length > 0 ? ['', title, ...indented(lines)] : []);

function headline(app: App, { ready, phase, reason, generation, observedGeneration }: Diagnosis): string[] {
  const { iamRoleARN, serviceAccountName } = app.status;
  const seen = observedGeneration === 0 ? 'Crossplane has not seen the app yet' : `status is of ${observedGeneration}`;
  return [
    ready ? `${appId(app)} is Ready` : `${appId(app)} is not Ready: ${phase} (${reason})`,
    `Generation:      ${generation} (${observedGeneration === generation ? 'observed' : seen})`,
    ...(iamRoleARN ? [`Role:            ${iamRoleARN}`] : []),
    ...(serviceAccountName ? [`ServiceAccount:  ${serviceAccountName}`] : []),
    ...(phase === 'Paused' ? ['', 'Nothing changes until the annotation crossplane.io/paused is removed.'] : []),
  ];
}

function explanation(problem: Finding): string[] {
  return [
    `${problem.condition}: ${problem.reason}`,
    ...(problem.message ? labelled('  Message: ', problem.message) : []),
    `  Meaning: ${problem.meaning}`,
    `  Remedy:  ${problem.remedy}`,
  ];
}

function countByState({ status }: App): Record<string, number> {
  const counts = new Map<string, number>();
  for (const { state } of status.managedResources) counts.set(state, (counts.get(state) ?? 0) + 1);
  return Object.fromEntries([...counts].sort());
}

function sourceTable(sources: readonly Source[], headers?: boolean): string[] {
  const rows = sources.map(({ kind, name, synced = '', ready = '' }) => [kind, name, synced, ready]);
  return rows.length > 0 ? table(['KIND', 'NAME', 'SYNCED', 'READY'], rows, headers) : ['None.'];
}

function eventTable(events: readonly AppEvent[], headers?: boolean): string[] {
  const rows = events.map(({ time, type, reason, count, message }) => [age(time), type, reason, `${count}`, message]);
  return rows.length > 0 ? table(['LAST-SEEN', 'TYPE', 'REASON', 'COUNT', 'MESSAGE'], rows, headers) : ['None.'];
}

export async function status(name: string, flags: StatusFlags): Promise<number> {
  const cluster = connect(flags);
  const app = await getApp(cluster, name);
  const diagnosis = diagnose(app);
  const [sources, events] = await Promise.all([
    flags.showSource || !diagnosis.ready ? sourcesOf(cluster, app) : [],
    flags.events ? eventsOf(cluster, app) : undefined,
  ]);
  if (!sources && flags.showSource) note("You may not read this app's managed resources, so they are not shown.");

  const providerErrors = (sources ?? []).flatMap(({ kind, name, error }) => (error ? [{ kind, name, error }] : []));
  const ledger = { total: app.status.managedResources.length, byState: countByState(app) };
  const document = {
    namespace: app.metadata.namespace,
    name,
    ...diagnosis,
    iamRoleARN: app.status.iamRoleARN,
    serviceAccountName: app.status.serviceAccountName,
    providerErrors,
    ledger,
    sources: flags.showSource ? sources : undefined,
    events,
  };

  show(flags, 'Status', document, () => {
    const rows = diagnosis.sections.map(({ type, status, reason }) => [type, status, reason]);
    const states = Object.entries(ledger.byState).map(([state, count]) => `${count} ${state}`);
    return [
      ...headline(app, diagnosis),
      ...(rows.length > 0 ? ['', ...table(['SECTION', 'STATUS', 'REASON'], rows, flags.headers)] : []),
      ...section('Problems:', diagnosis.problems.filter(({ blocking }) => blocking).flatMap(explanation)),
      ...section('Also:', diagnosis.problems.filter(({ blocking }) => !blocking).flatMap(explanation)),
      ...section(
        'The provider says:',
        providerErrors.flatMap(({ kind, name, error }) => [`${kind} ${name}`, ...labelled('  ', error)]),
      ),
      ...section('Managed resources:', flags.showSource && sources ? sourceTable(sources, flags.headers) : []),
      ...section('Events:', events ? eventTable(events, flags.headers) : []),
      '',
      `Ledger: ${states.join(', ') || 'empty'}`,
    ];
  });
  return diagnosis.ready ? 0 : 1;
}
