# The topic and its key admit CloudWatch for the alarms of the listed apps alone.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: alerting
  namespace: sre
spec:
  sns:
    resources:
      - name: pages
        encryption:
          enabled: true
        sharedWith:
          - namespace: messaging
            name: notifier
