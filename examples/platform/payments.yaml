# In the second account. Remove encryption and the entry is refused, by the name of the limit.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: settlement
  namespace: payments
spec:
  tags:
    team: payments
  sqs:
    resources:
      - name: captures
        fifo: true
        dlq: true
        encryption:
          enabled: true
