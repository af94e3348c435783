# An encrypted queue fed by that topic, with alarms that go to a third team.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: notifier
  namespace: messaging
spec:
  sqs:
    resources:
      - name: deliveries
        dlq: true
        encryption:
          enabled: true
        overrides:
          receiveWaitTimeSeconds: 20
        subscribesTo:
          - namespace: logistics
            name: shipping
            resourceName: parcel-events
            rawDelivery: true
            filterPolicyScope: MessageBody
            filterPolicy:
              status: [out-for-delivery, delivered]
  alarms:
    enabled: true
    snsTopicRef:
      namespace: sre
      name: alerting
      resourceName: pages
