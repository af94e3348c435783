"""Where moto 5.2.7 differs from what AWS documents, in a way that would mislead a test or keep the provider updating.

Each docstring says what AWS does. caches.py, databases.py and maintenance.py hold further mends.
"""

import json
import secrets

import xmltodict
from moto.cloudformation.models import Stack
from moto.cloudformation.responses import CloudFormationResponse
from moto.core.exceptions import ServiceException
from moto.core.resource_tagging import TaggedResource
from moto.core.responses import ActionResult
from moto.dynamodb.models import DynamoDBBackend
from moto.ec2.models import EC2Backend
from moto.ec2.models.security_groups import SecurityGroupRule
from moto.iam.access_control import IAMPolicy, PermissionResult
from moto.kms.responses import KmsResponse
from moto.rds.models import DBInstance
from moto.s3.models import FakeBucket
from moto.s3.responses import S3Response
from moto.sns.models import Subscription, sns_backends
from moto.sns.responses import SNSResponse
from moto.sqs.models import Queue

from patching import around


@around(Queue, "url")
def queue_url(_original, queue, _request_url):
    """A queue's URL names its region's endpoint, and the function computes it so. moto gives its own address."""
    return f"https://sqs.{queue.region}.amazonaws.com/{queue.account_id}/{queue.name}"


@around(Queue, "_set_attributes")
def keep_queue_policy(set_attributes, queue, attributes, *rest):
    """SetQueueAttributes changes only the attributes that it names. moto erases the policy."""
    kept = {} if "Policy" in attributes else {"Policy": queue.policy}
    set_attributes(queue, {**attributes, **kept}, *rest)


@around(Queue, "attributes")
def compact_redrive_policy(attributes_of, queue):
    """GetQueueAttributes gives RedrivePolicy without spaces, and the provider compares it as text."""
    attributes = attributes_of(queue)
    if queue.redrive_policy:
        attributes["RedrivePolicy"] = json.dumps(queue.redrive_policy, separators=(",", ":"))
    return attributes


@around(Subscription, "publish")
def deliver_across_accounts(publish, subscription, *arguments, **keywords):
    """A topic delivers to the queue that the endpoint's ARN names. moto looks in the subscription's account."""
    own = subscription.account_id
    if subscription.protocol == "sqs":
        subscription.account_id = subscription.endpoint.split(":")[4]
    try:
        publish(subscription, *arguments, **keywords)
    finally:
        subscription.account_id = own


@around(SNSResponse, "backend")
def account_of_topic(backend_of, response):
    """A subscription is its topic's, whoever made it. moto keeps it with the caller, where nothing publishes."""
    arn = response._get_param("TopicArn") or response._get_param("SubscriptionArn") or ""
    if arn.count(":") < 5:
        return backend_of(response)
    return sns_backends[arn.split(":")[4]][response.region]


@around(SNSResponse, "list_subscriptions_by_topic")
def list_own_topics_only(list_subscriptions, response):
    """Another account needs a statement in the topic's policy for this, and no test's topic has one."""
    if response._get_param("TopicArn").split(":")[4] == response.current_account:
        return list_subscriptions(response)
    # Terraform goes on without the list only if the message has these words of AWS.
    raise ServiceException("AuthorizationError", "User is not authorized to perform: SNS:ListSubscriptionsByTopic")


@around(S3Response, "_bucket_response_put")
def tag_new_bucket(put, response, request, name, query):
    """CreateBucket takes tags in its CreateBucketConfiguration. moto drops them."""
    answer = put(response, request, name, query)
    if response.body and response._get_action() == "CreateBucket":
        configuration = xmltodict.parse(response.body, force_list=["Tag"])["CreateBucketConfiguration"] or {}
        if tags := (configuration.get("Tags") or {}).get("Tag"):
            response.backend.put_bucket_tagging(name, {tag["Key"]: tag["Value"] or "" for tag in tags})
    return answer


@around(S3Response, "get_bucket_encryption")
def show_blocked_encryption_types(get, response):
    """GetBucketEncryption gives the whole rule back. moto leaves out BlockedEncryptionTypes."""
    stored = response.backend.get_bucket_encryption(response.bucket_name)
    if not stored or "BlockedEncryptionTypes" not in stored["Rule"]:
        return get(response)
    return xmltodict.unparse({"ServerSideEncryptionConfiguration": stored})


