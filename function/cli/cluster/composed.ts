// What stands behind an app: its composite, the objects that it composed, and their events.

import * as z from 'zod';
import { API_ROOT, type App, appSchema, conditionSchema, discoverySchema, metadataSchema } from './apps.ts';
import type { Cluster } from './client.ts';
import { tolerate } from './errors.ts';

export interface Source {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly synced?: string;
  readonly ready?: string;
  /** The provider's own words. */
  readonly error?: string;
}

export interface AppEvent {
  readonly time: string;
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly count: number;
}

const managedSchema = z.object({
  metadata: metadataSchema,
  status: z.object({ conditions: z.array(conditionSchema).default([]) }).prefault({}),
});

/** How the provider answers a look at a name that is free, which is no error. */
const ABSENT = 'observe failed: external resource does not exist';

function describe(apiVersion: string, kind: string, { metadata, status }: z.infer<typeof managedSchema>): Source {
  const find = (type: string) => status.conditions.find((condition) => condition.type === type);
  const failed = [find('Synced'), find('LastAsyncOperation')].find(
    (condition) => condition?.status === 'False' && condition.message && condition.message !== ABSENT,
  );
  const [synced, ready] = [find('Synced')?.status, find('Ready')?.status];
  return { apiVersion, kind, name: metadata.name, synced, ready, error: failed?.message };
}

async function readSources(cluster: Cluster, app: App): Promise<Source[]> {
  const bound = app.spec.resourceRef?.name;
  const { metadata, spec } = bound
    ? await cluster.get(`${API_ROOT}/xappdependencies/${encodeURIComponent(bound)}`, appSchema)
    : app;
  // A tenant can write these references, so they only say which of the provider's kinds to list.
  const references = (spec.crossplane?.resourceRefs ?? spec.resourceRefs ?? []).filter(({ apiVersion }) =>
    /^[a-z0-9]+\.aws(\.m)?\.upbound\.io\/v[a-z0-9]+$/.test(apiVersion),
  );
  const selector = { labelSelector: `crossplane.io/composite=${metadata.name}` };

  const sources: Source[] = [];
  for (const apiVersion of new Set(references.map((reference) => reference.apiVersion))) {
    const served = await cluster.get(`/apis/${apiVersion}`, discoverySchema).catch(tolerate(404));
    const used = (served?.resources ?? []).filter(
      ({ name, kind }) =>
        !name.includes('/') && references.some((each) => each.apiVersion === apiVersion && each.kind === kind),
    );
    const lists = used.map(async ({ name, kind, namespaced }) => {
      const path = `/apis/${apiVersion}${namespaced ? `/namespaces/${app.metadata.namespace}` : ''}/${name}`;
      return (await cluster.list(path, managedSchema, selector))
        .filter((object) => object.metadata.ownerReferences.some(({ uid }) => uid === metadata.uid))
        .map((object) => describe(apiVersion, kind, object));
    });
    sources.push(...(await Promise.all(lists)).flat());
  }
  return sources;
}

/** The app's managed resources, or undefined if the user may not read them, as is usual behind a claim. */
export function sourcesOf(cluster: Cluster, app: App): Promise<Source[] | undefined> {
  return readSources(cluster, app).catch(tolerate(403, 404));
}

const eventSchema = z.object({
  type: z.string().default(''),
  reason: z.string().default(''),
  message: z.string().default(''),
  count: z.number().default(1),
  lastTimestamp: z.string().nullish(),
  eventTime: z.string().nullish(),
});

/** Oldest first. */
export async function eventsOf(cluster: Cluster, { metadata }: App): Promise<AppEvent[]> {
  const selector = { fieldSelector: `involvedObject.uid=${metadata.uid}` };
  const events = await cluster.list(`/api/v1/namespaces/${metadata.namespace}/events`, eventSchema, selector);
  return events
    .map(({ lastTimestamp, eventTime, ...event }) => ({ time: lastTimestamp ?? eventTime ?? '', ...event }))
    .sort((a, b) => a.time.localeCompare(b.time));
}
