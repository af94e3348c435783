# A topic that another team subscribes to.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: shipping
  namespace: logistics
spec:
  sns:
    resources:
      - name: parcel-events
        encryption:
          enabled: true
        sharedWith:
          - namespace: messaging
            name: notifier
