# Tables with typed keys, indexes, expiry and fixed capacity.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: tickets
  namespace: support
spec:
  dynamodb:
    resources:
      - name: messages
        partitionKey: ticketId
        sortKey: sentAt
        sortKeyType: Number
        backup:
          enabled: true
        indexes:
          # An attribute has one type, so sentAt is a Number here too.
          - name: by-author
            partitionKey: authorId
            sortKey: sentAt
            sortKeyType: Number
          - name: by-state
            partitionKey: state
            projection: Include
            nonKeyAttributes: [subject]
      - name: sessions
        partitionKey: token
        ttlAttribute: expiresAt
        overrides:
          billingMode: Provisioned
          readCapacity: 20
          writeCapacity: 10