@around(FakeBucket, "get_permission")
def skip_conditional_statements(_original, bucket, action, resource):
    """A statement applies only if its condition holds. moto denies everything whenever it cannot tell.

    It has no request context, so such a statement is left out: a request on loopback counts as one over TLS.
    """
    if bucket.policy is None:
        return PermissionResult.NEUTRAL
    statements = json.loads(bucket.policy)["Statement"]
    statements = statements if isinstance(statements, list) else [statements]
    plain = [statement for statement in statements if "Condition" not in statement]
    return IAMPolicy(json.dumps({"Statement": plain})).is_action_permitted(action, resource)


@around(DynamoDBBackend, "delete_table")
def delete_table_policy(delete, backend, name):
    """A table's policy goes with it. moto hands it on to the next table of that name."""
    table = delete(backend, name)
    backend.resource_policies.pop(table.table_arn, None)
    return table


def key_of(response):
    return response.kms_backend.describe_key(response._get_param("KeyId"))


@around(KmsResponse, "enable_key_rotation")
def store_rotation_period(enable, response):
    """EnableKeyRotation takes a period, of 365 days by default. moto drops it."""
    answer = enable(response)
    key_of(response).rotation_period = response._get_param("RotationPeriodInDays") or 365
    return answer


@around(KmsResponse, "get_key_rotation_status")
def show_rotation_period(get, response):
    """GetKeyRotationStatus gives the period of a key that rotates."""
    status = get(response).result
    if status["KeyRotationEnabled"]:
        status["RotationPeriodInDays"] = getattr(key_of(response), "rotation_period", 365)
    return ActionResult(status)


@around(SecurityGroupRule, "description")
def describe_group_rule(description_of, rule):
    """A rule that refers to a group has a description too. moto shows only that of a rule for addresses."""
    return description_of(rule) or rule.source_group.get("Description")


@around(EC2Backend, "iter_tagged_resources")
def list_tagged_rules(resources_of, backend):
    """GetResources lists security group rules. moto leaves them out."""
    yield from resources_of(backend)
    for rule in backend.describe_security_group_rules([], {}):
        yield TaggedResource(
            arn=f"arn:{backend.partition}:ec2:{backend.region_name}:{backend.account_id}:security-group-rule/{rule.id}",
            tags=dict(backend.tags.get(rule.id, {})),
            resource_type="ec2:security-group-rule",
        )


@around(DBInstance, "__init__")
def unique_resource_id(initialise, instance, *arguments, **keywords):
    """DbiResourceId is unique in its region, and the provider finds an instance by it. moto gives all the same one."""
    initialise(instance, *arguments, **keywords)
    instance.dbi_resource_id = f"db-{secrets.token_hex(13).upper()}"


@around(DBInstance, "default_db_parameter_group_details")
def default_parameter_group(details_of, instance):
    """The families are postgres17 and mysql8.0. moto drops a version's last part, whatever it is."""
    parts = {"postgres": 1, "mysql": 2, "mariadb": 2}.get(instance.engine)
    if not parts:
        return details_of(instance)
    family = instance.engine + ".".join(instance.engine_version.split(".")[:parts])
    return family, f"default.{family}"


@around(Stack, "update")
def keep_stack_role(update, stack, template, role_arn=None, **keywords):
    """UpdateStack without RoleARN keeps the stack's role. moto forgets it."""
    update(stack, template, role_arn or stack.role_arn, **keywords)


@around(Stack, "parameter_list")
def hide_no_echo_values(parameter_list, stack):
    """DescribeStacks gives asterisks for the value of a NoEcho parameter. moto gives the value."""
    hidden = stack.resource_map.no_echo_parameter_keys
    return [
        {**each, "ParameterValue": "****"} if each["ParameterKey"] in hidden else each for each in parameter_list(stack)
    ]


@around(CloudFormationResponse, "_validate_different_update")
def accept_change_of_tags(validate, response, parameters, template, stack):
    """A change of tags alone is an update. moto says that no updates are to be performed."""
    tags = {tag["Key"]: tag["Value"] for tag in response._get_param("Tags", [])}
    if not tags or tags == stack.tags:
        validate(response, parameters, template, stack)
