// The CloudWatch alarms that the resource types of the other services ask for.

import { isUnreadable } from '../../crossplane/app.ts';
import { merge, NO_FIELDS, sortedBy } from '../../crossplane/fields.ts';
import { type Alarm, alarmArn, alarmName, alarmsOf } from '../../model/alarms.ts';
import { type DesiredResource, waitingForSibling } from '../../model/desired.ts';
import { type ResourceType, resourceId, SUPPORTING } from '../../model/resource-type.ts';
import type { Service, ServiceContext } from '../../model/service.ts';
import { permissions } from './iam.ts';
import { alarmsSection } from './schema.ts';

export const alarm: ResourceType = {
  ...SUPPORTING,
  type: 'alarm',
  noun: 'alarm',
  condition: 'AlarmsReady',
  kinds: {
    primary: { group: 'cloudwatch', name: 'MetricAlarm', createdQuickly: true, clusterVersion: 'v1beta2' },
    children: [],
  },
  copy: () => ({}),
  deletion: { when: 'immediately' },
  size: { bytes: 1700, nameRepeats: 5 },
  mayBeDeclared: (app) => isUnreadable(app, 'alarms'),
  ledger: 'unlisted',
};

function desiredAlarm(
  { scope, sharing }: ServiceContext,
  { name, parent, watched, dimension, dimensions, dimensionsOf, fields, whenSeen }: Alarm,
): DesiredResource {
  const awsName = alarmName(scope, name);
  const topic = sharing.references.find(({ use }) => use === 'alarmTopic');
  const actions = topic?.granted ? [topic.granted.record.arn] : [];
  return {
    type: alarm,
    name,
    field: 'spec.alarms',
    awsName,
    arn: alarmArn(scope, awsName),
    externalName: awsName,
    parent,
    delete: true,
    // An alarm that told nobody would look as if all were well.
    refusal: topic && !topic.granted && topic.problem ? { ...topic.problem, field: topic.field } : undefined,
    blocked: (dependency) =>
      dependency(watched)?.managed ? undefined : waitingForSibling(`an alarm waits for ${watched}.`),
    configure({ dependency, accountId }) {
      const seen = dependency(watched);
      return {
        fields: merge(fields, whenSeen?.(seen?.atProvider ?? NO_FIELDS), {
          alarmActions: actions,
          dimensions: {
            ...dimensions,
            [dimension]: seen?.awsName,
            ...(seen && dimensionsOf?.({ ...seen, accountId })),
          },
          okActions: actions,
          period: 300,
        }),
      };
    },
  };
}

export const alarms: Service = {
  sections: { alarms: alarmsSection },
  conditions: [alarm.condition],
  reasons: {},
  types: [alarm],
  permissions,
  ids: (spec, registry) => alarmsOf(spec, registry).map(({ name }) => resourceId(alarm.type, name)),
  desire: (context) =>
    sortedBy(alarmsOf(context.app.spec, context.registry), ({ name }) => name).map((one) => desiredAlarm(context, one)),
};
