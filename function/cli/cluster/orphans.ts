// `orphans`: what deleted apps left in AWS. It reads the cluster and the tagging API, and writes to neither.

import * as z from 'zod';
import { type ClusterSettings, parseSettings, settingsFor } from '../../api/settings.ts';
import { AwsReadError, listTaggedResources, type TaggedResource } from '../../aws/reader/orphans.ts';
import { API_ROOT, type App, appSchema, flavourOf, listApps, SETTINGS_PATH } from './apps.ts';
import { type Cluster, connect } from './client.ts';
import { ClusterError, tolerate } from './errors.ts';
import { type ConnectionFlags, DEFAULT_REQUEST_TIMEOUT, milliseconds, type OutputFlags } from './flags.ts';
import { listing, note, show } from './output.ts';

export interface OrphansFlags extends ConnectionFlags, OutputFlags {
  readonly account?: string;
  readonly region?: readonly string[];
  readonly roleArn?: string;
}

export interface Orphan {
  readonly namespace: string;
  readonly cr: string;
  readonly service: string;
  readonly name: string;
  readonly arn: string;
  readonly why: 'AppDeleted' | 'PreviousIncarnation' | 'Released';
  /** For the annotation cloudctl.io/adopt-from-uid. */
  readonly ownerUid?: string;
}

/** `live` maps NAMESPACE/NAME to the UID in the tags of that app. */
export function orphanOf(resource: TaggedResource, clusterName: string, live: ReadonlyMap<string, string>): Orphan[] {
  const { service, name, arn, tags } = resource;
  // The apps of another cluster cannot be seen from here, so nothing can be said of their resources.
  if ((tags['cloudctl.io/cluster'] ?? clusterName) !== clusterName) return [];
  const owner = tags['cloudctl.io/owner'];
  const ownerUid = tags['cloudctl.io/owner-uid'];
  const [namespace = '', cr = ''] = (owner ?? tags['cloudctl.io/released-from'] ?? '').split('/');
  const found = { namespace, cr, service, name, arn };
  if (owner === undefined) return [{ ...found, why: 'Released' }];
  if (!live.has(owner)) return [{ ...found, why: 'AppDeleted', ownerUid }];
  return ownerUid && ownerUid !== live.get(owner) ? [{ ...found, why: 'PreviousIncarnation', ownerUid }] : [];
}

async function readSettings(cluster: Cluster): Promise<ClusterSettings> {
  const object = await cluster.get(SETTINGS_PATH, z.object({ data: z.unknown().optional() })).catch(tolerate(404));
  if (!object) throw new ClusterError('the cluster has no EnvironmentConfig app-dependencies to name its account');
  const parsed = parseSettings(object.data);
  if ('settings' in parsed) return parsed.settings;
  throw new ClusterError(
    `the cluster's settings are not valid: ${parsed.issues[0]?.field} ${parsed.issues[0]?.message}`,
  );
}

/** Behind a claim, the tags carry the UID of the composite. */
async function liveApps(cluster: Cluster, flavour: 'namespaced' | 'claim'): Promise<Map<string, string>> {
  const apps: App[] =
    flavour === 'claim' ? await cluster.list(`${API_ROOT}/xappdependencies`, appSchema) : await listApps(cluster);
  return new Map(
    apps.map(({ metadata, spec }) => {
      const { namespace, name } = spec.claimRef ?? metadata;
      return [`${namespace}/${name}`, metadata.uid];
    }),
  );
}

function placesOf(settings: ClusterSettings, namespace: string | undefined): { accountId: string; region: string }[] {
  if (namespace) return [settingsFor(settings, namespace)];
  const overridden = settings.namespaceOverrides.map(({ accountId, region }) => ({
    accountId: accountId ?? settings.accountId,
    region: region ?? settings.region,
  }));
  return [settings, ...overridden];
}

export async function orphans(flags: OrphansFlags): Promise<number> {
  const cluster = connect(flags);
  const flavour = await flavourOf(cluster);
  const settings = await readSettings(cluster);
  const places = placesOf(settings, flags.namespace);
  const accountId = flags.account ?? places[0]?.accountId ?? settings.accountId;
  const configured = places.filter((place) => place.accountId === accountId).map(({ region }) => region);
  const regions = [...new Set(flags.region ?? configured)].sort();
  if (regions.length === 0) throw new ClusterError(`the settings do not use account ${accountId}: give --region`, 2);

  const timeoutMs = milliseconds('--request-timeout', flags.requestTimeout ?? DEFAULT_REQUEST_TIMEOUT);
  const tagged = new Map<string, TaggedResource>();
  for (const region of regions) {
    try {
      const found = await listTaggedResources({ region, accountId, roleArn: flags.roleArn, timeoutMs });
      for (const resource of found) tagged.set(resource.arn, resource);
    } catch (error) {
      throw error instanceof AwsReadError ? new ClusterError(`cannot list ${region} in AWS: ${error.message}`) : error;
    }
  }

  // After AWS, so that an app made in the meantime is not taken for a deleted one.
  const live = await liveApps(cluster, flavour);
  const resources = [...tagged.values()]
    .flatMap((resource) => orphanOf(resource, settings.clusterName, live))
    .filter(({ namespace }) => flags.namespace === undefined || namespace === flags.namespace)
    .sort((a, b) => `${a.namespace} ${a.cr} ${a.arn}`.localeCompare(`${b.namespace} ${b.cr} ${b.arn}`, 'en'));

  const wide = flags.output === 'wide';
  show(flags, 'Orphans', { cluster: settings.clusterName, accountId, regions, resources }, () =>
    listing(
      flags,
      ['NAMESPACE', 'CR', 'SERVICE', 'NAME', 'WHY', ...(wide ? ['OWNER-UID', 'ARN'] : [])],
      resources.map(({ namespace, cr, service, name, why, ownerUid = '', arn }) => [
        ...[namespace, cr, service, name, why],
        ...(wide ? [ownerUid, arn] : []),
      ]),
      `No orphans of cluster ${settings.clusterName} in account ${accountId}, ${regions.join(', ')}.`,
    ),
  );
  const others = [...new Set(places.map((place) => place.accountId))].filter((id) => id !== accountId);
  if (others.length > 0) note(`Not searched: account ${others.join(', ')}. Give --account, with its credentials.`);
  return 0;
}
