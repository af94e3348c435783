// What AWS delivers on an app's behalf: topics to queues, alarms to topics, and bucket events to either.

import type { Fault } from '../api/problems.ts';
import type { Ref } from '../api/spec.ts';
import { isFifo } from '../aws/names.ts';
import { type App, appKey, isUnreadable } from '../crossplane/app.ts';
import { covers, sortedBy } from '../crossplane/fields.ts';
import { providerFault } from '../crossplane/provider-errors.ts';
import { readRecord } from '../lifecycle/record.ts';
import { alarmArns } from '../services/alarms.ts';
import { targetOf } from '../services/s3-parts.ts';
import { unitId } from '../services/service.ts';
import type { Directory } from './directory.ts';
import type { Reference } from './references.ts';
import { filterFlaw, type Subscriber, subscriptionFields, subscriptionKey } from './subscriptions.ts';

export type AddSource = (id: string, arn: string) => void;

export const pointsAt = (ref: Ref | undefined, owner: App, resource: string): boolean =>
  ref !== undefined && ref.resourceName === resource && appKey(ref) === appKey(owner);

/** The subscriber's side: lets the topic into the queue, and says what the subscription still waits for. */
export function followSubscription(directory: Directory, reference: Reference, addSource: AddSource): void {
  const { self } = directory;
  const { queue, granted, ref } = reference;
  if (queue === undefined || reference.consented === undefined) return;
  const key = `${unitId('sns', ref.resourceName)}:${subscriptionKey(`${appKey(self)}/${queue.name}`)}`;
  const subscription = directory.managed(ref, key);
  if (granted === undefined) return;

  const entry = self.spec.sqs?.resources?.find(({ name }) => name === queue.name);
  const refuse = (fault: Fault): void => {
    reference.granted = undefined;
    reference.fault = fault;
  };
  if (entry?.observeOnly) {
    return refuse({
      reason: 'NotSupported',
      message: 'this needs a write to the queue, which observeOnly rules out. Remove it, or use adopt: true instead.',
    });
  }
  const id = unitId('sqs', queue.name);
  const fifo = directory.units.get(id)?.record?.awsName.endsWith('.fifo') ?? entry?.fifo;
  if (fifo && !isFifo(granted.record.arn)) {
    return refuse({
      reason: 'FIFOMismatch',
      message: 'a standard topic cannot feed a FIFO queue. Subscribe a standard queue, or use a FIFO topic.',
    });
  }
  addSource(id, granted.record.arn);

  const flaw = filterFlaw(queue.subscription);
  const current =
    subscription?.seen === 'present' && covers(subscription.forProvider, subscriptionFields(queue.subscription));
  if (flaw) reference.fault = { reason: 'InvalidSpec', field: `${reference.field}.filterPolicy`, message: flaw };
  else if (subscription?.seen === 'failed') reference.fault = providerFault(subscription);
  else if (!current)
    reference.fault = { reason: 'ProducerNotReady', message: `waiting for ${appKey(ref)} to subscribe the queue.` };
}

/** The side of the app whose alarms notify a topic. */
export function followAlarmTopic(directory: Directory, reference: Reference): void {
  const { self } = directory;
  const settings = directory.settings(self.namespace);
  if (reference.granted === undefined || settings === undefined) return;
  const { record } = reference.granted;
  if (isFifo(record.arn) || record.region !== settings.region) {
    reference.granted = undefined;
    reference.fault = isFifo(record.arn)
      ? { reason: 'FIFOMismatch', message: 'an alarm cannot notify a FIFO topic. Name a standard one.' }
      : {
          reason: 'NotSupported',
          message: `an alarm in ${settings.region} cannot notify a topic in ${record.region}. Name one in its own region.`,
        };
    return;
  }
  const admitted = new Set(record.admitted?.sources);
  if (!alarmArns(self.spec, { ...settings, ...self }).every((arn) => admitted.has(arn))) {
    reference.fault = {
      reason: 'ProducerNotReady',
      message: `waiting for ${appKey(reference.ref)} to admit the alarms of this app.`,
    };
  }
}

/** The owner's side: the queues of one granted app that want a topic. */
export function subscribersIn(directory: Directory, app: App, topic: string): Subscriber[] {
  const frozen = directory.settings(app.namespace)?.enabled === false;
  const subscribers: Subscriber[] = [];
  for (const { name, subscribesTo } of sortedBy(app.spec.sqs?.resources, (entry) => entry.name)) {
    const wanted = subscribesTo?.find((ref) => pointsAt(ref, directory.self, topic));
    if (wanted === undefined) continue;
    const record = readRecord(directory.managed(app, unitId('sqs', name)));
    // Messages must stop going to a queue that is no longer that app's.
    if (record !== undefined && !record.usable) continue;
    const queue = record && { arn: record.arn, awsName: record.awsName, sources: record.admitted?.sources ?? [] };
    subscribers.push({
      id: `${appKey(app)}/${name}`,
      queue,
      wanted: frozen || filterFlaw(wanted) ? undefined : wanted,
    });
  }
  // A spec that cannot be read ends nothing. Only the owner's grant decides that.
  const prefix = subscriptionKey(`${appKey(app)}/`);
  for (const key of app.issues.length > 0 ? (directory.units.get(unitId('sns', topic))?.parts.keys() ?? []) : []) {
    const name = key.slice(prefix.length);
    const declared = app.spec.sqs?.resources?.some((entry) => entry.name === name);
    if (key.startsWith(prefix) && !declared && isUnreadable(app, 'sqs', name))
      subscribers.push({ id: `${appKey(app)}/${name}` });
  }
  return subscribers;
}

/** The owner's side: the alarms of one granted app that notify a topic. */
export function alarmsIn(
  directory: Directory,
  app: App,
  topic: { readonly name: string; readonly fifo: boolean },
): string[] {
  const { self } = directory;
  const settings = directory.settings(app.namespace);
  if (topic.fifo || !pointsAt(app.spec.alarms?.snsTopicRef, self, topic.name)) return [];
  if (settings === undefined || settings.region !== directory.settings(self.namespace)?.region) return [];
  return alarmArns(app.spec, { ...settings, ...app });
}

/** A bucket is let into a queue or topic only once it is known to be the app's own. */
export function followNotifications({ self, units }: Directory, addSource: AddSource): void {
  for (const bucket of self.spec.s3?.resources ?? []) {
    const record = units.get(unitId('s3', bucket.name))?.record;
    if (!record?.verified || bucket.observeOnly) continue;
    for (const notification of bucket.notifications ?? []) {
      const target = targetOf(notification);
      if (!isFifo(units.get(target)?.record?.arn ?? '')) addSource(target, record.arn);
    }
  }
}
